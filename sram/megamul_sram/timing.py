"""The timing that macros are signed off against, in place of OpenRAM's own estimate.

The figures are the worst cases in a third party's SPICE runs of a 512 × 32 macro, without wire parasitics
(Jordanplus/arvinsa-rtl-gds, decision 0010). docs/reference/sram.md lists what they leave unknown.
"""

from dataclasses import dataclass, replace

CHARACTERISED_ROWS = 128
"""Rows of that macro. More rows mean longer bit lines, and reads that are slower than these figures."""

PARASITICS_FACTOR = 1.65
"""The most that extracted bit cells stretched a read in the same runs."""


@dataclass(frozen=True, kw_only=True)
class Timing:
    """One corner. Times are in ns.

    Attributes:
        access: From the falling clock edge to settled read data.
        retain: From the next rising edge to the loss of that data.
        hold: How long an input must stay after the rising edge. Setup was negative, and is taken as zero.
        high, low, period: The shortest phases and period of the clock.
    """

    volts: float
    celsius: int
    access: float
    retain: float
    hold: float
    high: float
    low: float
    period: float

    def with_parasitics(self) -> "Timing":
        """The pessimistic case. Data is lost no later, since that would only ease a hold check."""
        slower = ("access", "high", "low", "period")
        return replace(self, **{name: round(getattr(self, name) * PARASITICS_FACTOR, 2) for name in slower})


CORNERS = {
    "tt": Timing(
        volts=1.80, celsius=25, access=3.05, retain=1.18, hold=0.24, high=0.80, low=2.80, period=5.62
    ),
    "ss": Timing(
        volts=1.60, celsius=100, access=5.70, retain=2.70, hold=0.43, high=1.83, low=4.67, period=9.37
    ),
    "ff": Timing(
        volts=1.95, celsius=-40, access=1.87, retain=0.70, hold=0.16, high=0.47, low=1.74, period=3.50
    ),
}
