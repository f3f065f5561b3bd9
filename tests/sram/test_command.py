import json
from pathlib import Path

import pytest

from megamul._cli import run
from megamul_sram import views


def test_json_gives_the_area_and_every_view(generate, capsys):
    assert run(["sram", "--words", "16", "--width", "8", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["area_mm2"] == 0.037659
    files = [Path(file) for file in result["files"]]
    assert {file.suffix for file in files} == {".gds", ".lef", ".lib", ".v", ".spice"}
    assert all(file.stat().st_size for file in files)


def test_the_views_are_copied_beside_the_users_files(generate, tmp_path, capsys):
    (tmp_path / "notes.txt").write_text("mine")
    assert run(["sram", "--words", "16", "--width", "8", "-o", str(tmp_path)]) == 0
    summary, *files = capsys.readouterr().out.splitlines()
    assert summary == "megamul_sram_16x8_m1: 229.0 × 164.45 µm, 0.0377 mm²"
    assert {*map(Path, files), tmp_path / "notes.txt"} == set(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("words", "width", "message"),
    [
        (0, 8, "a macro of 8 bits holds from 16 to 1024 words, not 0"),
        (15, 64, "a macro of 64 bits holds from 16 to 1024 words, not 15"),
        (10**30, 128, f"a macro of 128 bits holds from 16 to 512 words, not {10**30}"),
        (257, 64, "above 256, words must be a multiple of 2, not 257"),
        (1022, 64, "above 512, words must be a multiple of 4, not 1022"),
        (64, -1, "a macro's width must be from 8 to 128 bits, not -1"),
        (64, 129, "a macro's width must be from 8 to 128 bits, not 129"),
    ],
)
def test_a_bad_size_is_refused_before_any_work(words, width, message, monkeypatch, capsys):
    monkeypatch.delattr(views, "compiled")
    assert run(["sram", f"--words={words}", f"--width={width}"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.endswith(message)


def test_an_unwritable_folder_is_refused_before_any_work(tmp_path, monkeypatch, capsys):
    monkeypatch.delattr(views, "compiled")
    (tmp_path / "file").touch()
    assert run(["sram", "--words", "16", "--width", "8", "-o", str(tmp_path / "file" / "folder")]) == 1
    assert "Not a directory" in capsys.readouterr().err
