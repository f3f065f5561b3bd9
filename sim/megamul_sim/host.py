"""The host's side of the chip's ports: the protocol that the ``rtl`` and ``gates`` back ends share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import NamedTuple, Protocol

import numpy as np

from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths import datapath_of
from megamul_rtl.isa.counters import Counters
from megamul_rtl.isa.encoding import COMMAND_BEATS
from megamul_rtl.isa.registers import CONTROL_RESUME, STATUS_BUSY, STATUS_HALTED, Error, Register

from .backend import Backend, Data, IllegalCommand, Packets, Progress, SimulatorError, Slots, gathered

_STATUS_LAG = 8
"""Cycles after which STATUS is sure to reflect a beat."""


class Traffic(NamedTuple):
    """The beats that the chip has yet to take, and those that it has sent since the last report."""

    commands_left: int
    data_left: int
    output: Slots
    """A row for each beat: its slots, and then ``tlast``."""


class Bench(Protocol):
    """A simulated chip with a master or slave on each port. The streams move whenever the clock does."""

    longest_poll: int
    """The most cycles that are worth running between two looks at STATUS."""

    def offer(self, commands: Slots, data: Slots) -> None:
        """Queue beats on the two input streams."""

    def clock(self, cycles: int) -> Traffic:
        """Run for so many cycles."""

    def read(self, address: int) -> int:
        """One AXI4-Lite read, which must succeed."""

    def write(self, address: int, value: int) -> None:
        """One AXI4-Lite write, which must succeed."""

    def reset(self) -> None:
        """Hold ``rst`` for one cycle, and forget all beats."""

    def close(self) -> None:
        """End the simulation."""


class HostBackend(Backend):
    """Runs programs on a bench, and learns of the chip only what a real host could."""

    command_beats = COMMAND_BEATS

    def __init__(self, config: ChipConfig, bench: Bench) -> None:
        super().__init__(config)
        self.bench = bench
        self.reset()

    def reset(self) -> None:
        """Reset the chip. Its counters start again; ``counters`` goes on from where it was."""
        with self._closing_on_failure():
            self.bench.reset()
            # The intake is not ready in the first cycle, which would lengthen the first run by one.
            self.bench.clock(1)
        self._registers = {field.name: 0 for field in fields(Counters)}

    def reset_during(self, commands: Slots, data: Slots, cycle: int) -> None:
        """Start a run, and reset the chip ``cycle`` cycles into it."""
        self._check_whole(commands, data)
        with self._closing_on_failure():
            self.bench.offer(commands, data)
            self.bench.clock(cycle)
        self.reset()

    def run(self, commands: Slots, data: Data, progress: Progress | None = None) -> Packets:
        data = gathered(data)
        self._check_whole(commands, data)
        with self._closing_on_failure():
            self.bench.offer(commands, data)
            status, output = self._finish(commands, data, progress)
            accepted = self._update_counters().commands
            if not status & STATUS_HALTED:
                self._check_data(commands, data)
                return _packets(output)
            error = Error(self.bench.read(Register.ERROR))
            self.bench.write(Register.CONTROL, CONTROL_RESUME)
            self.bench.clock(_STATUS_LAG)
        raise IllegalCommand(error, accepted)

    def close(self) -> None:
        self.bench.close()

    def _finish(self, commands: Slots, data: Slots, progress: Progress | None) -> tuple[int, Slots]:
        """Clock the chip until it is idle or halted. Returns its status and its output."""
        output: list[Slots] = []
        reported = self._registers["cycles"]
        before, elapsed, quiet = None, 0, 0
        while True:
            cycles = min(max(elapsed // 8, 16), self.bench.longest_poll)
            traffic = self.bench.clock(cycles)
            output.append(traffic.output)
            if traffic.commands_left == 0:
                output.append(self.bench.clock(_STATUS_LAG).output)
            status = self.bench.read(Register.STATUS)
            if progress:
                counted = self.bench.read(Register.CYCLES)
                progress((counted - reported) % 2**32)
                reported = counted
            # A halted chip swallows the rest of the data. An idle one will never take it.
            untaken = traffic.commands_left or (traffic.data_left and status & STATUS_HALTED)
            if not untaken and not status & STATUS_BUSY:
                return status, np.concatenate([*output, self.bench.clock(0).output])

            now = traffic.commands_left, traffic.data_left, sum(map(len, output[-2:]))
            quiet = quiet + cycles if now == before and now[2] == 0 else 0
            before, elapsed = now, elapsed + cycles
            if quiet > datapath_of(self.config).longest_silence:
                self._check_data(commands, data)
                raise SimulatorError(f"the chip hung: it is busy, but no beat has moved for {quiet:,} cycles")

    def _update_counters(self) -> Counters:
        """Read the counters, and return what they have gained."""
        before = self._registers
        self._registers = {name: self.bench.read(Register[name.upper()]) for name in before}
        gained = Counters(**{name: (self._registers[name] - before[name]) % 2**32 for name in before})
        self.counters += gained
        return gained

    def _check_whole(self, commands: Slots, data: Slots) -> None:
        if len(commands) % self.command_beats or len(data) % self.config.beat_slots:
            raise SimulatorError("the streams must hold whole commands and whole beats")

    def _check_data(self, commands: Slots, data: Slots) -> None:
        """The input FIFO takes spare beats without a sign, so the host counts them itself."""
        needed = sum(map(self._input_beats, commands.reshape(-1, self.command_beats)))
        given = len(data) // self.config.beat_slots
        if given != needed:
            fault = "starved" if given < needed else "left data untaken"
            raise SimulatorError(f"the chip {fault}: its commands take {needed:,} beats, not {given:,}")

    def _input_beats(self, command: Slots) -> int:
        """The data beats of a legal command."""
        commands = datapath_of(self.config).commands
        decoded = commands.decode(int.from_bytes(command.astype("<u4").tobytes(), "little"))
        return commands.taken(decoded, self.config).beats(self.config)

    @contextmanager
    def _closing_on_failure(self) -> Iterator[None]:
        """A run that is cut short, even by Ctrl-C, leaves beats that would spoil the next one."""
        try:
            self.usable = False
            yield
            self.usable = True
        except BaseException:
            self.close()
            raise


def _packets(output: Slots) -> Packets:
    if len(output) and not output[-1, -1]:
        raise SimulatorError("the chip fell idle in the middle of an output packet")
    beats = output[:, :-1]
    return Packets(beats.flatten(), ((np.flatnonzero(output[:, -1]) + 1) * beats.shape[1]).tolist())
