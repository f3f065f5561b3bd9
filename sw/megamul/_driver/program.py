"""A list of commands with their data. Callers see vectors in cache order, and never the port's order."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from megamul_rtl.config import ChipConfig
from megamul_rtl.isa import commands as c
from megamul_rtl.isa.commands import Place
from megamul_rtl.isa.constants import modulus_constants, transform_constants
from megamul_rtl.isa.encoding import Command, encode
from megamul_rtl.isa.field import SOLINAS, Field
from megamul_rtl.isa.layout import VectorLayout
from megamul_rtl.isa.rows.command_set import ROW_COMMANDS
from megamul_rtl.isa.traffic import SLOT_BYTES, Transfer
from megamul_sim.backend import Data, Slots

Vector = NDArray[np.unsignedinteger[Any]]
"""``uint32`` digits, which take one slot of the port each, or ``uint64`` words, which take two."""


def place_of(vector: Vector) -> Place:
    return Place.DIGITS if vector.dtype == np.uint32 else Place.WORDS


def padded(vector: Vector, multiple: int) -> Vector:
    """The vector, with zeros after it up to a multiple of this size."""
    missing = -len(vector) % multiple
    return np.concatenate([vector, np.zeros(missing, vector.dtype)]) if missing else vector


class Program:
    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        self.field = SOLINAS
        """What the transforms that are added next work modulo."""
        self._modulus = SOLINAS.modulus
        self._commands: list[Command] = []
        self._data: list[Vector] = []

    def add(self, command: Command, *operands: Vector) -> None:
        """Append a command and what it takes from the port: for MultiplyAdd, addend, source, multiplier."""
        self._commands.append(command)
        if not operands:
            return
        if isinstance(command, c.Transform):
            rows = operands[0].reshape(-1, self.config.lanes)
            order = self._row_order(command, last=False)
            data = rows[order[order < len(rows)]]
        elif len(operands) == 1:
            data = operands[0]
        else:
            data = np.hstack([operand.reshape(-1, self.config.pair_words) for operand in operands])
        self._data.append(data)
        if spare := -data.nbytes // SLOT_BYTES % self.config.beat_slots:
            self._data.append(np.zeros(spare, np.uint32))

    def set_field(self, field: Field) -> None:
        if field.loaded and field != self.field:
            constants = _constants(self.config, field)
            self.add(c.SetModulus(words=len(constants)), constants)
        self.field, self._modulus = field, field.modulus

    def set_modulus(self, modulus: int) -> None:
        """For ``MultiplyAdd`` alone, which needs no roots: any number from 2 to 2^62 − 1."""
        if modulus != self._modulus:
            constants = np.array(modulus_constants(self.config, modulus), np.uint64)
            self.add(c.SetModulus(words=len(constants)), constants)
            self.field, self._modulus = SOLINAS, modulus

    def streams(self) -> tuple[Slots, Data]:
        """The command stream, and views of the operands, which must not change until the program has run."""
        return np.frombuffer(b"".join(map(_encoded, self._commands)), np.uint32), self._data

    def results(self, packets: list[Slots]) -> list[Vector]:
        """One vector for each command that has output."""
        sent = ((command, ROW_COMMANDS.sent(command, self.config)) for command in self._commands)
        senders = [(command, transfer) for command, transfer in sent if transfer.values]
        return [self._result(*sender, packet) for sender, packet in zip(senders, packets, strict=True)]

    def _result(self, command: Command, transfer: Transfer, packet: Slots) -> Vector:
        values: Vector = packet[: transfer.slots].view(f"u{transfer.value_bytes}")
        if not isinstance(command, c.Transform):
            return values
        order = self._row_order(command, last=True)
        rows = np.empty((len(order), self.config.lanes), np.uint64)
        rows[order] = values.reshape(rows.shape)
        return rows.ravel()

    def _row_order(self, command: c.Transform, *, last: bool) -> NDArray[np.intp]:
        """The order of the command's first or last pass."""
        stage = command.stage if last == command.inverse else command.stage + command.stages - 1
        return VectorLayout(command.length, self.config.lanes).row_order(stage)


@lru_cache(maxsize=1 << 14)
def _encoded(command: Command) -> bytes:
    return encode([command])


@lru_cache(maxsize=256)
def _constants(config: ChipConfig, field: Field) -> Vector:
    return np.array(transform_constants(config, field.modulus, field.root, field.order), np.uint64)
