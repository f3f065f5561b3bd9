from dataclasses import replace

import pytest

from layouts import tiled
from megamul._report.figure import measured, scaled
from megamul._report.model.estimate import price
from megamul_rtl.config import PRESETS

FAST = PRESETS["fast"]


@pytest.fixture
def priced(product, unrouted, assumptions):
    """A layout of `fast` that is timed at 130 and 65 MHz, and drops so much on each net at 100 MHz."""

    def with_drop(mv, config=FAST, **others):
        chip = tiled(FAST, die_um=(17_000, 8000), tile_um=(7500, 1000))
        chip = chip.model_copy(update={"ir_drop_mv": mv, "target_mhz": 100})
        return price(config, product, replace(unrouted, routed={"fast": chip, **others}), assumptions)

    return with_drop


def test_a_clock_is_measured_only_if_the_layouts_own_supply_holds_it(priced):
    fed, starved = priced(34), priced(35)  # 88 and 91 mV on both nets at 130 MHz
    assert (fed.package, fed.clock.typical, fed.edge_limit) == ("wire-bonded", measured(130), None)
    assert (starved.package, starved.clock.typical) == ("flip-chip", scaled(130))
    assert starved.money.chip.value == pytest.approx(fed.money.chip.value + 10)


@pytest.mark.parametrize(("mv", "mhz"), [(45, 100), (150, 65), (250, 40)])
def test_wire_bonds_give_what_the_typical_or_the_slow_corner_allows(priced, mv, mhz):
    assert priced(mv).edge_limit.mhz.value == pytest.approx(mhz)


def test_the_sag_of_another_chip_follows_its_cells_and_its_shape(priced):
    assert priced(150, PRESETS["fhe"]).edge_limit.sag_mv > 2 * priced(150).edge_limit.sag_mv
    assert priced(150, PRESETS["shuttle"]).package == "wire-bonded"


def test_a_layout_on_bumps_keeps_its_measured_clock_and_its_power_gives_the_sag_from_edges(priced):
    """Fed at its edges, this `fast` was solved at 133.3 mV on power and 130.4 on ground."""
    figures = {"ir_drop_mv": 1, "bumps": 2000, "power_w": 5.295, "target_mhz": 65}
    own = priced(1, fast=tiled(FAST, die_um=(17_640, 8486), tile_um=(7750, 1061)).model_copy(update=figures))
    assert (own.package, own.clock.typical) == ("flip-chip", measured(130))
    assert own.edge_limit.sag_mv * 65 / 130 == pytest.approx(133.3 + 130.4, rel=0.02)
