"""A macro's timing from ngspice: the read port, with its wires' capacitance, at each corner."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from megamul_pdk import cache

from ..timing import Characterisation, Timing
from ..views import Views
from .bench import Condition, ReadBench

CONDITIONS = {
    "tt": Condition("tt", 1.80, 25, pace=1),
    "ss": Condition("ss", 1.60, 100, pace=1.8),
    "ff": Condition("ff", 1.95, -40, pace=0.65),
    "ss_cold": Condition("ss", 1.60, -40, pace=1.8),  # where a sense amplifier is likeliest to fail
}

_SLOW_PERIODS_NS = (20, 40)  # of the first run, at the typical pace. Only a large macro needs the second.

_HOLD_MARGIN_NS = 0.1
# The high and low phases that are tried in turn, in access times. The high one only precharges and decodes.
_PHASES = ((0.36, 1.0), (0.36, 1.15), (0.5, 1.15), (1.0, 1.0), (1.2, 1.2), (1.5, 1.5), (2.0, 2.0))


class ReadError(RuntimeError):
    """The macro gave a wrong word."""


def characterise(views: Views, *, threads: int = 1, note: Callable[[str], None] = print) -> Characterisation:
    """Each run is kept in the cache, so an interrupted call goes on where it stopped."""

    def at(corner: str) -> Timing:
        note(f"Simulating {views.macro.name} at {corner}")
        return timing_at(ReadBench(views), CONDITIONS[corner])

    with ThreadPoolExecutor(threads) as pool:
        corners = dict(zip(CONDITIONS, pool.map(at, CONDITIONS), strict=True))
    return Characterisation(views.macro, cache.digest(views.gds), corners)


def timing_at(bench: ReadBench, condition: Condition) -> Timing:
    """One run measures at a slow clock. Then the clock and the hold time that are to be stated are tried."""
    for period in (condition.pace * ns for ns in _SLOW_PERIODS_NS):
        slow = bench.run(condition, period, hold=period / 4)
        if slow.correct:
            break
    hold = _up(slow.clock_delay + _HOLD_MARGIN_NS)
    for shares in _PHASES if slow.correct else ():
        high, low = (_up(share * slow.access) for share in shares)
        quick = bench.run(condition, high + low, hold, high)
        if quick.correct:
            return Timing(
                volts=condition.volts,
                celsius=condition.celsius,
                access=_up(max(slow.access, quick.access)),
                retain=math.floor(100 * min(slow.retain, quick.retain)) / 100,
                transition=_up(max(slow.transition, quick.transition)),
                hold=hold,
                high=high,
                low=low,
                period=round(high + low, 2),
            )
    where = f"{condition.process}, {condition.volts} V and {condition.celsius} °C"
    raise ReadError(f"{bench.views.macro.name} reads wrong words in ngspice at {where}")


def _up(ns: float) -> float:
    return math.ceil(100 * ns) / 100
