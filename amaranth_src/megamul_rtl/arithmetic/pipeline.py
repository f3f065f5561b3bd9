"""Pipeline registers, counters, tables and named wires."""

from collections.abc import Sequence
from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.hdl import ValueCastable, ValueLike


def delay(m: Module, value: ValueLike, cycles: int, *, name: str | None = None, reset: bool = False) -> Any:
    """``value`` as it was ``cycles`` cycles ago, in the same shape.

    Data needs no reset and is smaller without one. Pass ``reset=True`` for control.
    """
    if cycles < 0:
        raise ValueError(f"a delay cannot be negative, and {cycles} is")
    if cycles and not isinstance(value, ValueCastable):
        value = Value.cast(value)
    for cycle in range(1, cycles + 1):
        stem = name or getattr(Value.cast(value), "name", "delayed")
        register = Signal(value.shape(), name=f"{stem}_d{cycle}", reset_less=not reset)
        m.d.sync += register.eq(value)
        value, name = register, stem
    return value


def counted(count: Value, *, up: Value, down: Value) -> Value:
    """``count + up - down``. The two bits only select, so they may come late in the cycle."""
    return Mux(up == down, count, Mux(up, count + 1, count - 1)[: len(count)])


def wire(m: Module, value: Value, name: str) -> Signal:
    """``value`` as a named signal. Amaranth builds an unnamed expression again wherever it is used."""
    signal = Signal(value.shape(), name=name)
    m.d.comb += signal.eq(value)
    return signal


def look_up(m: Module, index: Value, table: Sequence[int], name: str) -> Signal:
    """``table[index]`` as logic. An index past the end gives the last entry."""
    entry = Signal(max(1, max(table).bit_length()), name=name)
    with m.Switch(index):
        for number, value in enumerate(table):
            with m.Case(number) if number < len(table) - 1 else m.Default():
                m.d.comb += entry.eq(value)
    return entry
