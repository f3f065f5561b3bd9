import dataclasses
import json

import pytest

from megamul._cli import run
from megamul_flow.block import build_block, sram_mhz
from megamul_flow.result import recorded
from megamul_flow.toolset import Toolset
from megamul_rtl.config import PRESETS
from megamul_sram.timing import timing_for

MINI = PRESETS["mini"]


def test_a_sub_cache_is_made_of_macros_and_has_no_memory_left():
    block = build_block("sub_cache", MINI)
    text = "".join(block.rtl.files.values())
    assert f"{block.plan.macro.name} macro_0(" in text
    assert "words [" not in text


def test_the_hash_follows_the_rtl_and_nothing_else():
    digest = build_block("sub_cache", MINI).rtl_digest
    assert build_block("sub_cache", dataclasses.replace(MINI, port_bits=64), 90).rtl_digest == digest
    assert build_block("sub_cache", dataclasses.replace(MINI, cache_words=128)).rtl_digest != digest


@pytest.mark.parametrize("asked", [None, 50])
def test_a_chip_is_asked_for_the_clock_of_its_tile(asked):
    chip = build_block("chip", PRESETS["shuttle"], asked)
    assert chip.clock_mhz == chip.tile.clock_mhz == (asked or sram_mhz(chip.tile.plan.macro))


@pytest.mark.slow
def test_the_accelerator_is_asked_for_the_clock_at_which_its_size_was_routed():
    assert build_block("karatsuba", PRESETS["fast"]).clock_mhz == recorded()["karatsuba"].target_mhz
    assert build_block("karatsuba", MINI).clock_mhz == build_block("lane", MINI).clock_mhz


@pytest.mark.parametrize(("lanes", "has_bumps"), [(2, False), (4, True)])
def test_tiles_on_both_sides_of_a_spine_are_fed_from_above(lanes, has_bumps):
    tile = build_block("tile", dataclasses.replace(PRESETS["shuttle"], lanes=lanes))
    assert tile.has_bumps == has_bumps


def test_the_usual_clock_leaves_half_a_period_for_the_macros_read():
    block = build_block("sub_cache", MINI)
    assert 0.8 < timing_for(block.plan.macro).corners["tt"].access / (block.period_ns / 2) < 0.95


def test_the_period_is_never_longer_than_the_clock_allows():
    assert build_block("sub_cache", MINI, 150).period_ns == 6.666


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--block", "lame"], "there is no block 'lame'; choose from chip, "),
        (["--preset", "paper"], "at most 8 macros, and this one has 24; "),
        (["--preset", "fast", "--lanes", "32"], "at most 16 lanes, not 32; "),
        (["--block", "lane", "--clock", "0"], "the clock must be from 1 to 1000 MHz, not 0"),
        (["--block", "lane", "--clock", "nan"], "the clock must be from 1 to 1000 MHz, not nan"),
        (["--preset", "mini", "--lanes", "2", "--record"], "--record needs a full run"),
        (["--block", "lane", "--place-only", "--record"], "--record needs a full run"),
        (["--block", "lane", "--place-only", "--export"], "cannot go with --place-only"),
        (["--block", "lane", "--place-only", "--foundry"], "--foundry checks the final GDS"),
        (["--preset", "shuttle", "--router", "openroad"], "--router openroad is for flat blocks"),
        (["--block", "sub_cache"], "set PDK_ROOT to the folder that holds sky130A"),
    ],
)
def test_a_bad_request_is_refused_in_one_line_and_leaves_nothing(
    arguments, message, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PDK_ROOT", str(tmp_path))
    assert run(["harden", *arguments]) != 0
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert list(tmp_path.iterdir()) == []


def test_a_cache_folder_that_librelane_cannot_use_is_refused_at_once(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MEGAMUL_CACHE", str(tmp_path / "a cache"))
    assert run(["harden", "--block", "sub_cache"]) == 1
    assert "which has a space in it: set MEGAMUL_CACHE" in capsys.readouterr().err
    assert not (tmp_path / "a cache" / "tools").exists()


@pytest.mark.parametrize(
    "command", ["harden --block sub_cache --foundry", "sram --words 16 --width 8 --check"]
)
def test_the_foundrys_decks_are_not_promised_without_klayout(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert run(command.split()) == 1
    assert "need the program klayout on PATH" in capsys.readouterr().err


def test_an_exported_project_holds_every_file_that_it_names(sky130, tmp_path):
    (tmp_path / "small.toml").write_text("cache_words = 64\n")
    project = tmp_path / "project"
    options = [
        "--preset",
        "mini",
        "--config",
        str(tmp_path / "small.toml"),
        "--clock",
        "100",
        "-o",
        str(project),
    ]
    assert run(["harden", "--block", "sub_cache", "--export", *options]) == 0

    text = (project / "config.json").read_text()
    settings = json.loads(text)
    named = [word.removeprefix("dir::") for word in text.split('"') if word.startswith("dir::")]
    assert len(named) == 9
    assert all((project / name).is_file() for name in named)
    assert '"/' not in text
    assert settings["CLOCK_PERIOD"] == 10


def test_a_native_program_is_taken_from_the_path_with_its_version(sky130, tmp_path, monkeypatch):
    program = tmp_path / "sta"
    program.write_text("#!/bin/sh\necho 2.7.0\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")

    toolset = Toolset(["sta"])
    assert toolset.versions["sta"] == "native 2.7.0"
    assert toolset.variables(tmp_path / "links")["PATH"].startswith(f"{tmp_path}/links:")
    assert (tmp_path / "links" / "sta").readlink() == program


def test_a_native_program_that_is_not_there_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(FileNotFoundError, match="there is no openroad on PATH"):
        Toolset(["openroad"])
