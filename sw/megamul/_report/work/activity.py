"""What the chip did in a workload, boiled down from the model's trace to what a price depends on."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths import datapath_of
from megamul_rtl.isa.counters import Counters
from megamul_rtl.isa.encoding import Command
from megamul_sim.model.backend import Traced

TIMELINE_BINS = 240


class _Stretch(NamedTuple):
    """Cycles over which lanes and port are taken to be evenly busy."""

    cycles: float
    lane_cycles: float
    beats_in: int
    beats_out: int


class Occupancy(BaseModel, frozen=True):
    """The share of the cycles in which each is busy, in equal bins from the first cycle to the last."""

    lanes: list[float]
    port_in: list[float]
    port_out: list[float]


class Activity(BaseModel, frozen=True):
    counters: Counters
    cache_accesses: int
    """Words read and words written."""
    transfers: list[tuple[float, int, int, int]]
    """Each kind of pass that uses the port: its cycles, its bits in and out, and how often it ran."""
    timeline: Occupancy

    @property
    def compute_cycles(self) -> int:
        return self.counters.transform_cycles + self.counters.pointwise_cycles

    def seconds(self, hertz: float, bits_per_second: float) -> float:
        """The time if each direction of the port is that slow. No pass can overtake one that waits."""
        waits = (
            times * max(0.0, max(bits_in, bits_out) / bits_per_second - cycles / hertz)
            for cycles, bits_in, bits_out, times in self.transfers
        )
        return self.counters.cycles / hertz + sum(waits)


def summarise(trace: Sequence[Traced], config: ChipConfig) -> Activity:
    """``trace`` is not empty."""
    kinds = Counter((entry.command, entry.counters) for entry in trace)
    stretches = {kind: _stretches(*kind, config) for kind in kinds}
    transfers: Counter[tuple[float, int, int]] = Counter()
    for kind, times in kinds.items():
        for cycles, _, beats_in, beats_out in stretches[kind]:
            if beats_in or beats_out:
                transfers[cycles, beats_in * config.port_bits, beats_out * config.port_bits] += times
    fields = vars(Counters())
    return Activity(
        counters=Counters(*(sum(getattr(c, name) * n for (_, c), n in kinds.items()) for name in fields)),
        cache_accesses=sum(
            datapath_of(config).effort(command).cache_accesses * times
            for (command, _), times in kinds.items()
        ),
        transfers=[(*kind, times) for kind, times in transfers.items()],
        timeline=_bin([part for entry in trace for part in stretches[entry.command, entry.counters]]),
    )


def _stretches(command: Command, share: Counters, config: ChipConfig) -> list[_Stretch]:
    """Only a command's first pass takes input, and only its last gives output."""
    sweeps = datapath_of(config).effort(command).passes
    operations = sum(sweeps)
    computes = bool(share.transform_cycles or share.pointwise_cycles)
    if len(sweeps) == 1 or not (share.beats_in or share.beats_out):
        passes = [(operations, share.beats_in, share.beats_out)]
    else:
        first, last = sweeps[0], sweeps[-1]
        passes = [(first, share.beats_in, 0), (operations - first - last, 0, 0), (last, 0, share.beats_out)]
    # The port's buffers let a pass end before its last beat, so the parts are scaled to the whole.
    least = [max(counts) for counts in passes]
    busy = min(share.cycles, max(sum(least), share.cycles - share.idle_cycles))
    return [
        _Stretch(share.cycles - busy, 0, 0, 0),
        *(
            _Stretch(round(cycles * busy / sum(least), 2), issued * computes, beats_in, beats_out)
            for cycles, (issued, beats_in, beats_out) in zip(least, passes, strict=True)
            if cycles
        ),
    ]


def _bin(stretches: list[_Stretch]) -> Occupancy:
    ends, *totals = np.cumsum([_Stretch(0, 0, 0, 0), *stretches], axis=0).T
    edges = np.linspace(0, ends[-1], TIMELINE_BINS + 1)
    lanes, port_in, port_out = (
        (np.diff(np.interp(edges, ends, total)) / edges[1]).clip(0, 1).round(3).tolist() for total in totals
    )
    return Occupancy(lanes=lanes, port_in=port_in, port_out=port_out)
