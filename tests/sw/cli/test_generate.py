import resource
import subprocess
import sys
from pathlib import Path

from megamul_rtl.config import PRESETS
from megamul_rtl.export import Design, export_unit

UNIT = "generate --preset mini --unit sub_cache"


def test_the_chip_is_the_default_unit(megamul):
    result = megamul("generate --preset mini -o new/folder --json").json
    assert result["top"] == "megamul"
    assert sorted(map(Path, result["files"])) == sorted(Path("new/folder").absolute().iterdir())
    assert "\nmodule megamul(" in Path("new/folder/megamul.v").read_text()


def test_under_a_limit_on_addresses_as_on_a_cluster(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "megamul", *UNIT.split(), "-o", tmp_path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30)),
        check=True,
    )
    expected = export_unit("sub_cache", PRESETS["mini"]).files
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == expected


def test_other_files_stay_and_strays_are_named(megamul):
    mine = {"notes.txt": "mine", "megamul_wrapper.v": "mine too"}
    for name, text in {**mine, "megamul_sub_cache.v": "old"}.items():
        Path(name).write_text(text)
    result = megamul(f"{UNIT} -o .")
    assert result.err == ". also holds files that are no part of this design: megamul_wrapper.v\n"
    expected = export_unit("sub_cache", PRESETS["mini"]).files
    assert {path.name: path.read_text() for path in Path().iterdir()} == {**mine, **expected}


def test_a_failure_writes_nothing(megamul, monkeypatch):
    def fill_the_disk(design, folder):
        (folder / "megamul_sub_cache.v").write_text("module")
        raise OSError(28, "No space left on device")

    assert "choose from chip" in megamul("generate --unit alu -o out").refusal
    monkeypatch.setattr(Design, "write", fill_the_disk)
    assert megamul(f"{UNIT} -o out").refusal == "No space left on device"
    assert list(Path().iterdir()) == []


def test_a_file_in_the_way(megamul):
    Path("out").touch()
    assert "is a file" in megamul(f"{UNIT} -o out").refusal
    assert megamul(f"{UNIT} -o out/deeper").refusal == "out/deeper: Not a directory"
