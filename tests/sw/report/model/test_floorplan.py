import itertools
from dataclasses import replace

import pytest

from layouts import layout, tiled
from megamul._chip.configuration import resolve
from megamul._report.basis.evidence import Evidence
from megamul._report.basis.provenance import config_of
from megamul._report.figure import Basis, measured, total
from megamul._report.model.estimate import price
from megamul._report.model.floorplan import HUB
from megamul._report.model.money import fits_slot
from megamul_flow.hierarchy import frame
from megamul_flow.result import recorded
from megamul_rtl.config import PRESETS

SHUTTLE, FHE = PRESETS["shuttle"], PRESETS["fhe"]
RECORDED = recorded()


def check_drawing(area):
    assert total(area.floor_mm2.values()).value == pytest.approx(area.die.area) == area.die_mm2.value
    assert sum(r.block == "macro" for r in area.rectangles) == area.macros
    for block in ("lanes", "control", "port"):
        drawn = sum(r.width * r.height for r in area.rectangles if r.block == block)
        assert drawn == pytest.approx(area.floor_mm2[block].value)
    assert sum(r.width * r.height for r in area.rectangles) == pytest.approx(area.core.area)
    for a, b in itertools.combinations(area.rectangles, 2):
        across = min(a.x + a.width, b.x + b.width) - max(a.x, b.x)
        assert min(across, min(a.y + a.height, b.y + b.height) - max(a.y, b.y)) < 1e-9


@pytest.mark.parametrize(
    "config",
    [
        *(chip for chip in PRESETS.values() if not chip.has_latches),
        resolve("fast", lanes=64, cache_words=1024),
    ],
    ids=str,
)
def test_the_floorplan_is_the_table_drawn_to_scale(config, product, unrouted, assumptions):
    check_drawing(price(config, product, unrouted, assumptions).area)


@pytest.mark.parametrize("config", [SHUTTLE, PRESETS["fast"], resolve("shuttle", lanes=8)], ids=str)
def test_the_spine_is_as_wide_as_the_flow_makes_it(config, product, unrouted, assumptions):
    area = price(config, product, unrouted, assumptions).area
    sides = 2 if config.lanes > 2 else 1
    tile = next(r.x for r in area.rectangles if r.block in HUB), area.core.height * sides / config.lanes
    tiles = {number: f"tile_{number}" for number in range(config.lanes)}
    hub_um2 = 1e6 * sum(area.cell_mm2[block].value for block in HUB)
    real = frame.chip_frame(hub_um2, tiles, [round(1e6 * side) for side in tile], ["clk", "m_axis_tvalid"])
    assert area.core == pytest.approx((real.width / 1e6, real.height / 1e6), abs=1e-3)


@pytest.mark.parametrize("name", ["shuttle", "paper", "fast", "fhe"])
def test_a_tiles_cells_are_neither_crowded_nor_lost(name, product, unrouted, assumptions):
    area = price(PRESETS[name], product, unrouted, assumptions).area
    # Between two short rows of macros the logic is thinned, since all its ports' wires run along it.
    low, high = (0.16, 0.2) if name == "shuttle" else (0.2, 0.5)
    assert low < area.cell_mm2["lanes"].value / area.floor_mm2["lanes"].value < high


def test_a_chip_too_large_for_the_flow_keeps_its_area_and_is_folded(product, unrouted, assumptions):
    paper, fast = (price(PRESETS[name], product, unrouted, assumptions) for name in ("paper", "fast"))
    assert paper.fits_reticle and max(paper.area.core) < 1.5 * min(paper.area.core)
    assert paper.area.floor_mm2["cache"].value == pytest.approx(fast.area.floor_mm2["cache"].value, rel=0.01)


def test_a_routed_chip_of_tiles_has_its_own_die(product, unrouted, assumptions):
    def area_of(die_um):
        chip = tiled(SHUTTLE, die_um=die_um, tile_um=(2400, 1400))
        return price(SHUTTLE, product, replace(unrouted, routed={"shuttle": chip}), assumptions).area

    area, caravel = area_of((2900, 2800)), assumptions.slots["chipIgnite Caravel"]
    assert area.core == pytest.approx((2.9, 2.8)) and area.core_mm2 == measured(2900 * 2800 / 1e6)
    assert sum(area.floor_mm2[block].value for block in HUB) == pytest.approx(0.5 * 2.8)
    check_drawing(area)
    assert fits_slot(area, caravel) and not fits_slot(area_of((3600, 2800)), caravel)


def test_a_routed_tile_sets_the_size_of_its_chips_tiles(product, unrouted, assumptions):
    tile = layout("tile", FHE, area_mm2=12, cells_mm2=0.7, tt=130, ss=65, macros=16)
    area = price(FHE, product, replace(unrouted, routed={"fhe_tile": tile}), assumptions).area
    assert area.floor_mm2["cache"].value + area.floor_mm2["lanes"].value == pytest.approx(16 * 12)
    assert area.core_mm2.basis == Basis.SCALED


@pytest.mark.parametrize("name", [name for name, result in RECORDED.items() if result.block == "chip"])
def test_the_estimate_without_a_chips_own_result_is_near_its_real_die(name, product, unrouted, assumptions):
    """With no routed flat chip, `mini` gets the lane's density, which is more than the flow gives a chip."""
    real, others = RECORDED[name], {n: r for n, r in RECORDED.items() if not n.startswith(name)}
    core = price(config_of(real.config), product, Evidence(unrouted.calibration, others), assumptions).area
    assert core.core_mm2.basis == Basis.SCALED
    if real.tile:
        assert [1000 * side for side in core.core] == pytest.approx(real.die_um, rel=0.05)
    assert core.core_mm2.value == pytest.approx(real.area_mm2, rel=0.05 if real.tile else 0.2)
