from dataclasses import replace

import pytest

from layouts import layout, tiled
from megamul._chip.configuration import resolve
from megamul._report.basis import evidence
from megamul._report.basis.assumptions import read_assumptions
from megamul._report.basis.inventory import inventory_of
from megamul._report.figure import Basis, Figure, assumed, measured, scaled, total
from megamul._report.model.estimate import price
from megamul._report.model.money import die_yield, dies_per_wafer, fits_slot
from megamul_flow.block import build_block, sram_mhz
from megamul_rtl.config import PRESETS
from megamul_rtl.isa.counters import Counters

FAST, MINI, SHUTTLE, FHE = (PRESETS[name] for name in ("fast", "mini", "shuttle", "fhe"))
TURBO = PRESETS["turbo"]
LANE = layout("lane", MINI, area_mm2=0.4, cells_mm2=0.12, tt=160, ss=80)
SUB_CACHE = layout("sub_cache", MINI, area_mm2=0.3, cells_mm2=0.01, tt=120, ss=61, macros=1)
CHIP = layout("chip", MINI, area_mm2=1.7, cells_mm2=0.43, tt=101, ss=52, macros=2)
CHIPS = {
    "mini": CHIP,
    "shuttle": tiled(SHUTTLE, tt=138, tile_tt=144),
    "fast": tiled(FAST, tt=128, tile_tt=134),
}


@pytest.fixture
def quick_sram(monkeypatch):
    monkeypatch.setattr(evidence, "sram_mhz", lambda macro, corner, cycles: 1000)


def test_ranges_widen_and_the_weakest_basis_wins():
    assert Figure(2, 1, 4, Basis.SCALED) / Figure(2, 1, 4, Basis.ASSUMED) == Figure(1, 0.25, 4, Basis.ASSUMED)
    assert total([measured(9), measured(1)]) == measured(10)
    assert total([measured(9), assumed(1)]) == scaled(10)
    assert total([measured(6), assumed(4)]) == assumed(10)


def test_many_pins_set_the_size_of_a_small_die(product, unrouted):
    area = price(resolve("mini", port_bits=512), product, unrouted, read_assumptions(data_pins=1000)).area
    assert area.pad_limited
    assert 2 * (area.die.width + area.die.height - 4 * 0.25) == pytest.approx(1048 * 0.08)


@pytest.mark.parametrize(
    ("routed", "config", "typical", "slow"),
    [
        ({}, FAST, assumed(110), assumed(57)),
        ({"lane": LANE}, FAST, assumed(110), assumed(57)),
        ({"lane": LANE, "sub_cache": SUB_CACHE}, FAST, scaled(120), scaled(61)),
        ({"lane": LANE, "sub_cache": SUB_CACHE, "mini": CHIP}, FAST, scaled(101), scaled(52)),
        ({"lane": LANE, "sub_cache": SUB_CACHE, "mini": CHIP}, MINI, measured(101), measured(52)),
    ],
)
@pytest.mark.usefixtures("quick_sram")
def test_the_clock_is_the_best_that_is_known(routed, config, typical, slow, unrouted, assumptions):
    clock = replace(unrouted, routed=routed).clock(config, assumptions)
    assert (clock.typical, clock.slow) == (typical, slow)


@pytest.mark.parametrize(
    ("config", "fhe_tile_mhz", "mhz", "origin"),
    [
        (FAST, None, measured(128), "this chip's routed layout"),
        (FHE, None, scaled(128), "the nearest routed chip, fast"),
        (FHE, 131, scaled(128), "the nearest routed chip, fast"),
        (FHE, 120, scaled(120), "the routed tile of fhe"),
        (PRESETS["paper"], 120, scaled(128), "the nearest routed chip, fast"),
        (replace(SHUTTLE, lanes=4), 120, scaled(138), "the nearest routed chip, shuttle"),
        (replace(SHUTTLE, cache_words=16_384), 120, scaled(134), "the routed tile of fast"),
        (replace(SHUTTLE, moduli="any"), 120, scaled(120), "the routed tile of fhe"),
    ],
)
@pytest.mark.usefixtures("quick_sram")
def test_the_clock_comes_from_the_nearest_chip_and_tile(
    config, fhe_tile_mhz, mhz, origin, unrouted, assumptions
):
    tile = {"fhe_tile": tiled(FHE, tile_tt=fhe_tile_mhz).tile} if fhe_tile_mhz else {}
    clock = replace(unrouted, routed={"sub_cache": SUB_CACHE, **CHIPS, **tile}).clock(config, assumptions)
    assert (clock.typical, clock.slow) == (mhz, mhz / 2) and origin in clock.origin


def test_the_sram_limits_every_clock_but_one_that_was_signed_off_against_it(unrouted, assumptions):
    macro = build_block("sub_cache", MINI).plan.macro
    limits = tuple(scaled(sram_mhz(macro, corner)) for corner in ("tt", "ss"))
    for chip in ({}, {"mini": CHIP.model_copy(update={"slow_clock_mhz": None})}):
        clock = replace(unrouted, routed=chip).clock(MINI, assumptions)
        assert clock[:2] == limits and "SRAM allows" in clock.origin
    assert replace(unrouted, routed={"mini": CHIP}).clock(MINI, assumptions).typical == measured(101)


def test_a_flat_chip_is_as_dense_as_a_routed_one_or_else_as_the_lane(product, unrouted, assumptions):
    def density(**routed):
        area = price(replace(MINI, port_bits=64), product, replace(unrouted, routed=routed), assumptions).area
        return area.cell_mm2["lanes"] / area.floor_mm2["lanes"]

    others = {
        "barrett": layout("barrett", MINI, area_mm2=0.8, cells_mm2=0.2, tt=170, ss=85),
        "shuttle": CHIPS["shuttle"],
    }
    assert density().basis == Basis.ASSUMED
    assert density(lane=LANE, **others).value == pytest.approx(0.12 / 0.4)
    assert density(lane=LANE, **others, mini=CHIP).value == pytest.approx(0.43 / (1.7 - 0.636), rel=1e-3)


@pytest.mark.usefixtures("quick_sram")
def test_a_chips_own_layout_counts_until_its_rtl_changes(product, unrouted, assumptions):
    known = replace(unrouted, routed={"mini": CHIP})
    area = price(MINI, product, known, assumptions).area
    assert area.core_mm2 == measured(1.7) and area.core.area == pytest.approx(1.7)
    older = price(MINI, product, replace(known, older=frozenset(["mini"])), assumptions)
    assert older.area.core_mm2.basis != Basis.MEASURED and older.clock.typical == scaled(101)
    assert "mini (older RTL)" in older.clock.origin


def test_recorded_results_are_checked_against_todays_rtl(monkeypatch):
    today = build_block("sub_cache", MINI).rtl_digest
    results = {
        "current": SUB_CACHE.model_copy(update={"rtl_digest": today}),
        "sub_cache": SUB_CACHE,
        "failed": layout("lane", MINI, area_mm2=1, cells_mm2=1, tt=1, ss=1, drc=3),
    }
    monkeypatch.setattr(evidence, "recorded", lambda: results)
    found = evidence.gather_evidence()
    assert (list(found.routed), found.older) == (["current", "sub_cache"], {"sub_cache"})
    assert "older RTL. Run: megamul harden --block sub_cache --record" in found.cautions()[0]
    assert found.cautions()[-1].startswith("No whole chip has been routed yet, only current and sub_cache")


def test_a_datapath_with_no_routed_chip_gets_a_caution(unrouted):
    known, caution = replace(unrouted, routed={"mini": CHIP}), "No whole chip of the high_radix datapath"
    assert any(line.startswith(caution) for line in known.cautions(PRESETS["mini_turbo"]))
    assert not any(line.startswith("No whole chip") for line in known.cautions(MINI))


def test_energy_is_the_lanes_at_least(product, unrouted, assumptions):
    energy, lane = price(FAST, product, unrouted, assumptions).energy, unrouted.calibration.lane
    bare_lanes = 16e-12 * (
        product.compute_cycles * lane.butterfly_pj + product.counters.cycles * lane.idle_cycle_pj
    )
    assert bare_lanes < energy.core.low < energy.core.value < energy.core.high < 20 * bare_lanes
    assert energy.packaged.value > energy.core.value


def test_a_gated_flip_flop_costs_nothing_while_the_chip_waits(overlapped, unrouted, assumptions):
    counted, waited = inventory_of(TURBO), overlapped.counters + Counters(cycles=100_000)

    def cost_of_waiting(inventory):
        before, after = (
            price(TURBO, activity, unrouted, assumptions, inventory).energy.parts["clock"].value
            for activity in (overlapped, overlapped.model_copy(update={"counters": waited}))
        )
        return after - before

    free_running = 1 - sum(counted.gated.values()) / sum(counted.bits.values())
    saving = cost_of_waiting(counted) / cost_of_waiting(counted.model_copy(update={"gated": {}}))
    assert saving == pytest.approx(free_running, rel=0.15) and saving < 0.5


def test_an_unrouted_datapath_borrows_a_clock_that_its_slow_srams_do_not_hold_back(unrouted, assumptions):
    known = replace(unrouted, routed=CHIPS)
    clock = known.clock(TURBO, assumptions)
    assert clock.typical == scaled(128)
    assert clock.origin.endswith("fast. No block of this datapath has been routed.")
    assert (
        replace(known, routed=CHIPS | {"small": tiled(PRESETS["mini_turbo"])}).nearest_chip(TURBO) == "small"
    )


def test_wires_beyond_a_lanes_are_charged(product, unrouted, assumptions):
    def with_wires(result, mm, **fields):
        return result.model_copy(update={"wire_length_mm": mm, **fields})

    # Each level has the cells of two lanes, and so 1,000 mm of its wire is in the lane's energy already.
    fast = with_wires(CHIPS["fast"], 9000, tile=with_wires(CHIPS["fast"].tile, 3000))
    known = replace(unrouted, routed={"lane": with_wires(LANE, 500), "fast": fast})
    joules = price(FAST, product, known, assumptions).energy.parts["long wires"]
    assert joules.value == pytest.approx((8 + 16 * 2) * 385e-12 * 0.3 * product.compute_cycles)


def test_an_older_tile_names_the_command_that_renews_it(unrouted):
    known = replace(unrouted, routed={"fhe_tile": tiled(FHE).tile}, older=frozenset(["fhe_tile"]))
    assert known.cautions()[0].endswith("megamul harden --preset fhe --block tile --record")
    assert known.tile_of(FHE) is None


def test_wafer_and_yield_formulas():
    assert (dies_per_wafer(225, 300), dies_per_wafer(100, 300)) == (269, 640)
    assert die_yield(100, 0.4, 4) == pytest.approx(1 / 1.1**4)


def test_a_chip_is_its_die_its_package_and_its_share_of_the_masks(product, unrouted, tmp_path):
    prices = "wafer_usd = 1000\ndefects_per_cm2 = 0\nmask_set_usd = 50_000\npackage_and_test_usd = 2\n"
    (tmp_path / "a.toml").write_text(
        prices + "service_years = 1\nbusy_share = 1\nelectricity_usd_per_kwh = 3.6"
    )
    estimate = price(FAST, product, unrouted, read_assumptions(tmp_path / "a.toml", volume=500))
    money = estimate.money
    assert money.chip.low == money.chip.high == pytest.approx(1000 / money.dies_per_wafer.value + 2 + 100)
    a_year = 31_557_600 / estimate.packaged_seconds.value
    assert money.per_million.value == pytest.approx(
        1e6 * money.chip.value / a_year + estimate.energy.packaged.value
    )


def test_which_presets_fit_a_shuttle(product, unrouted, assumptions):
    def slots(config):
        area = price(config, product, unrouted, assumptions).area
        return [name for name, slot in assumptions.slots.items() if fits_slot(area, slot)]

    assert slots(MINI) == slots(PRESETS["shuttle"]) == ["chipIgnite Caravel", "chipIgnite OpenFrame"]
    assert slots(FAST) == []
