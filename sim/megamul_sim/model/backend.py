"""Decodes a program, runs it on the machine, and counts its cycles."""

from functools import lru_cache
from typing import NamedTuple

from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.commands import COMMAND_BEATS, Command, SetModulus, decode
from megamul_rtl.isa.legality import first_error
from megamul_rtl.isa.registers import Error
from megamul_sim.backend import Backend, Counters, IllegalCommand, Progress, SimulatorError, Slots
from megamul_sim.model.machine import Machine, follows_twelve_point
from megamul_sim.model.port import Port
from megamul_sim.model.timing import Timeline

_COMMAND_BYTES = 4 * COMMAND_BEATS


class Traced(NamedTuple):
    """A command's share of the counters: up to its last issue, or for a run's last command until idle."""

    command: Command
    start: int
    """The back end's ``counters.cycles`` when its share begins."""
    counters: Counters


@lru_cache(maxsize=1 << 14)
def _decode(bits: int, config: ChipConfig, twelve_point_done: bool, modulus_set: bool) -> Command | Error:
    error = first_error(bits, config, twelve_point_done=twelve_point_done, modulus_set=modulus_set)
    return error or decode(bits)


class _Schedule(NamedTuple):
    """All that a program does whatever its data."""

    steps: list[tuple[Command, Counters]]
    """Its legal commands, each with its share of the counters."""
    total: Counters
    error: Error
    """What halts it after those."""


@lru_cache(maxsize=256)
def _schedule(program: bytes, config: ChipConfig, twelve_point_done: bool, modulus_set: bool) -> _Schedule:
    """A circuit runs the same few programs again and again."""
    timeline, before = Timeline(config), Counters()
    steps: list[tuple[Command, Counters]] = []
    for start in range(0, len(program), _COMMAND_BYTES):
        bits = int.from_bytes(program[start : start + _COMMAND_BYTES], "little")
        command = _decode(bits, config, twelve_point_done, modulus_set)
        if isinstance(command, Error):
            timeline.finish(halted=True)
            return _Schedule(steps, timeline.counters, command)
        modulus_set |= isinstance(command, SetModulus)
        twelve_point_done = follows_twelve_point(command, twelve_point_done)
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
        self._machine = Machine(config)

    def run(self, commands: Slots, data: Slots, progress: Progress | None = None) -> list[Slots]:
        if len(commands) % COMMAND_BEATS or len(data) % self.config.beat_slots:
            raise SimulatorError("the streams must hold whole commands and whole beats")
        machine, port, progress = (
            self._machine,
            Port(data, self.config.beat_slots),
            progress or (lambda _: None),
        )
        steps, total, error = _schedule(
            commands.tobytes(), self.config, machine.twelve_point_done, machine.modulus_set
        )
        done, cycle = 0, self.counters.cycles
        try:
            for command, share in steps:
                machine.execute(command, port)
                if self._tracing:
                    self.trace.append(Traced(command, cycle, share))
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
