"""What a chip costs to make and to run, in US dollars."""

import math
from dataclasses import dataclass

from megamul._report.basis.assumptions import Assumptions, Slot
from megamul._report.figure import Basis, Figure, assumed, total
from megamul._report.model.area import Area
from megamul._report.model.floorplan import Size
from megamul_sram.area import outline

_YEAR_SECONDS = 365.25 * 24 * 3600
_KWH_JOULES = 3.6e6
_LEAST_YIELD = 1e-12  # keeps the cost of a hopeless die finite


@dataclass(frozen=True)
class Money:
    dies_per_wafer: Figure
    good_share: Figure
    good_die: Figure
    package: Figure
    """With the test."""
    masks_per_chip: Figure
    chip: Figure
    """A good die, its package and test, and its share of the masks."""
    chip_per_million: Figure
    electricity_per_million: Figure

    @property
    def per_million(self) -> Figure:
        return total([self.chip_per_million, self.electricity_per_million])


def add_up_money(
    die: Size, seconds: Figure, joules: Figure, assumptions: Assumptions, *, bumps: bool
) -> Money | None:
    """For an operation that takes that time and energy. None if no such die fits the wafer."""
    scribe = assumptions["scribe_um"].value / 1e3
    dies = dies_per_wafer((die.width + scribe) * (die.height + scribe), assumptions["wafer_mm"].value)
    if dies < 1:
        return None
    defects, alpha = assumptions["defects_per_cm2"], assumptions["defect_clustering"]
    good_share = Figure(
        die_yield(die.area, defects.value, alpha.value),
        die_yield(die.area, defects.high, alpha.high),
        die_yield(die.area, defects.low, alpha.low),
        Basis.ASSUMED,
    )
    good_die = assumptions["wafer_usd"] / good_share / dies
    masks = assumptions["mask_set_usd"] / assumptions["volume"]
    package = total([assumptions["package_and_test_usd"], *[assumptions["flip_chip_usd"]] * bumps])
    chip = total([good_die, package, masks])
    working_life = assumptions["service_years"] * assumptions["busy_share"] * _YEAR_SECONDS
    return Money(
        dies_per_wafer=assumed(dies),
        good_share=good_share,
        good_die=good_die,
        package=package,
        masks_per_chip=masks,
        chip=chip,
        chip_per_million=chip * seconds * 1e6 / working_life,
        electricity_per_million=assumptions["electricity_usd_per_kwh"] * joules * 1e6 / _KWH_JOULES,
    )


def dies_per_wafer(area_mm2: float, diameter_mm: float) -> int:
    """The wafer's area, less the dies that its edge cuts."""
    return max(0, int(math.pi * diameter_mm * (diameter_mm / 4 / area_mm2 - 1 / math.sqrt(2 * area_mm2))))


def die_yield(area_mm2: float, defects_per_cm2: float, alpha: float) -> float:
    """Negative binomial. The macros have no spare rows, so any defect kills."""
    return max(_LEAST_YIELD, float((1 + area_mm2 / 100 * defects_per_cm2 / alpha) ** -alpha))


def fits_slot(area: Area, slot: Slot) -> bool:
    """A routed core as it is. Any other by area, since it can take another shape, but a macro cannot."""
    if area.core_mm2.basis == Basis.MEASURED:
        return _within(area.core, Size(slot.width_um / 1e3, slot.height_um / 1e3))
    macro = outline(area.plan.macro)
    has_room = area.core_mm2.value * 1e6 <= slot.width_um * slot.height_um
    return has_room and _within(Size(macro.width_um, macro.height_um), Size(slot.width_um, slot.height_um))


def fits_reticle(die: Size, assumptions: Assumptions) -> bool:
    return _within(die, Size(assumptions["reticle_width_mm"].value, assumptions["reticle_height_mm"].value))


def _within(inner: Size, outer: Size) -> bool:
    return min(inner) <= min(outer) and max(inner) <= max(outer)
