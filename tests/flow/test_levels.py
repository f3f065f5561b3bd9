"""A small chip of two tiles goes through both levels of the hierarchical flow."""

import dataclasses
import json
from pathlib import Path

import pytest

from megamul_flow import signoff
from megamul_flow.block import TILE_MHZ, Block
from megamul_flow.harden import harden
from megamul_flow.result import read_result
from megamul_flow.run import FlowError
from megamul_flow.synthesis import synthesise
from megamul_rtl.config import PRESETS
from megamul_rtl.export import Design
from megamul_sram import sub_cache
from megamul_sram.plan import Plan, plan_sub_cache

SOURCES = Path(__file__).with_name("small_chip")
PLAN = Plan(96, plan_sub_cache(32).macro)

pytestmark = pytest.mark.xdist_group("levels")


@pytest.fixture(scope="module")
def chip(sky130):
    files = {path.name: path.read_text() for path in SOURCES.iterdir()}
    files[f"{sub_cache.DEEP_MODULE}.v"] = sub_cache.verilog(PLAN, registered=True)
    inside = {name: text for name, text in files.items() if name != "megamul.v"}
    tile = Block("tile", Design("megamul_tile", inside), TILE_MHZ, PLAN, PRESETS["shuttle"])
    return Block("chip", Design("megamul", files), TILE_MHZ, None, PRESETS["shuttle"], tile)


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
    assert result.fmax_with_parasitics_mhz < 0.8 * result.fmax_mhz["tt"]


def test_the_views_of_both_levels_are_written_and_the_run_is_reused(chip, layout, tmp_path):
    again = harden(chip)
    assert all(step.reused for step in again.steps + again.tile.steps)
    again.write(tmp_path)
    assert read_result(tmp_path / "result.json").tile == read_result(tmp_path / "tile" / "result.json")
    assert (tmp_path / "megamul.gds").stat().st_size > (tmp_path / "tile" / "megamul_tile.gds").stat().st_size
    assert len(list(tmp_path.glob("tile/*.lib"))) == 10


def test_a_hold_failure_at_the_chips_level_fails_the_chip(chip, layout, tmp_path):
    state = layout.steps[-1].state
    state["metrics"]["timing__hold_vio__count__corner:min_ff_n40C_1v95"] = 1
    (tmp_path / "state_out.json").write_text(json.dumps(state))
    steps = [*layout.steps[:-1], dataclasses.replace(layout.steps[-1], folder=tmp_path)]
    result = signoff.measure(chip, synthesise(chip), steps, {}, 1, layout.result.tile)
    with pytest.raises(FlowError, match=r"found 1 hold violations \(see (\S+)summary.rpt\)") as failure:
        signoff.require_signed_off(result, steps)
    assert Path(str(failure.value).rpartition("see ")[2][:-1]).exists()
