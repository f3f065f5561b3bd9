"""The cycle in which each operation issues, and from that the chip's counters.

An operation issues once it has been decoded, its fence has passed, its input has arrived and the outlet is
free. Each of those is an earlier event plus a latency, so one sweep over the operations gives the RTL's
counts exactly, for a host that never stalls a stream. Cycle 0 is that of a run's first beat.
"""

from collections import Counter, deque
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from megamul_rtl.compiled import kernel
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.radix2.latency import Latency
from megamul_rtl.datapaths.radix2.sweeps import Sweep, Work, sweeps_of, work_of
from megamul_rtl.isa.counters import Counters
from megamul_rtl.isa.encoding import COMMAND_BEATS, Command
from megamul_rtl.isa.rows.command_set import ROW_COMMANDS
from megamul_rtl.isa.rows.commands import Place, SetModulus
from megamul_rtl.isa.rules import HOLD_DEPTH

Cycles = NDArray[np.int64]

_JUDGED = COMMAND_BEATS + HOLD_DEPTH + 1
"""From a command's first beat to its verdict."""
_PLANNED = 2
"""From the verdict to the sequencer's first operation."""
_QUEUED = 2
"""Through an empty queue; and through the intake, from a beat to the issue that takes it."""
_NO_INPUT = np.zeros(1, np.int64)


class _Delays:
    """``Latency``'s formulas, evaluated once."""

    def __init__(self, config: ChipConfig) -> None:
        latency = Latency(config)
        self.fence = latency.fence
        self.queue_depth = latency.queue_depth
        self.to_issue = latency.twiddle + _QUEUED
        self.to_next_command = latency.exponent
        self.last_write = latency.last_write
        self.intake_beats = latency.intake_beats
        self.to_refill = latency.intake_read + 2
        self.carry = latency.carry + 1
        self.to_port = latency.results_at_hub + 1 + _QUEUED
        self.pair_chunks = {
            sink: latency.pair_chunks(digits=sink == Place.DIGITS) for sink in (Place.WORDS, Place.DIGITS)
        }


_delays = lru_cache(maxsize=None)(_Delays)
_sweeps = lru_cache(maxsize=256)(sweeps_of)


class Timeline:
    """One run, from an idle chip. ``add`` each command in turn, and then ``finish``."""

    def __init__(self, config: ChipConfig) -> None:
        self._config = config
        self._delays = delays = _delays(config)
        self.cycles = 0
        self._work: Counter[Work] = Counter()
        self._decoder_free = self._outlet_free = self._idle = 0
        self._issued = deque([-delays.fence] * (delays.queue_depth + 1), maxlen=delays.queue_depth + 1)
        self._arrivals = np.arange(delays.intake_beats, dtype=np.int64)
        self._commands = self._taken = self._beats_out = 0

    def add(self, command: Command) -> None:
        """Run up to the command's last issue."""
        delays, beat_slots = self._delays, self._config.beat_slots
        first_made = self._decoder_free + _JUDGED + _PLANNED
        operations = 0
        for sweep in _sweeps(command, self._config):
            due = self._issued[-1] + (delays.fence if sweep.fence else 1)
            self._issue(sweep, max(due, first_made + delays.to_issue))
            operations += sweep.operations
        if self._taken % beat_slots:  # the last operation drops the rest of the beat
            _refill(self._arrivals, self._taken // beat_slots, self._issued[-1] + delays.to_refill)
            self._taken += -self._taken % beat_slots
        # The sequencer is at most a queue ahead of the issuer, and the decoder waits for the sequencer.
        self._decoder_free = max(first_made + operations - 1, self._issued[0] + 1) + delays.to_next_command
        self._idle = max(self._idle, self._issued[-1] + delays.last_write + 1)
        if isinstance(command, SetModulus):  # the next command's twiddles need the new tables
            self._idle = max(self._idle, self._issued[-1] + delays.last_write + 2)
            self._decoder_free = self._issued[-1] + delays.last_write + 2

        self._commands += 1
        self._beats_out += ROW_COMMANDS.sent(command, self._config).beats(self._config)
        self._work[work_of(command)] += operations
        self.cycles = self._issued[-1] + 1

    def finish(self, *, halted: bool = False) -> None:
        """Run until the chip is idle. It is ``halted`` if an illegal command came next."""
        self.cycles = max(self._idle, self._decoder_free + _JUDGED if halted else 0)

    @property
    def counters(self) -> Counters:
        return Counters(
            commands=self._commands,
            cycles=self.cycles,
            transform_cycles=self._work["transform"],
            pointwise_cycles=self._work["pointwise"],
            port_cycles=self._work["port"],
            beats_in=self._taken // self._config.beat_slots,
            beats_out=self._beats_out,
        )

    def _issue(self, sweep: Sweep, due: int) -> None:
        delays, config = self._delays, self._config
        if sweep.takes is None and sweep.sink == Place.CACHE:
            self._issued.extend(range(due, due + sweep.operations)[-len(self._issued) :])
            return

        gives, digits = sweep.sink != Place.CACHE, sweep.sink == Place.DIGITS
        chunks = delays.pair_chunks.get(sweep.sink, 0)
        spacing = chunks
        if sweep.by_word:
            spacing = 2 if config.beat_slots == 1 and not digits else 1
        issues = np.empty(sweep.operations, np.int64)
        self._taken = _issue_on_port(
            issues,
            due,
            _NO_INPUT if sweep.takes is None else sweep.takes,
            self._arrivals,
            self._taken,
            config.beat_slots,
            delays.to_refill,
            sweep.gives_every if gives else 0,
            self._outlet_free,
            spacing,
        )
        self._issued.extend(issues[-len(self._issued) :].tolist())
        last = self._issued[-1]
        self._work["port"] += last + 1 - due - sweep.operations  # the cycles spent waiting
        if gives:
            # The carry unit must empty between packets, whether it was used or not.
            self._outlet_free = last + chunks + delays.carry
            self._idle = max(self._idle, last + delays.to_port + chunks + digits * delays.carry + 1)


@kernel
def _issue_on_port(
    issues: Cycles,
    due: int,
    takes: Cycles,
    arrivals: Cycles,
    taken: int,
    beat_slots: int,
    to_refill: int,
    gives_every: int,
    outlet_free: int,
    spacing: int,
) -> int:
    """Fill in ``issues``. ``taken`` counts the run's input slots; returns its new value.

    ``arrivals`` is the intake's ring: the cycle in which each of the next beats is accepted.
    """
    wrap = arrivals.size - 1
    beat, used = divmod(taken, beat_slots)
    take, until_give = 0, gives_every
    for operation in range(issues.size):
        slots = takes[take]
        take = take + 1 if take + 1 < takes.size else 0
        used += slots
        if slots:
            due = max(due, arrivals[beat + (used - 1) // beat_slots & wrap] + _QUEUED)
        until_give -= 1
        if until_give == 0:
            due = max(due, outlet_free)
            outlet_free, until_give = due + spacing, gives_every
        issues[operation] = due
        while used >= beat_slots:
            _refill(arrivals, beat, due + to_refill)
            beat, used = beat + 1, used - beat_slots
        due += 1
    return beat * beat_slots + used


@kernel
def _refill(arrivals: Cycles, beat: int, room: int) -> None:
    """A beat has left the ring. The one that takes its place comes when there is room, and in its turn."""
    wrap = arrivals.size - 1
    arrivals[beat & wrap] = max(arrivals[beat - 1 & wrap] + 1, room)
