"""A small chip of two tiles goes through both levels of the hierarchical flow."""

import re
from pathlib import Path

import pytest

from layouts import with_metrics
from megamul_flow import programs
from megamul_flow.block import PhysicalBlock, sram_mhz
from megamul_flow.harden import find_signed_off, harden
from megamul_flow.hierarchy.project import write_chip
from megamul_flow.result import read_result
from megamul_flow.run import FlowError, run_steps
from megamul_flow.runner.timing import slacks
from megamul_flow.synthesis import synthesise
from megamul_flow.toolset import Toolset
from megamul_pdk import library
from megamul_pdk.tools import STA
from megamul_rtl.config import PRESETS
from megamul_rtl.export import Design
from megamul_sram import sub_cache
from megamul_sram.plan import Plan, plan_sub_cache
from megamul_sram.views import views as sram_views

SOURCES = Path(__file__).with_name("small_chip")
PLAN = Plan(96, plan_sub_cache(32).macro)
MHZ = sram_mhz(PLAN.macro)

pytestmark = pytest.mark.xdist_group("levels")


@pytest.fixture(scope="module")
def chip(sky130):
    files = {path.name: path.read_text() for path in SOURCES.iterdir()}
    files[f"{sub_cache.DEEP_MODULE}.v"] = sub_cache.verilog(PLAN, registered=True)
    inside = {name: text for name, text in files.items() if name != "megamul.v"}
    tile = PhysicalBlock("tile", Design("megamul_tile", inside), MHZ, PLAN, PRESETS["shuttle"])
    return PhysicalBlock("chip", Design("megamul", files), MHZ, None, PRESETS["shuttle"], tile)


@pytest.fixture(scope="module")
def layout(chip):
    return harden(chip, threads=1)


def test_both_levels_are_signed_off(layout):
    layout.require_signed_off()
    result, tile = layout.result, layout.result.tile
    assert tile.signed_off
    assert (tile.macros, result.macros) == ({PLAN.macro.name: 6}, {PLAN.macro.name: 12})
    assert result.area_mm2 > 2 * tile.area_mm2
    assert result.power_w > 2 * tile.power_w
    assert result.ir_drop_mv > tile.ir_drop_mv > 0


def test_the_chip_is_timed_through_its_tiles(layout):
    result = layout.result
    assert min(result.border_slack_ns.values()) > 0
    # The spine is trivial, so the SRAM sets the clock, but for the duty cycle that reaches the tiles.
    assert result.fmax_mhz["tt"] == pytest.approx(result.tile.fmax_mhz["tt"], rel=0.05)
    assert result.clock_mhz == result.tile.clock_mhz == MHZ
    assert 0 < result.slow_clock_mhz <= result.tile.slow_clock_mhz <= result.tile.fmax_mhz["ss"]


def border_slacks(folder, lef, liberty, netlist, spef=None):
    folder.mkdir()
    links = dict(zip(("technology.lef", "cells.lef"), library.lefs(), strict=True))
    for name, target in (
        links | {"cells.lib": library.liberty(), "macro.lef": lef, "macro.lib": liberty}
    ).items():
        (folder / name).symlink_to(target)
    registers = "".join(
        f"{library.NAME}__dfxtp_2 before_{bit}(.CLK(clk), .Q(from_port[{bit}]));\n"
        f"{library.NAME}__dfxtp_2 after_{bit}(.CLK(clk), .D(result[{bit}]));\n"
        for bit in range(8)
    )
    ports = "input clk; input rst; input [7:0] operation; wire [7:0] from_port; wire [7:0] result;"
    (folder / "netlist.v").write_text(
        f"module top(clk, rst, operation); {ports}\n{netlist}{registers}endmodule\n"
    )
    if spef:
        (folder / "wires.spef").write_text(spef)
    log = STA.run(Path(__file__).with_name("border_slacks.tcl"), cwd=folder)
    return [float(ns) for ns in re.findall(r"(?m)^slack (\S+)", log)]


def test_the_tiles_model_gives_the_slacks_of_flat_timing(layout, tmp_path):
    tile = {name.removeprefix("megamul_tile."): path for name, path in layout.tile.views.items()}
    pins = ", ".join(f".{port}({port})" for port in ("clk", "rst", "operation", "from_port", "result"))
    model = tile[f"nom_{library.CORNERS['tt']}.lib"]
    modelled = border_slacks(tmp_path / "model", tile["lef"], model, f"megamul_tile tile({pins});\n")

    # The tile's own cells and wires, with those registers' pins where its ports were.
    cells = re.sub(r"(?m)^ (input|output) .*\n|^endmodule", "", tile["v"].read_text().partition(");")[2])
    names, _, nets = tile["nom.spef"].read_text().partition("*PORTS")
    nets = (
        nets[nets.index("*D_NET") :].replace("*P from_port", "*I from_port").replace("*P result", "*I result")
    )
    nets = re.sub(r"result\[(\d)\]", r"after_\1:D", re.sub(r"from_port\[(\d)\]", r"before_\1:Q", nets))
    sram = sram_views(PLAN.macro)
    flat = border_slacks(tmp_path / "flat", sram.lef, sram.liberty["tt"], cells, names + nets)

    assert len(flat) == 32
    assert modelled == pytest.approx(flat, abs=0.003)


def test_the_paths_from_reset_to_the_valid_outputs_are_timed(layout):
    figures = layout.steps[-1].state["timing_figures"]["nom_tt_025C_1v80"]
    setups = {
        (group.start, group.end): group for group in slacks.groups(slacks.read_rows(Path(figures)), "setup")
    }
    near, far = setups["reset", "output"], setups["reset", "valid"]
    assert (near.span, far.span, setups["rise", "valid"].span) == pytest.approx((0.65, 1.65, 0.8))
    period = 1000 / MHZ
    assert 0 < near.slack < near.span * period < far.slack < far.span * period


def test_the_views_of_both_levels_are_written_and_the_run_is_reused(chip, layout, tmp_path):
    again = harden(chip)
    assert all(step.reused for step in again.steps + again.tile.steps)
    again.write(tmp_path)
    assert read_result(tmp_path / "result.json").tile == read_result(tmp_path / "tile" / "result.json")
    assert (tmp_path / "megamul.gds").stat().st_size > (tmp_path / "tile" / "megamul_tile.gds").stat().st_size
    assert len(list(tmp_path.glob("tile/*.lib"))) == 10


def test_a_hold_failure_at_the_chips_level_fails_the_chip(chip, layout, tmp_path):
    changed = with_metrics(chip, layout, tmp_path, {"timing__hold_vio__count__corner:min_ff_n40C_1v95": 1})
    with pytest.raises(FlowError, match=r"found 1 hold violations \(see (\S+)summary.rpt\)") as failure:
        changed.require_signed_off()
    assert Path(str(failure.value).rpartition("see ")[2][:-1]).exists()


@pytest.fixture(scope="module")
def late_input(chip, layout, tmp_path_factory):
    """The steps up to timing, of a chip with one input that comes a whole period late."""
    folder = tmp_path_factory.mktemp("late_input")
    write_chip(chip, synthesise(chip), find_signed_off(chip.tile), folder / "project")
    with (folder / "project" / "signoff.sdc").open("a") as constraints:
        constraints.write("set_input_delay {*}$border $period [get_ports {s_axis_data_tdata[3]}]\n")
    return run_chip(folder, until="Megamul.Timing")


def run_chip(folder, until):
    return run_steps(folder, Toolset(), threads=1, progress=lambda *step: None, level="chip", until=until)


def test_a_register_that_fails_setup_after_routing_is_clocked_later(late_input):
    listed = next(step.folder for step in late_input if step.id == "Megamul.NearSetup")
    ((pin, lacking_ns),) = slacks.read_rows(listed / "figures.tsv")["late_clock"]
    assert re.match(r"beat\W+3\W", pin)
    assert float(lacking_ns) > 0.25  # the margin, so its slack was negative

    metrics = late_input[-1].state["metrics"]
    assert metrics["timing__setup__ws__corner:max_tt_025C_1v80"] > 0
    assert metrics["timing__hold__ws__corner:min_ff_n40C_1v95"] > 0


def test_the_slowest_net_of_a_path_that_fails_setup_is_listed_for_a_buffer(chip, layout, tmp_path):
    write_chip(chip, synthesise(chip), find_signed_off(chip.tile), tmp_path / "project")
    port = "[get_ports {m_axis_data_tdata[5]}]"
    with (tmp_path / "project" / "signoff.sdc").open("a") as constraints:
        constraints.write(f"set_load 1 {port}\nset_output_delay {{*}}$border $period {port}\n")

    listed = run_chip(tmp_path, until="Megamul.NearSetup")[-1]
    ((driver,),) = slacks.read_rows(listed.folder / "figures.tsv")["overloaded"]
    cell, _, pin = driver.rpartition("/")
    netlist = Path(listed.state["nl"]).read_text().replace("\\", "")
    assert re.search(rf"{re.escape(cell)} +\([^;]*\.{pin}\(m_axis_data_tdata\[5]\)", netlist)


def after_each_route(command, folder, monkeypatch):
    paths = {name: programs.path(name) for name in programs.NAMES}
    router = folder / "router"
    router.write_text(f'#!/bin/sh\n"{paths["router"]}" "$@"\n{command}\n')
    router.chmod(0o755)
    monkeypatch.setattr(programs, "path", (paths | {"router": router}).get)


def test_a_wire_that_breaks_a_design_rule_is_routed_again(chip, layout, tmp_path, monkeypatch):
    """A patch beside one wire stands for a rule that the router does not know."""
    patch = r"0,/met3 ( [0-9]* [0-9]* ) ( [^)]*)/s//& RECT ( 0 0 100 400 )/"
    spoil = f"""[ -s "$1/findings.txt" ] || sed -i '{patch}' "$1/wires.def\""""
    after_each_route(spoil, tmp_path, monkeypatch)
    write_chip(chip, synthesise(chip), find_signed_off(chip.tile), tmp_path / "project")

    steps = run_chip(tmp_path, until=None)
    first, last = (step.state["metrics"]["megamul__drc__count"] for step in steps if step.id == "Megamul.DRC")
    assert first > last == steps[-1].state["metrics"]["megamul__lvs__count"] == 0


def test_a_run_stops_as_soon_as_routing_leaves_violations(late_input, tmp_path, monkeypatch):
    after_each_route("echo %OL_METRIC_I route__drc_errors 2", tmp_path, monkeypatch)
    routed = next(step.folder for step in late_input if step.id == "Megamul.Route")
    (routed / "finished.json").unlink()

    for _ in ("run", "reused"):
        with pytest.raises(FlowError, match=r"Route failed: 2 routing violations .+/router.log\)$"):
            run_chip(routed.parents[1], until="Megamul.Timing")
