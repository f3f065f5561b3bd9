"""Whether a core can be fed from its edges, as a wire-bonded package feeds it."""

from typing import NamedTuple

from megamul._report.basis.assumptions import Assumptions
from megamul._report.basis.evidence import Clock, Evidence
from megamul._report.figure import Figure, scaled
from megamul._report.model.area import Area
from megamul_flow.result import Result
from megamul_rtl.config import ChipConfig

_SUPPLY_MV = 1800
_SLOW_CORNER_SAG_MV = _SUPPLY_MV - 1600

# From both edges to the logic amid a square core, on one net. Solved for `fast` without its bumps.
_EDGE_OHMS = 0.0218


class EdgeLimit(NamedTuple):
    """A core that needs bumps. Fed at its edges, it would sag so at its typical clock, and hold ``mhz``."""

    sag_mv: float
    mhz: Figure
    has_bumps: bool
    """In its layout."""


def edge_limit(
    config: ChipConfig, area: Area, clock: Clock, evidence: Evidence, assumptions: Assumptions
) -> EdgeLimit | None:
    """From the drop on the nearest routed chip, when that is fed down its left and right edges.

    The drop grows with the power, so with the clock and the cells, and with the core's width over its height.
    """
    name = evidence.nearest_chip(config)
    if not name or not evidence.routed[name].ir_drop_mv:
        return None
    chip = evidence.routed[name]
    mv_per_mhz = 2 * _edge_drop_mv(chip) / chip.target_mhz  # on power, and again on ground
    if chip is not evidence.layout_of(config):
        its_um2 = sum(chip.synthesised_um2.values())
        its_um2 += int(chip.config["lanes"]) * sum(chip.tile.synthesised_um2.values()) if chip.tile else 0
        mv_per_mhz *= sum(cells.area_um2 for cells in area.cells.values()) / its_um2
        mv_per_mhz *= area.core.width / area.core.height * chip.die_um[1] / chip.die_um[0]

    sag_mv, allowed_mv = mv_per_mhz * clock.typical.value, assumptions["supply_sag_mv"].value
    has_bumps = bool((own := evidence.layout_of(config)) and own.bumps)
    if sag_mv <= allowed_mv and not has_bumps:
        return None
    as_slow_corner = min(clock.slow, scaled(_SLOW_CORNER_SAG_MV / mv_per_mhz), key=lambda mhz: mhz.value)
    within_sag = scaled(min(allowed_mv / mv_per_mhz, clock.typical.value))
    return EdgeLimit(sag_mv, max(as_slow_corner, within_sag, key=lambda mhz: mhz.value), has_bumps)


def _edge_drop_mv(chip: Result) -> float:
    if not (chip.bumps and chip.power_w):
        return chip.ir_drop_mv
    width, height = chip.die_um
    milliamperes = 1e6 * chip.power_w / _SUPPLY_MV
    return milliamperes * _EDGE_OHMS * width / height
