"""Parallel-prefix addition."""

from collections.abc import Iterator

from amaranth import Cat, Const, Module, Value
from amaranth.hdl import ValueLike

from .gate_rows import HalfAdderRow, PrefixRow
from .pipeline import wire


def _levels(width: int) -> Iterator[tuple[int, range]]:
    """The (distance, columns) of each level of a Han-Carlson network on every fourth column.

    At 64 bits that is 143 nodes in 8 levels, and no node drives more than two others in a level.
    Kogge-Stone needs 321 nodes for 6 levels.
    """
    yield 1, range(1, width, 2)
    yield 2, range(3, width, 4)
    distance = 4
    while distance < width:
        yield distance, range(distance + 3, width, 4)
        distance *= 2
    yield 2, range(5, width, 4)
    yield 1, range(2, width, 2)


def prefix_carries(m: Module, generate: Value, propagate: Value) -> tuple[Value, Value]:
    """Bit i of each result says whether columns 0 to i together generate, or propagate, a carry."""
    width = len(propagate)
    for distance, columns in _levels(width):
        if columns:
            level = PrefixRow(width, distance, columns)
            m.submodules += level
            m.d.comb += [level.g.eq(generate), level.p.eq(propagate)]
            generate, propagate = level.group_g, level.group_p
    return generate, propagate


def prefix_all(m: Module, bits: Value) -> Value:
    """Bit i of the result says whether ``bits`` 0 to i are all set."""
    return prefix_carries(m, Const(0, len(bits)), bits)[1]


def add_with_carry(m: Module, a: Value, b: Value, carry_in: ValueLike = 0) -> tuple[Value, Value]:
    """``a + b + carry_in`` as a sum of the operands' width and a carry out. Combinational."""
    if len(a) != len(b):
        raise ValueError(f"a prefix adder needs operands of one width, not {len(a)} and {len(b)} bits")
    columns = HalfAdderRow(len(a))
    m.submodules += columns
    m.d.comb += [columns.a.eq(a), columns.b.eq(b)]
    carry_in = Value.cast(carry_in)[0]
    carries, _ = prefix_carries(m, columns.carry | columns.sum[0] & carry_in, columns.sum)
    return wire(m, columns.sum ^ Cat(carry_in, carries[:-1]), "sum"), carries[-1]


def prefix_add(m: Module, a: Value, b: Value, carry_in: ValueLike = 0) -> Value:
    """``a + b + carry_in``, unsigned and one bit wider than its equal-width operands. Combinational."""
    return Cat(add_with_carry(m, a, b, carry_in))
