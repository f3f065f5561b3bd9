"""Decodes a program, runs it on the machine, and counts its cycles."""

from functools import lru_cache
from typing import NamedTuple

from megamul_rtl.commands import COMMAND_BEATS, Command, decode
from megamul_rtl.config import Config
from megamul_rtl.legality import first_error
from megamul_rtl.registers import Error
from megamul_sim.backend import Backend, Counters, IllegalCommand, Progress, SimulatorError, Slots
from megamul_sim.model.machine import Machine
from megamul_sim.model.port import Port
from megamul_sim.model.timing import Timeline


class Traced(NamedTuple):
    """A command's share of the counters: up to its last issue, or for a run's last command until idle."""

    command: Command
    start: int
    """The back end's ``counters.cycles`` when its share begins."""
    counters: Counters


@lru_cache(maxsize=1 << 14)
def _decode(bits: int, config: Config, twelve_point_done: bool, modulus_set: bool) -> Command | Error:
    error = first_error(bits, config, twelve_point_done=twelve_point_done, modulus_set=modulus_set)
    return error or decode(bits)


class ModelBackend(Backend):
    """With ``trace``, keeps an entry in ``self.trace`` for every command that it runs."""

    name = "model"

    def __init__(self, config: Config, *, trace: bool = False) -> None:
        super().__init__(config)
        self.trace: list[Traced] = []
        self._tracing = trace
        self._machine = Machine(config)

    def run(self, commands: Slots, data: Slots, progress: Progress | None = None) -> list[Slots]:
        if len(commands) % COMMAND_BEATS or len(data) % self.config.beat_slots:
            raise SimulatorError("the streams must hold whole commands and whole beats")
        port, timeline = Port(data, self.config.beat_slots), Timeline(self.config)
        try:
            self._execute(commands.reshape(-1, COMMAND_BEATS), port, timeline, progress or (lambda _: None))
        except IllegalCommand:
            self.counters += Counters(beats_in=port.slots_left // self.config.beat_slots)  # taken and dropped
            raise
        finally:
            self.counters += timeline.counters
        if port.slots_left:
            raise SimulatorError("the chip left data untaken: its commands take less than was sent")
        return port.packets

    def close(self) -> None:
        """The model holds nothing but memory."""

    def _execute(self, program: Slots, port: Port, timeline: Timeline, progress: Progress) -> None:
        machine = self._machine
        for index, beats in enumerate(program):
            before = timeline.counters
            bits = int.from_bytes(beats.tobytes(), "little")
            command = _decode(bits, self.config, machine.twelve_point_done, machine.modulus_set)
            if isinstance(command, Error):
                timeline.finish(halted=True)
                progress(timeline.cycles - before.cycles)
                raise IllegalCommand(command, index)
            machine.execute(command, port)
            timeline.add(command)
            if index == len(program) - 1:
                timeline.finish()
            progress(timeline.cycles - before.cycles)
            if self._tracing:
                self.trace.append(
                    Traced(command, self.counters.cycles + before.cycles, timeline.counters - before)
                )
