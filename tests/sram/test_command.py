import json
import shutil
from pathlib import Path

import pytest

from megamul._cli import run
from megamul_pdk import precheck
from megamul_pdk.precheck import Finding
from megamul_sram import timing, views
from megamul_sram.characterisation.bench import ReadBench, Reads
from megamul_sram.checks import lvs
from megamul_sram.macro import Macro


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


def test_characterising_gives_the_liberty_its_figures_and_can_record_them(
    generate, tmp_path, monkeypatch, capsys
):
    def reads(bench, condition, period, hold, high=None):
        return Reads(True, access=9 / condition.volts, retain=1, transition=0.25, clock_delay=0.5)

    monkeypatch.setattr(ReadBench, "run", reads)
    monkeypatch.setattr(timing, "RECORDED", shutil.copytree(timing.RECORDED, tmp_path / "recorded"))
    options = "--words=16", "--width=8", "--characterise", "--record", "--json"
    assert run(["sram", *options, "-o", str(tmp_path)]) == 0
    assert timing.timing_for(Macro(16, 8, 1)).corners["tt"].access == 5
    result = json.loads(capsys.readouterr().out)
    assert list(result["timing"]) == ["tt", "ss", "ff", "ss_cold"]
    assert (result["timing"]["tt"]["access"], result["macro_drc"], result["macro_lvs"]) == (5, None, None)
    liberty = (tmp_path / "megamul_sram_16x8_m1.tt.lib").read_text()
    assert 'cell_rise (scalar) { values ("5.0"); }' in liberty
    assert 'rise_transition (scalar) { values ("0.25"); }' in liberty


@pytest.mark.parametrize(
    ("finding", "status"),
    [
        (Finding("MR_mcon.CON.10", "sky130_fd_bd_sram__openram_dp_cell", (0, 0, 0.015, 0.17)), 0),
        (Finding("MR_mcon.CON.10", "sky130_fd_bd_sram__openram_dp_cell", (0, 0, 0.17, 0.17)), 1),
        (Finding("MR_mcon.CON.10", "megamul_sram_16x8_m1_bank", (0, 0, 0.015, 0.17)), 1),
        (Finding("m2.2", "sky130_fd_bd_sram__openram_dp_cell", (0, 0, 0.015, 0.17)), 1),
    ],
)
def test_a_check_excuses_only_slivers_in_the_bit_cells(
    generate, finding, status, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(precheck, "klayout", lambda: None)
    monkeypatch.setattr(precheck, "findings", lambda *arguments, **options: [finding])
    monkeypatch.setattr(lvs, "check", lambda views: [])
    assert run(["sram", "--words=16", "--width=8", "--check", "-o", str(tmp_path / "out")]) == status
    assert (tmp_path / "out").exists() == (status == 0)
    assert ("1 design-rule violations, such as" in capsys.readouterr().err) == (status == 1)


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
