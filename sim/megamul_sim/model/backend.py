"""Decodes a program, runs it on the machine, and counts its cycles."""

from dataclasses import replace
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
        program = commands.reshape(-1, COMMAND_BEATS)
        for index, beats in enumerate(program):
            bits = int.from_bytes(beats.tobytes(), "little")
            command = _decode(bits, self.config, self._machine.twelve_point_done, self._machine.modulus_set)
            if isinstance(command, Error):
                dropped = port.slots_left // self.config.beat_slots
                self._count(Counters(cycles=timeline.finish(halted=True), beats_in=dropped), progress)
                raise IllegalCommand(command, index)
            self._machine.execute(command, port)
            share = timeline.add(command)
            if index == len(program) - 1:
                share = replace(share, cycles=share.cycles + timeline.finish())
            if self._tracing:
                self.trace.append(Traced(command, self.counters.cycles, share))
            self._count(share, progress)
        if port.slots_left:
            raise SimulatorError("the chip left data untaken: its commands take less than was sent")
        return port.packets

    def close(self) -> None:
        """The model holds nothing but memory."""

    def _count(self, share: Counters, progress: Progress | None) -> None:
        self.counters += share
        if progress:
            progress(share.cycles)
