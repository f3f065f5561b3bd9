"""Radix-4 partial products of unsigned integers of any width.

Each two bits of the multiplier pick 0, a, 2a or 3a. Working out 3a first costs one adder, and then a
partial-product bit is one AND-OR gate, and there are half as many as in an AND array.
"""

from amaranth import Cat, Module, Mux, Value

from .carry_save import Row, compress
from .gate_rows import SelectRow
from .prefix import add_with_carry


def triple(m: Module, *addends: Value) -> Value:
    """Three times the sum of ``addends``. Combinational."""
    width = (3 * sum(Row(addend).maximum for addend in addends)).bit_length()
    rows = [Row(addend, start) for start in (0, 1) for addend in addends]
    return add_with_carry(m, *compress(m, rows, width))[0]


def complemented_products(
    m: Module, a: Value, triple_a: Value, b: Value, columns: range | None = None
) -> tuple[list[Row], int]:
    """Rows and a constant such that ``a * b = constant - sum(rows)``. Combinational.

    With ``columns``, the partial-product bits outside them count as zeros.
    """
    columns = columns or range(len(triple_a) + len(b))
    rows = []
    for start in range(0, len(b), 2):
        digit = b[start : start + 2]
        multiples = (Row(a, start), Row(a, start + 1), Row(triple_a, start))
        span = multiples[0 if len(digit) == 1 else 2].within(columns.start, columns.stop)
        if not len(span.bits):
            continue
        if len(digit) == 1:
            rows.append(Row(~Mux(digit, span.bits, 0), span.start))
            continue
        chosen = SelectRow(len(span.bits))
        m.submodules += chosen
        for port, multiple in zip((chosen.a, chosen.b, chosen.c), multiples, strict=True):
            m.d.comb += port.eq(multiple.columns(span.start, span.stop))
        m.d.comb += chosen.select.eq(Cat(digit == 1, digit == 2, digit == 3))
        rows.append(Row(chosen.y, span.start))
    return rows, sum(row.maximum for row in rows)
