import pytest

from megamul_pdk import cache, library, tools
from megamul_pdk.environment import Environment, InstallError, Wheel


def test_looking_for_a_tool_installs_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("MEGAMUL_CACHE", str(tmp_path))
    assert [tool.find() for tool in tools.ALL] == [None] * len(tools.ALL)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("tool", "flag"), [(tools.VERILATOR, "--version"), (tools.IVERILOG, "-V")])
def test_a_simulator_has_the_version_that_is_stated(tool, flag):
    assert f" {tool.version} " in tool.run(flag)
    assert tool.find() == tool.path()


def test_a_tools_failure_is_its_first_error(tmp_path):
    (tmp_path / "bad.v").write_text("module bad; wire; endmodule\n")
    with pytest.raises(tools.ToolError, match=r"^iverilog failed: bad.v:1: syntax error$"):
        tools.IVERILOG.run("bad.v", cwd=tmp_path)


def test_a_failed_install_is_one_line_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("MEGAMUL_CACHE", str(tmp_path))
    for install in (Environment("broken", ("tool==1.*==2",)).prefix, Wheel("broken", "not a version").folder):
        with pytest.raises(InstallError, match=r"^cannot install broken: .+$"):
            install()
    assert not [path for path in cache.root().glob("*/*") if path.is_dir()]


def test_sta_runs_a_script_whose_name_looks_like_tcl(sky130, tmp_path):
    script = tmp_path / 'a [exit 3] $x {"é.tcl'
    script.write_text(f"read_liberty {{{library.liberty()}}}\nputs [llength [get_lib_cells */*__fa_?]]\n")
    assert tools.STA.run("-exit", script).split() == ["3"]


def test_an_error_in_a_script_fails_openroad(sky130, tmp_path):
    (tmp_path / "bad.tcl").write_text("no_such_command\n")
    with pytest.raises(tools.ToolError, match=r"openroad failed: .*no_such_command"):
        tools.OPENROAD.run("-exit", tmp_path / "bad.tcl")
