"""Radix-4 partial products of unsigned integers of any width.

Each two bits of the multiplier pick 0, a, 2a or 3a. Working out 3a first costs one adder, and then a
partial-product bit is a single cell: half the cells of an AND array, and two thirds of Booth's.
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


def complemented_products(m: Module, a: Value, triple_a: Value, b: Value) -> tuple[list[Row], int]:
    """Rows and a constant such that ``a * b = constant - sum(rows)``. Combinational.

    For the lower half of a product, compress the rows at that width. For an estimate of the upper half,
    keep only ``row.within(...)`` those columns. Synthesis removes the gates that are left unused.
    """
    rows = []
    for start in range(0, len(b), 2):
        digit = b[start : start + 2]
        if len(digit) == 1:
            rows.append(Row(~Mux(digit, a, 0), start))
            continue
        multiple = SelectRow(len(triple_a))
        m.submodules += multiple
        m.d.comb += [
            multiple.a.eq(a),
            multiple.b.eq(a.shift_left(1)),
            multiple.c.eq(triple_a),
            multiple.select.eq(Cat(digit == 1, digit == 2, digit == 3)),
        ]
        rows.append(Row(multiple.y, start))
    return rows, sum(row.maximum for row in rows)
