"""Bit-serial arithmetic on many numbers at once.

A *plane* is one bit of each of many numbers, side by side. Numbers pass lowest bit first, a plane a step, so
a plane of adders is one row of full adders and their carries, however long the numbers are.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib.data import StructLayout

from ..arithmetic.gate_rows import FullAdderRow

Polynomials: TypeAlias = list[Value]
"""A plane for each coefficient. Bit n of every plane belongs to polynomial n."""

PACE = StructLayout(
    {
        "advance": 1,  # a step that another of the same numbers will follow
        "hold": 1,  # no step in this cycle
    }
)
"""With neither, in a frame's last step and after a reset, carries return to zero."""


def keep(m: Module, state: Signal, following: Value, pace: Any) -> None:
    """Make ``state`` a register that carries ``following`` into the next step."""
    m.d.sync += state.eq(Mux(pace.advance, following, 0) | Mux(pace.hold, state, 0))


def full_adders(m: Module, a: Value, b: Value, c: Value) -> tuple[Value, Value]:
    """The sum and carry planes."""
    row = FullAdderRow(len(a))
    m.submodules += row
    m.d.comb += [row.a.eq(a), row.b.eq(b), row.c.eq(c)]
    return row.sum, row.carry


def add(m: Module, a: Sequence[Value], b: Sequence[Value], pace: Any) -> Polynomials:
    """``a + b``, one full adder deep. ``b`` may be the shorter."""
    sums = []
    for x, y in zip(a, b, strict=False):
        carry = Signal(len(x), reset_less=True)
        total, carry_out = full_adders(m, x, y, carry)
        keep(m, carry, carry_out, pace)
        sums.append(total)
    return [*sums, *a[len(b) :]]


def subtract(m: Module, a: Sequence[Value], b: Sequence[Value], pace: Any) -> Polynomials:
    """``a - b`` is ``~(~a + b)``, whose carry starts at zero like an adder's."""
    complement = add(m, [~plane for plane in a[: len(b)]], b, pace)
    return [*(~plane for plane in complement), *a[len(b) :]]


def side_by_side(*polynomials: Sequence[Value]) -> Polynomials:
    return [Cat(planes) for planes in zip(*polynomials, strict=True)]
