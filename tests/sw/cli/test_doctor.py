import json
import platform
from pathlib import Path

import pytest

from megamul_pdk import library, process, system, tools


@pytest.fixture
def fresh_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("MEGAMUL_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("PDK_ROOT", raising=False)


def test_on_a_fresh_machine_it_installs_nothing(megamul, fresh_machine):
    found = megamul("doctor --json").json
    assert found["python"]["version"] == platform.python_version()
    assert found["tools"] == {tool.name: {"version": tool.version, "path": None} for tool in tools.ALL}
    assert found["pdk"]["sky130A"] == {"version": process.SKY130_VERSION, "path": None}
    assert "fetched on first use" in megamul("doctor").out
    assert list(Path().iterdir()) == []


def test_it_finds_an_installed_tool(megamul):
    path = tools.VERILATOR.path()
    assert megamul("doctor --json").json["tools"]["verilator"]["path"] == str(path)


def test_it_checks_pdk_root(megamul, fresh_machine, monkeypatch, tmp_path):
    monkeypatch.setenv("PDK_ROOT", str(tmp_path))
    result = megamul("doctor --json")
    assert result.status == 1
    assert "holds no sky130A" in result.err
    assert len(json.loads(result.raw)["problems"]) == 1


@pytest.fixture
def pdk(fresh_machine, monkeypatch, tmp_path):
    monkeypatch.setenv("PDK_ROOT", str(tmp_path))
    for name in library.FILES:
        (tmp_path / "sky130A" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "sky130A" / name).write_text("stand-in\n")
    return tmp_path / "sky130A"


def test_a_complete_pdk_passes(megamul, pdk):
    found = megamul("doctor --json").json
    assert found["pdk"]["sky130A"] == {"version": None, "path": str(pdk)}
    assert found["missing_files"] == found["problems"] == found["warnings"] == []


@pytest.mark.parametrize("name", library.FILES)
def test_it_names_each_file_that_is_missing(megamul, pdk, name):
    (pdk / name).unlink()
    result = megamul("doctor --json")
    assert result.status == 1
    assert f"{pdk} has no readable {name}: complete it" in result.err
    assert json.loads(result.raw)["missing_files"] == [str(pdk / name)]


def test_it_checks_the_sram_cells_too(megamul, pdk):
    (pdk.parent / "sky130_fd_bd_sram" / "cells").mkdir(parents=True)
    result = megamul("doctor")
    assert result.status == 1
    assert "has no readable cells/openram_dff/sky130_fd_bd_sram__openram_dff.gds, " in result.err


def test_it_warns_of_what_stops_only_a_layout_or_one_check(megamul, pdk, monkeypatch):
    monkeypatch.setattr(system, "glibc", lambda: (2, 17))
    library.magic_technology().write_text("version\n requires magic-8.3.693\nend\n")
    assert megamul("doctor --json").json["warnings"] == [
        "the layout tools need glibc 2.28 or later, and this system has glibc 2.17",
        f"this PDK needs Magic 8.3.693, and ours is {tools.MAGIC.version}",
    ]


def test_it_checks_the_cache_folder(megamul, fresh_machine):
    Path("cache").touch()
    result = megamul("doctor")
    assert result.status == 1
    assert "set MEGAMUL_CACHE" in result.err
