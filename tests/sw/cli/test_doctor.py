import json
import platform
from pathlib import Path

import pytest

from megamul_pdk import process, tools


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

    Path("sky130A/libs.ref/sky130_fd_sc_hd").mkdir(parents=True)
    found = megamul("doctor --json").json["pdk"]["sky130A"]
    assert found == {"version": None, "path": str(tmp_path / "sky130A")}


def test_it_checks_the_cache_folder(megamul, fresh_machine):
    Path("cache").touch()
    result = megamul("doctor")
    assert result.status == 1
    assert "set MEGAMUL_CACHE" in result.err
