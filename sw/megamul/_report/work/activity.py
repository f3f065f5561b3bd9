"""What the chip did in a workload, boiled down from the model's trace to what a price depends on."""

import functools
import itertools
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths import datapath_of
from megamul_rtl.datapaths.descriptor import Effort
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
    """Each kind of stretch that uses the port: its cycles, its bits in and out, and how often it ran."""
    timeline: Occupancy

    @property
    def compute_cycles(self) -> int:
        return self.counters.transform_cycles + self.counters.pointwise_cycles

    def seconds(self, hertz: float, bits_per_second: float) -> float:
        """The time if each direction of the port is that slow. No stretch can overtake one that waits."""
        waits = (
            times * max(0.0, max(bits_in, bits_out) / bits_per_second - cycles / hertz)
            for cycles, bits_in, bits_out, times in self.transfers
        )
        return self.counters.cycles / hertz + sum(waits)


_Run = tuple[tuple[Command, Counters], ...]
"""The commands that take a chip from idle to idle, each with its share of the counters."""


def summarise(trace: Sequence[Traced], config: ChipConfig) -> Activity:
    """``trace`` is not empty, and holds whole runs."""
    effort = functools.cache(datapath_of(config).effort)
    in_turn = functools.cache(lambda command, share: _in_turn(effort(command), share))

    @functools.cache
    def stretches_of(run: _Run) -> list[_Stretch]:
        lengths = [effort(command).overlapping_cycles for command, _ in run]
        if any(lengths):
            return _side_by_side([length or 0 for length in lengths], [share for _, share in run])
        return [stretch for step in run for stretch in in_turn(*step)]

    steps = [(entry.command, entry.counters) for entry in trace]
    ends = [0, *(number + 1 for number, entry in enumerate(trace) if entry.ends_run)]
    runs = (tuple(steps[start:end]) for start, end in itertools.pairwise(dict.fromkeys([*ends, len(trace)])))
    stretches = [stretch for run in runs for stretch in stretches_of(run)]
    transfers = Counter(
        (cycles, beats_in * config.port_bits, beats_out * config.port_bits)
        for cycles, _, beats_in, beats_out in stretches
        if beats_in or beats_out
    )
    kinds, fields = Counter(steps), vars(Counters())
    return Activity(
        counters=Counters(*(sum(getattr(c, name) * n for (_, c), n in kinds.items()) for name in fields)),
        cache_accesses=sum(effort(command).cache_accesses * times for (command, _), times in kinds.items()),
        transfers=[(*kind, times) for kind, times in transfers.items()],
        timeline=_bin(stretches),
    )


def _side_by_side(lengths: Sequence[int], shares: Sequence[Counters]) -> list[_Stretch]:
    """A stretch from each command's start to the next's, with its part of all that are running then.

    A command starts as its share ends, but the last one's share lasts until it has ended too.
    """
    ends = np.cumsum([share.cycles for share in shares])
    starts = np.append(ends[:-1] - 1, max(ends[-1] - lengths[-1], ends[-1] - shares[-1].cycles))
    edges = np.unique([0, *starts, ends[-1]])
    work = np.zeros((len(edges) - 1, 3))
    for start, length, share in zip(starts, lengths, shares, strict=True):
        end = min(start + length, ends[-1])
        first, last = np.searchsorted(edges, [start, end])
        done = np.interp(edges[first : last + 1], [start, end], [0, 1])
        totals = share.transform_cycles + share.pointwise_cycles, share.beats_in, share.beats_out
        work[first:last] += np.diff(np.outer(done, totals).round(), axis=0)
    return list(map(_Stretch, np.diff(edges).tolist(), *work.astype(int).T.tolist()))


def _in_turn(effort: Effort, share: Counters) -> list[_Stretch]:
    """Only a command's first pass takes input, and only its last gives output."""
    sweeps = effort.passes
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
