"""Which delay cells mend hold, and where they go so as not to break setup. Times are in ns."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

# The least that each cell adds: its faster edge into one gate, derated. The quickest is first.
_DELAYS = {
    "sky130_fd_sc_hd__buf_1": {"ff": 0.04, "tt": 0.06, "ss": 0.12},
    "sky130_fd_sc_hd__dlygate4sd1_1": {"ff": 0.1, "tt": 0.16, "ss": 0.32},
    "sky130_fd_sc_hd__dlygate4sd3_1": {"ff": 0.31, "tt": 0.47, "ss": 0.92},
}
_MOST_OVER_LEAST, _SLOW_EDGE = 1.35, 0.35  # what a chain may cost in setup, after a long wire


class EarlyPath(NamedTuple):
    """``stops`` are the pins where a delay could go, from its end backwards."""

    process: str
    lacking: float
    stops: list[str]


def chains(paths: Iterable[EarlyPath], room: Mapping[str, float]) -> dict[str, list[str]]:
    """The cells before each pin. ``room`` is the setup slack through each stop.

    A delay goes at the path's end, unless a slow path shares that. It then goes before the two meet.
    """
    by_end = defaultdict(list)
    for path in paths:
        by_end[path.stops[0]].append(path)
    by_pin = defaultdict(list)
    for sharing in by_end.values():
        cost = _SLOW_EDGE + _MOST_OVER_LEAST * sum(_DELAYS[cell]["tt"] for cell in _chain(sharing))
        for path in sharing:
            by_pin[max(path.stops, key=lambda pin: min(round(room[pin], 1), cost))].append(path)
    return {pin: _chain(through) for pin, through in by_pin.items()}


def _chain(paths: list[EarlyPath]) -> list[str]:
    """Up to two of the quickest cell that will do, since delay costs setup; or more of the slowest."""
    for cell, delays in _DELAYS.items():
        count = max(math.ceil(path.lacking / delays[path.process]) for path in paths)
        if count <= 2:
            return [cell] * count
    return [cell] * count
