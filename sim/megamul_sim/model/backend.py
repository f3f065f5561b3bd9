"""Decodes a program, runs it on the machine, and counts its cycles."""

from functools import lru_cache

from megamul_rtl.commands import COMMAND_BEATS, Command, decode
from megamul_rtl.config import Config
from megamul_rtl.legality import first_error
from megamul_rtl.registers import Error
from megamul_sim.backend import Backend, IllegalCommand, Progress, SimulatorError, Slots
from megamul_sim.model.machine import Machine
from megamul_sim.model.port import Port
from megamul_sim.model.timing import command_costs


@lru_cache(maxsize=1 << 14)
def _decode(bits: int, config: Config, twelve_point_done: bool) -> Command | Error:
    return first_error(bits, config, twelve_point_done=twelve_point_done) or decode(bits)


class ModelBackend(Backend):
    name = "model"

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self._machine = Machine(config)

    def run(self, commands: Slots, data: Slots, progress: Progress | None = None) -> list[Slots]:
        if len(commands) % COMMAND_BEATS:
            raise SimulatorError("the coprocessor starved: the last command is incomplete")
        port = Port(data, self.config.beat_slots)
        program: list[Command] = []
        try:
            for beats in commands.reshape(-1, COMMAND_BEATS):
                bits = int.from_bytes(beats.tobytes(), "little")
                command = _decode(bits, self.config, self._machine.twelve_point_done)
                if isinstance(command, Error):
                    raise IllegalCommand(command, len(program))
                self._machine.execute(command, port)
                program.append(command)
        finally:
            for cost in command_costs(program, self.config):
                self.counters += cost
                if progress:
                    progress(cost.cycles)
        if port.slots_left:
            raise SimulatorError("the coprocessor left data untaken: its commands take less than was sent")
        return port.packets

    def close(self) -> None:
        """The model holds nothing but memory."""
