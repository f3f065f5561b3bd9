import pytest

from megamul_pdk import cache, library, system, tools
from megamul_pdk.environment import Environment, InstallError, Wheel


def test_looking_for_a_tool_installs_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("MEGAMUL_CACHE", str(tmp_path))
    assert [tool.find() for tool in tools.ALL] == [None] * len(tools.ALL)
    assert list(tmp_path.iterdir()) == []


def test_machines_with_another_glibc_share_no_program(monkeypatch):
    def keys(*version):
        monkeypatch.setattr(system, "glibc", lambda: version)
        return {tool.environment.key for tool in tools.ALL}

    assert keys(2, 36) == keys(2, 36)
    assert not keys(2, 36) & keys(2, 39)


@pytest.mark.parametrize(("version", "has"), [((2, 27), "glibc 2.27"), (None, "another C library")])
def test_an_old_system_is_told_so_before_any_download(version, has, tmp_path, monkeypatch):
    monkeypatch.setenv("MEGAMUL_CACHE", str(tmp_path))
    monkeypatch.setattr(system, "glibc", lambda: version)
    with pytest.raises(InstallError, match=f"need glibc 2.28 or later, and this system has {has}$"):
        tools.OPENROAD.path()
    assert not (tmp_path / "downloads").exists()


@pytest.mark.parametrize(("tool", "flag"), [(tools.VERILATOR, "--version"), (tools.IVERILOG, "-V")])
def test_a_simulator_has_the_version_that_is_stated(tool, flag):
    assert f" {tool.version} " in tool.run(flag)
    assert tool.find() == tool.path()


def test_a_tools_failure_is_its_first_error(tmp_path):
    (tmp_path / "bad.v").write_text("module bad; wire; endmodule\n")
    with pytest.raises(tools.ToolError, match=r"^iverilog failed: bad.v:1: syntax error$"):
        tools.IVERILOG.run("bad.v", cwd=tmp_path)


def test_a_failure_names_a_folder_that_may_have_caused_it(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", "/scratch/my files")
    error = tools.ToolError("abc", 1, "Error: no such file")
    assert str(error).endswith("file; '/scratch/my files' has a space in it, so try another TMPDIR")


def test_the_compiler_is_not_installed_where_it_cannot_link(tmp_path, monkeypatch):
    monkeypatch.setenv("MEGAMUL_CACHE", str(tmp_path / "a cache"))
    with pytest.raises(InstallError, match=r"a cache', which has a space in it: set MEGAMUL_CACHE"):
        tools.compiler()
    assert list(tmp_path.iterdir()) == []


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
