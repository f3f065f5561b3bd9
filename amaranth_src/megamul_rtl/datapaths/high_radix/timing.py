"""When each command starts and ends, and from that the chip's counters. Exact for a host that never stalls.

Cycle 0 is that of a run's first beat. An engine works alone, so a command's length depends only on itself.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.high_radix.engines import Engine
from megamul_rtl.datapaths.high_radix.latency import CARRY, WALK, PassKind, PassTiming
from megamul_rtl.isa.counters import Counters
from megamul_rtl.isa.encoding import COMMAND_BEATS, Command
from megamul_rtl.isa.lines import commands as c
from megamul_rtl.isa.lines.command_set import LINE_COMMANDS, spans_of
from megamul_rtl.isa.lines.geometry import geometry_of
from megamul_rtl.isa.lines.legality import Span
from megamul_rtl.isa.rules import HOLD_DEPTH
from megamul_rtl.isa.traffic import WORD_BYTES, Transfer

_JUDGED = COMMAND_BEATS + HOLD_DEPTH + 1
"""From a command's first beat to its verdict."""
_RELEASED = 2
"""From a command's last cycle to the start of one that waits for it."""


class Job(NamedTuple):
    """What does not depend on when a command starts."""

    engine: Engine
    spans: list[Span]
    cycles: int
    """From its start to its last cycle. A pass that starts in an odd cycle takes one more."""
    counts: Counters

    def waits_for(self, earlier: "Job") -> bool:
        return self.engine == earlier.engine or any(map(Span.clashes_with, self.spans, earlier.spans))


@lru_cache(maxsize=1 << 14)
def job_of(command: Command, config: ChipConfig) -> Job:
    taken, sent = LINE_COMMANDS.taken(command, config), LINE_COMMANDS.sent(command, config)
    geometry, reading = geometry_of(config), 0
    if isinstance(command, c.TransformColumns):
        reading = geometry.rows(command.triple) << command.depth - 1
        cycles = reading + _pass_overhead(PassKind(True, command.inverse, False, command.depth), config)
    elif isinstance(command, c.TransformLines):
        reading = geometry.rows(command.triple) // 2 * command.lines
        cycles = reading + _pass_overhead(PassKind(False, command.inverse, command.triple, 0), config)
    else:
        cycles = _transfer_cycles(taken if taken.values else sent, config, inward=bool(taken.values))
    counts = Counters(
        commands=1, transform_cycles=reading, beats_in=taken.beats(config), beats_out=sent.beats(config)
    )
    return Job(Engine.of(command), spans_of(command, geometry), cycles, counts)


@lru_cache(maxsize=256)
def _pass_overhead(kind: PassKind, config: ChipConfig) -> int:
    return 2 + PassTiming(config).starts(kind).write + WALK


@lru_cache(maxsize=1024)
def _transfer_cycles(transfer: Transfer, config: ChipConfig, *, inward: bool) -> int:
    """The rings never leave the port idle, so a transfer is as long as the worst piece makes it."""
    rows = 1 if transfer.value_bytes == WORD_BYTES else 2
    pieces = np.arange(transfer.values // (rows * config.lanes))
    piece_bits = 8 * transfer.value_bytes * rows * config.lanes
    soonest = pieces + pieces * rows // 4  # the cursor rests after four rows
    if inward:
        arrived = 1 - (-(pieces + 1) * piece_bits // config.port_bits)
        return int(np.max(arrived + soonest[-1] - soonest)) + 1
    to_port = 1 + PassTiming(config).results_at_hub + CARRY * (rows == 2) + 3
    beats_left = transfer.beats(config) - pieces * piece_bits // config.port_bits
    return int(np.max(soonest + beats_left)) - 1 + to_port


class Overlap:
    """One run, from an idle chip. ``add`` each command in turn, and then ``finish``."""

    def __init__(self, config: ChipConfig) -> None:
        self._config = config
        self._running: dict[Engine, tuple[Job, int]] = {}
        """Each engine's latest command, and its last cycle."""
        self._now = self._idle = self._only_moving = 0
        self._settling = PassTiming(config).settling
        self._counts = Counters()

    def start_of(self, job: Job) -> int:
        """When it would start, if it came next."""
        start = self._now + _JUDGED + 1
        for earlier, last in self._running.values():
            if last + _RELEASED > start and job.waits_for(earlier):
                start = last + _RELEASED
        return start

    def add(self, command: Command) -> None:
        job = job_of(command, self._config)
        self.start(job)
        self._counts += job.counts

    def start(self, job: Job) -> None:
        start = self.start_of(job)
        self._run_to(start + 1)
        last = start + job.cycles + (start % 2 if job.engine == Engine.PASSES else 0)
        self._running[job.engine] = job, last
        settling = 0 if job.engine == Engine.OUTLET else self._settling
        self._idle = max(self._idle, last + settling + 1)

    def finish(self, *, halted: bool = False) -> None:
        self._run_to(max(self._idle, self._now + _JUDGED * halted))

    @property
    def counters(self) -> Counters:
        return self._counts + Counters(cycles=self._now, port_cycles=self._only_moving)

    def _run_to(self, cycle: int) -> None:
        """No command starts before it."""
        stops = {engine: last + 1 for engine, (_, last) in self._running.items()}
        passing = stops.pop(Engine.PASSES, 0)
        self._only_moving += max(0, min(cycle, max(stops.values(), default=0)) - max(self._now, passing))
        self._now = cycle
