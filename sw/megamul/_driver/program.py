"""A list of commands with their data. Callers see vectors in cache order, and never the port's order."""

from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.encoding import Command, encode
from megamul_rtl.isa.field import SOLINAS, RootedField
from megamul_rtl.isa.layout import VectorLayout
from megamul_rtl.isa.rows import commands as c
from megamul_rtl.isa.rows.command_set import ROW_COMMANDS
from megamul_rtl.isa.rows.commands import Place
from megamul_rtl.isa.rows.constants import modulus_constants, transform_constants
from megamul_rtl.isa.traffic import SLOT_BYTES, Transfer
from megamul_sim.backend import Data, Packets, Slots

Vector = NDArray[np.unsignedinteger[Any]]
"""``uint32`` digits, which take one slot of the port each, or ``uint64`` words, which take two."""


def place_of(vector: Vector) -> Place:
    return Place.DIGITS if vector.dtype == np.uint32 else Place.WORDS


def padded(vector: Vector, multiple: int) -> Vector:
    """The vector, with zeros after it up to a multiple of this size."""
    missing = -len(vector) % multiple
    return np.concatenate([vector, np.zeros(missing, vector.dtype)]) if missing else vector


class Runnable(Protocol):
    """A ``Program``, or commands that were encoded beforehand with their data."""

    def streams(self) -> tuple[Slots, Data]: ...

    def results(self, packets: Packets) -> list[Vector]: ...


class Program:
    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        self.field = SOLINAS
        """What the transforms that are added next work modulo."""
        self._modulus = SOLINAS.modulus
        self._routes: list[_Route] = []
        self._data: list[Vector] = []

    def add(self, command: Command, *operands: Vector) -> None:
        """Append a command and what it takes from the port: for MultiplyAdd, addend, source, multiplier."""
        self._routes.append(route := _route(command, self.config))
        if not operands:
            return
        if route.rows_in is not None:
            data = operands[0].reshape(-1, self.config.lanes).take(route.rows_in, axis=0)
        elif len(operands) == 1:
            data = operands[0]
        else:
            data = np.hstack([operand.reshape(-1, self.config.pair_words) for operand in operands])
        self._data.append(data)
        if spare := -data.nbytes // SLOT_BYTES % self.config.beat_slots:
            self._data.append(np.zeros(spare, np.uint32))

    def set_field(self, field: RootedField) -> None:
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
        return np.frombuffer(b"".join(route.encoded for route in self._routes), np.uint32), self._data

    def results(self, packets: list[Slots]) -> list[Vector]:
        """One vector for each command that has output."""
        senders = [route for route in self._routes if route.sent.values]
        return [self._result(route, packet) for route, packet in zip(senders, packets, strict=True)]

    def _result(self, route: "_Route", packet: Slots) -> Vector:
        values: Vector = packet[: route.sent.slots].view(f"u{route.sent.value_bytes}")
        if route.rows_out is None:
            return values
        return values.reshape(-1, self.config.lanes).take(route.rows_out, axis=0).ravel()


class _Route(NamedTuple):
    """All about a command that does not depend on its data. Rows that keep their order have None."""

    encoded: bytes
    sent: Transfer
    rows_in: NDArray[np.intp] | None
    """The operand's rows, in the order in which they cross the port."""
    rows_out: NDArray[np.intp] | None
    """For each row of the result, its place in the packet."""


@lru_cache(maxsize=1 << 14)
def _route(command: Command, config: ChipConfig) -> _Route:
    sent, rows_in, rows_out = ROW_COMMANDS.sent(command, config), None, None
    if isinstance(command, c.Transform):
        layout = VectorLayout(command.length, config.lanes)
        first, last = (command.stage, command.stage + command.stages - 1)[:: -1 if command.inverse else 1]
        if command.words:
            rows_in = _rows(layout, first, command.words // config.lanes, sent=False)
        if sent.values:
            rows_out = _rows(layout, last, layout.extent // config.lanes, sent=True)
    return _Route(encode([command]), sent, rows_in, rows_out)


@lru_cache(maxsize=256)
def _rows(layout: VectorLayout, stage: int, count: int, *, sent: bool) -> NDArray[np.intp] | None:
    order = layout.row_order(stage)
    order = order[order < count]
    if np.all(order[:-1] < order[1:]):
        return None
    return np.argsort(order) if sent else order


@lru_cache(maxsize=256)
def _constants(config: ChipConfig, field: RootedField) -> Vector:
    return np.array(transform_constants(config, field.modulus, field.root, field.order), np.uint64)
