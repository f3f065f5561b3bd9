"""The timing that macros are signed off against: ngspice runs of their own layouts, which ship as files."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from .macro import Macro

RECORDED = Path(__file__).with_name("characterised")

CHARACTERISED_ROWS = 192
"""Of the largest macro there. More rows mean longer bit lines, and reads that are slower than its own."""


@dataclass(frozen=True, kw_only=True)
class Timing:
    """One corner. Times are in ns.

    Attributes:
        access: From the falling clock edge to read data.
        retain: From the next rising edge to the loss of that data.
        hold: How long an input must stay after the rising edge. It may arrive as late as that edge.
        high, low, period: The shortest phases and period of the clock.
        transition: Of the read data, from 20% to 80%.
    """

    volts: float
    celsius: int
    access: float
    retain: float
    hold: float
    high: float
    low: float
    period: float
    transition: float


@dataclass(frozen=True)
class Characterisation:
    """The timing of ``macro`` at each corner. ``layout`` is a digest of the GDS that was simulated."""

    macro: Macro
    layout: str
    corners: dict[str, Timing]

    def text(self) -> str:
        return json.dumps(asdict(self), indent=2) + "\n"


def recorded() -> list[Characterisation]:
    """From the smallest macro to the largest."""
    files = (json.loads(path.read_text()) for path in RECORDED.glob("*.json"))
    found = [
        Characterisation(
            Macro(**file["macro"]),
            file["layout"],
            {corner: Timing(**figures) for corner, figures in file["corners"].items()},
        )
        for file in files
    ]
    return sorted(found, key=lambda each: (each.macro.rows * each.macro.columns, each.macro.name))


def timing_for(macro: Macro) -> Characterisation:
    """Its own, if it was simulated. Else the smallest that has as many rows and columns, or the largest.

    A smaller macro loses its data sooner, so borrowed figures keep it no longer than any that was simulated.
    """
    known = recorded()
    if own := [each for each in known if each.macro == macro]:
        return own[0]
    larger = (each for each in known if each.macro.rows >= macro.rows and each.macro.columns >= macro.columns)
    lender = next(larger, known[-1])
    corners = {
        corner: replace(timing, retain=min(each.corners[corner].retain for each in known))
        for corner, timing in lender.corners.items()
    }
    return replace(lender, corners=corners)
