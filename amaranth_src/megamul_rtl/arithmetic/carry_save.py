"""Carry-save addition: any number of rows down to two, with no carry chain."""

from collections.abc import Iterable
from dataclasses import dataclass

from amaranth import Cat, Const, Module, Value, signed
from amaranth.hdl import ValueLike

from .gate_rows import FullAdderRow, HalfAdderRow
from .pipeline import wire


@dataclass(frozen=True, eq=False)
class Row:
    """The unsigned number ``bits * 2^start``. No gate is spent on the columns outside it."""

    bits: Value
    start: int = 0

    @property
    def stop(self) -> int:
        return self.start + len(self.bits)

    @property
    def maximum(self) -> int:
        return (1 << self.stop) - (1 << self.start)

    def within(self, start: int, stop: int) -> "Row":
        """The part of the row in these columns, which may be empty."""
        start = max(start, self.start)
        if min(stop, self.stop) <= start:
            return Row(Const(0, 0), start)
        return Row(self.bits[start - self.start : stop - self.start], start)

    def columns(self, start: int, stop: int) -> Value:
        """Exactly these columns, with zeros where the row has no bit."""
        part = self.within(start, stop)
        if not len(part.bits):
            return Const(0, stop - start)
        return Cat(Const(0, part.start - start), part.bits, Const(0, stop - part.stop))


def _three_to_two(m: Module, rows: list[Row]) -> list[Row]:
    """Add three rows with ragged ends, by wires (w), half adders (h) and full adders (f)::

        . . . x x x x x x x
        . x x x x x x x x .
        x x x x x x x . . .
        w h h f f f f w w w

    Low columns with two bits need no gate, since no carry reaches them.
    """
    first, second, last = sorted(rows, key=lambda row: row.start)
    shortest, middle, longest = sorted(rows, key=lambda row: row.stop)
    full_start = last.start
    half_start, half_stop = max(shortest.stop, full_start), max(middle.stop, full_start)

    adders = []
    if full_start < half_start:
        full = FullAdderRow(half_start - full_start)
        for port, row in zip((full.a, full.b, full.c), rows, strict=True):
            m.d.comb += port.eq(row.columns(full_start, half_start))
        adders.append(full)
    if half_start < half_stop:
        half = HalfAdderRow(half_stop - half_start)
        for port, row in ((half.a, middle), (half.b, longest)):
            m.d.comb += port.eq(row.columns(half_start, half_stop))
        adders.append(half)
    m.submodules += adders

    sums = Cat(
        first.columns(first.start, full_start),
        *(adder.sum for adder in adders),
        longest.within(half_stop, longest.stop).bits,
    )
    carries = Row(Cat(adder.carry for adder in adders), full_start + 1)
    if second.start < full_start:
        carries = Row(Cat(second.columns(second.start, full_start), 0, carries.bits), second.start)
    return [Row(sums, first.start), carries]


def compress_rows(m: Module, rows: Iterable[Row], width: int, *, levels: int | None = None) -> list[Row]:
    """At most two rows with the same sum modulo ``2^width``, by a Wallace tree. Combinational.

    If the sum is below ``2^width``, no carry is dropped and the two rows add up to it exactly.
    ``levels`` stops the tree after so many full adders, with as many rows as are left.
    """
    pending = [Row(wire(m, row.bits, "addend"), row.start) for row in rows if len(row.bits)]
    depth = 0
    while True:
        pending = [part for row in pending if len((part := row.within(0, width)).bits)]
        if len(pending) <= 2 or depth == levels:
            return pending
        # Adding neighbours keeps both the rows and the wires short.
        pending.sort(key=lambda row: row.start + row.stop)
        grouped = len(pending) - len(pending) % 3
        added = [row for i in range(0, grouped, 3) for row in _three_to_two(m, pending[i : i + 3])]
        pending = added + pending[grouped:]
        depth += 1


def compress(m: Module, rows: Iterable[Row | ValueLike], width: int) -> tuple[Value, Value]:
    """Two ``width``-bit values with the same sum as ``rows`` modulo ``2^width``. Combinational.

    A signed value is sign-extended. Pass a shifted value as a ``Row``, so that its zeros cost nothing.
    """
    remaining = compress_rows(m, (_as_row(row, width) for row in rows), width)
    first, second, *_ = [row.columns(0, width) for row in remaining] + [Const(0, width)] * 2
    return first, second


def _as_row(addend: Row | ValueLike, width: int) -> Row:
    if isinstance(addend, Row):
        return addend
    value = Value.cast(addend)
    return Row((value | Const(0, signed(width)))[:width] if value.shape().signed else value)
