import os
import stat
from pathlib import Path

import pytest

from megamul._files.atomic import output_file, output_folder


def contents(folder):
    return {str(p.relative_to(folder)): p.is_file() and p.read_text() for p in folder.rglob("*")}


def test_a_file_changes_only_when_the_block_ends(tmp_path):
    path = tmp_path / "c.txt"
    path.write_text("old")
    with output_file(path) as draft:
        draft.write_text("new")
        assert path.read_text() == "old"
    assert contents(tmp_path) == {"c.txt": "new"}


def test_an_interrupted_file_leaves_the_old_one(tmp_path):
    (tmp_path / "c.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), output_file(tmp_path / "c.txt") as draft:
        draft.write_text("ne")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"c.txt": "old"}


def test_a_link_and_a_private_mode_survive(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    with output_file(link) as draft:
        draft.write_text("new")
    assert link.is_symlink()
    assert (target.read_text(), stat.S_IMODE(target.stat().st_mode)) == ("new", 0o600)


def test_a_pipe_is_written_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with output_file(tmp_path / "pipe") as draft:
        assert draft.is_fifo()
    assert (tmp_path / "pipe").is_fifo()


def test_a_missing_folder_is_refused_on_entry_by_the_users_name(tmp_path):
    path = tmp_path / "nowhere" / "c.txt"
    with pytest.raises(FileNotFoundError) as refusal, output_file(path):
        pytest.fail("the work began")
    assert Path(refusal.value.filename) == path


def test_a_folder_keeps_other_files(tmp_path):
    (tmp_path / "a.v").write_text("old")
    (tmp_path / "notes").write_text("mine")
    with output_folder(tmp_path) as draft:
        (draft / "a.v").write_text("new")
    assert contents(tmp_path) == {"a.v": "new", "notes": "mine"}


def test_a_failed_folder_is_not_even_created(tmp_path):
    with pytest.raises(RuntimeError), output_folder(tmp_path / "x" / "y") as draft:
        (draft / "a.v").write_text("new")
        raise RuntimeError
    assert contents(tmp_path) == {}


def test_nothing_moves_if_one_file_cannot(tmp_path):
    (tmp_path / "b.v").mkdir()
    with pytest.raises(IsADirectoryError), output_folder(tmp_path) as draft:
        (draft / "a.v").write_text("new")
        (draft / "b.v").write_text("new")
    assert contents(tmp_path) == {"b.v": False}
