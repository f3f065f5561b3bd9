"""A sub-cache with a fresh OpenRAM macro goes to GDS, and each check is shown able to fail."""

import dataclasses
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from layouts import with_metrics
from megamul._cli import run
from megamul_flow import netlist
from megamul_flow.block import build_block, sram_mhz
from megamul_flow.harden import harden
from megamul_flow.result import read_result
from megamul_flow.run import FlowError
from megamul_pdk.openroad import LAYOUT
from megamul_rtl.config import PRESETS

CONFIG = dataclasses.replace(PRESETS["mini"], cache_words=64)
FOUNDRY_CHECKS = ["rtl_equivalence", "macro_drc", "macro_lvs", "transistor_lvs", "foundry_drc"]

pytestmark = pytest.mark.xdist_group("layout")


@pytest.fixture(scope="module")
def block(sky130):
    return build_block("sub_cache", CONFIG)


@pytest.fixture(scope="module")
def layout(block):
    return harden(block)


@pytest.fixture(scope="module")
def spoiled(block, layout, tmp_path_factory):
    """The checks' verdict on a GDS with one of each fault. They share a run because DRC is slow."""
    gds = tmp_path_factory.mktemp("spoiled") / "spoiled.gds"
    plant = [LAYOUT.prefix() / "bin" / "python", Path(__file__).with_name("plant_faults.py")]
    planted = subprocess.run(
        [*plant, layout.views[f"{block.rtl.top}.gds"], gds, *block.macros],
        env=LAYOUT.variables(),
        capture_output=True,
        text=True,
        check=True,
    )
    return harden(block, gds=gds), json.loads(planted.stdout)


def report(layout, step, name):
    folder = next(each.folder for each in layout.steps if each.id == step)
    return (folder / name).read_text().splitlines()


def test_the_sub_cache_is_signed_off(block, layout):
    layout.require_signed_off()
    result = layout.result
    assert result.macros == {block.plan.macro.name: 1}
    assert result.fmax_mhz["ff"] > result.fmax_mhz["tt"] > result.target_mhz == sram_mhz(block.plan.macro)
    assert result.hold_slack_ns["ff"] >= result.coupled_hold_slack_ns["ff"] > 0
    assert result.hold_slack_ns["ss"] >= result.coupled_hold_slack_ns["ss"] > 0
    assert result.area_mm2 > block.plan.area_mm2


def test_the_fastest_clock_allows_for_the_half_cycle_read(layout):
    result = layout.result
    shortest_period = 1000 / result.target_mhz - 2 * result.setup_slack_ns["tt"]
    assert 1000 / result.fmax_mhz["tt"] == pytest.approx(shortest_period, rel=0.03)


def test_the_stated_clocks_meet_setup_with_the_most_wire_and_ir_drop_together(block, layout, tmp_path):
    result = layout.result
    assert result.clock_mhz == result.target_mhz < result.fmax_with_parasitics_mhz <= result.fmax_mhz["tt"]
    assert 0.97 < result.slow_clock_mhz / result.fmax_mhz["ss"] <= 1.001

    drops = {"ir__drop__worst__net:VPWR": 0.5, "ir__drop__worst__net:VGND": 0.3}
    sagging = with_metrics(block, layout, tmp_path, drops).result
    assert sagging.clock_mhz == sagging.slow_clock_mhz == pytest.approx(result.target_mhz / 4, abs=0.1)


def test_the_netlist_has_the_layouts_decoupling_and_fill(block, layout):
    top = block.rtl.top
    placed = layout.views[f"{top}.def"].read_text().count("__decap_")
    netlist = layout.views[f"{top}.powered.v"].read_text()
    assert netlist.count("__decap_") == placed > 0
    assert netlist.count("__fill_") > 0


def test_findings_inside_the_macro_are_counted_by_rule(block, layout):
    rules = layout.result.macro_findings[block.plan.macro.name]
    assert len(rules) > 1
    assert all(count > 0 and rule.endswith("in bit cells") for rule, count in rules.items())


def test_the_command_reuses_the_run_and_writes_every_view(block, layout, tmp_path, capsys):
    (tmp_path / "small.toml").write_text("cache_words = 64\n")
    output = tmp_path / "the layout"
    options = ["--preset", "mini", "--config", str(tmp_path / "small.toml"), "-o", str(output), "--json"]
    assert run(["harden", "--block", "sub_cache", *options]) == 0

    printed = json.loads(capsys.readouterr().out)
    assert (printed["drc"], printed["lvs"], printed["antenna"]) == (0, 0, 0)
    assert [check for check, count in printed["violations"].items() if count is None] == FOUNDRY_CHECKS
    assert printed["fmax_mhz"] == layout.result.fmax_mhz
    assert Path(printed["gds"]).parent == output
    suffixes = {path.suffix for path in output.iterdir() if path.stat().st_size}
    assert suffixes == {".gds", ".lef", ".def", ".v", ".sdc", ".spef", ".sdf", ".lib", ".png", ".json"}
    assert read_result(output / "result.json").steps == layout.result.steps
    assert (
        netlist.find_routed(CONFIG, "sub_cache").files[0].read_text()
        == (output / f"{block.rtl.top}.v").read_text()
    )


def test_placement_alone_estimates_the_routed_clock(layout, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("small.toml").write_text("cache_words = 64\n")
    options = ["--preset", "mini", "--config", "small.toml", "--json"]
    assert run(["harden", "--block", "sub_cache", "--place-only", *options]) == 0

    printed = json.loads(capsys.readouterr().out)
    assert printed["area_mm2"] == layout.result.area_mm2 > printed["cells_mm2"] > 0
    assert printed["estimated_mhz"] == pytest.approx(layout.result.fmax_mhz["tt"], rel=0.1)
    assert list(tmp_path.iterdir()) == [tmp_path / "small.toml"]


@pytest.mark.skipif(not (shutil.which("netgen-lvs") or shutil.which("netgen")), reason="needs netgen on PATH")
def test_netgen_agrees_on_the_layout_and_on_the_planted_faults(block, layout, spoiled, tmp_path):
    bad = Path(spoiled[0].steps[-1].state["gds"])
    for gds, found in ((None, []), (bad, ["netgen: the circuits differ; see netgen.rpt"])):
        checked = harden(block, native=["netgen"], gds=gds)
        assert checked.result.tools["netgen"].startswith("native Netgen 1.5")
        assert [step.id for step in checked.steps if not step.reused] == ["Megamul.LVS"]
        assert [line for line in report(checked, "Megamul.LVS", "lvs.rpt") if "netgen" in line] == found


def test_a_planted_short_fails_lvs(spoiled):
    layout, planted = spoiled
    assert f"short: {' and '.join(sorted(planted['shorted']))}" in report(layout, "Megamul.LVS", "lvs.rpt")


def test_a_planted_open_fails_lvs(spoiled):
    layout, planted = spoiled
    assert any(
        line.startswith(f"open: {planted['cut']} ") for line in report(layout, "Megamul.LVS", "lvs.rpt")
    )
    assert layout.result.violations.lvs == 2


def test_a_planted_spacing_error_fails_drc(spoiled):
    layout, _ = spoiled
    assert any("(met4.2)" in line for line in report(layout, "Megamul.DRC", "drc.rpt"))
    assert layout.result.violations.drc > 0


def test_a_macro_without_its_transistors_is_missed(spoiled):
    layout, _ = spoiled
    assert layout.result.violations.macro_geometry == 1


def test_a_failure_names_the_step_the_cause_and_the_report(spoiled):
    layout, _ = spoiled
    with pytest.raises(FlowError, match=r"Megamul.LVS found 2 differences .*\(see \S+lvs.rpt\)") as failure:
        layout.require_signed_off()
    assert "\n" not in str(failure.value)


@pytest.mark.parametrize(
    ("metric", "check"),
    [
        ("route__drc_errors", "routing"),
        ("antenna__violating__nets", "antenna"),
        ("design__power_grid_violation__count", "power_grid"),
        ("timing__setup_vio__count__corner:max_tt_025C_1v80", "setup"),
        ("megamul__pulse__count__corner:nom_tt_025C_1v80", "setup"),
        ("timing__hold_vio__count__corner:min_ff_n40C_1v95", "hold"),
        ("timing__hold_vio__count__corner:max_ss_100C_1v60", "hold"),
        ("megamul__unconstrained__corner:nom_tt_025C_1v80", "unconstrained"),
        ("megamul__equivalence__count", "equivalence"),
        ("megamul__beyond_limits__count", "slew"),
        ("megamul__coupled_hold__count", "coupled_hold"),
    ],
)
def test_each_tools_count_reaches_the_verdict(block, layout, tmp_path, metric, check):
    assert layout.steps[-1].state["metrics"][metric] == 0
    changed = with_metrics(block, layout, tmp_path, {metric: 3})
    assert {name: count for name, count in changed.result.violations if count} == {check: 3}
    with pytest.raises(FlowError, match="is not signed off"):
        changed.require_signed_off()


@pytest.mark.parametrize(
    ("metric", "check"),
    [
        ("megamul__rtl_equivalence__count", "rtl_equivalence"),
        ("megamul__macro_drc__errors", "macro_drc"),
        ("megamul__macro_lvs__count", "macro_lvs"),
        ("megamul__transistor_lvs__count", "transistor_lvs"),
        ("megamul__foundry_drc__count", "foundry_drc"),
    ],
)
def test_an_optional_check_counts_only_if_it_ran(block, layout, tmp_path, metric, check):
    assert getattr(layout.result.violations, check) is None
    result = with_metrics(block, layout, tmp_path, {metric: 3}).result
    assert {name: count for name, count in result.violations if count} == {check: 3}
    assert not result.signed_off


def test_ir_drop_must_leave_the_slow_corners_supply_at_the_slow_corners_clock(block, layout, tmp_path):
    def losing(power_volts, ground_volts):
        to_stated = layout.result.target_mhz / layout.result.fmax_mhz["ss"]
        drops = {"VPWR": power_volts, "VGND": ground_volts}
        metrics = {f"ir__drop__worst__net:{net}": volts * to_stated for net, volts in drops.items()}
        return with_metrics(block, layout, tmp_path, metrics)

    assert losing(0.15, 0.049).result.signed_off
    with pytest.raises(FlowError, match=r"Megamul.Supply found 1 supply that sags .*supply.rpt\)$"):
        losing(0.15, 0.051).require_signed_off()
