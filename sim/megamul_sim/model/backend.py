"""Decodes a program, runs it on the machine, and counts its cycles."""

from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths import datapath_of
from megamul_rtl.isa.command_set import CommandSet
from megamul_rtl.isa.counters import Counters
from megamul_rtl.isa.encoding import COMMAND_BEATS, Command
from megamul_rtl.isa.lines.command_set import LINE_COMMANDS
from megamul_rtl.isa.registers import Error
from megamul_rtl.isa.rows.command_set import ROW_COMMANDS
from megamul_sim.backend import (
    Backend,
    Data,
    IllegalCommand,
    Packets,
    Progress,
    SimulatorError,
    Slots,
    gathered,
)
from megamul_sim.model.line_machine import LineMachine
from megamul_sim.model.machine import Machine
from megamul_sim.model.port import Port

_COMMAND_BYTES = 4 * COMMAND_BEATS
_MACHINES: dict[CommandSet, type[Machine | LineMachine]] = {ROW_COMMANDS: Machine, LINE_COMMANDS: LineMachine}


class Traced(NamedTuple):
    """A command's share of the counters: up to its last issue, or for a run's last command until idle."""

    command: Command
    start: int
    """The back end's ``counters.cycles`` when its share begins."""
    counters: Counters
    ends_run: bool


@lru_cache(maxsize=1 << 14)
def _decode(bits: int, config: ChipConfig, state: Hashable) -> Command | Error:
    commands = datapath_of(config).commands
    return commands.first_error(bits, config, state) or commands.decode(bits)


class _Schedule(NamedTuple):
    """All that a program does whatever its data."""

    steps: list[tuple[Command, Counters]]
    """Its legal commands, each with its share of the counters."""
    total: Counters
    error: Error
    """What halts it after those."""


@lru_cache(maxsize=256)
def _schedule(program: bytes, config: ChipConfig, state: Hashable) -> _Schedule:
    """A circuit runs the same few programs again and again."""
    datapath = datapath_of(config)
    timeline, before = datapath.cycle_count(), Counters()
    steps: list[tuple[Command, Counters]] = []
    for start in range(0, len(program), _COMMAND_BYTES):
        bits = int.from_bytes(program[start : start + _COMMAND_BYTES], "little")
        command = _decode(bits, config, state)
        if isinstance(command, Error):
            timeline.finish(halted=True)
            return _Schedule(steps, timeline.counters, command)
        state = datapath.commands.state_after(command, state)
        timeline.add(command)
        if start + _COMMAND_BYTES == len(program):
            timeline.finish()
        after = timeline.counters
        steps.append((command, after - before))
        before = after
    return _Schedule(steps, before, Error.NONE)


class ModelBackend(Backend):
    """With ``trace``, keeps an entry in ``self.trace`` for every command that it runs."""

    name = "model"

    def __init__(self, config: ChipConfig, *, trace: bool = False) -> None:
        super().__init__(config)
        self.trace: list[Traced] = []
        self._tracing = trace
        self._machine = _MACHINES[datapath_of(config).commands](config)

    def run(self, commands: Slots, data: Data, progress: Progress | None = None) -> Packets:
        data = gathered(data)
        if len(commands) % COMMAND_BEATS or len(data) % self.config.beat_slots:
            raise SimulatorError("the streams must hold whole commands and whole beats")
        machine, progress = self._machine, progress or (lambda _: None)
        steps, total, error = _schedule(commands.tobytes(), self.config, machine.state)
        port = Port(data, self.config, total.beats_out)
        done, cycle = 0, self.counters.cycles
        try:
            for command, share in steps:
                port.begin(command)
                machine.execute(command, port)
                if self._tracing:
                    self.trace.append(Traced(command, cycle, share, done + 1 == len(steps)))
                done, cycle = done + 1, cycle + share.cycles
                progress(share.cycles)
        except BaseException:
            self.counters = sum((share for _, share in steps[:done]), self.counters)
            raise
        self.counters += total
        if error:
            self.counters += Counters(beats_in=port.slots_left // self.config.beat_slots)  # taken and dropped
            progress(self.counters.cycles - cycle)
            raise IllegalCommand(error, done)
        if port.slots_left:
            raise SimulatorError("the chip left data untaken: its commands take less than was sent")
        return port.packets

    def close(self) -> None:
        """The model holds nothing but memory."""
