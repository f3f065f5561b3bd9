"""One coefficient of a schoolbook product: serial numbers times parallel ones, summed."""

import bisect
import itertools
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from amaranth.hdl import Module, Signal, Value
from amaranth.lib.data import ArrayLayout
from amaranth.lib.wiring import In, Out

from ..arithmetic.pipeline import delay, wire
from ..export import Block
from .serial import PACE, full_adders, keep

DEPTH = 4
"""The most adders on any path. With the key's fan-out before them, they fill a cycle at 200 MHz."""


class _Plane(NamedTuple):
    depth: int
    bits: Value


class DotProduct(Block):
    """The sum of each key times its weight, ``lanes`` times over. Each bit follows its keys' by a cycle.

    A weight is at most 2^(``bits`` - 1). Each step adds the weights whose key bit is set to an accumulator,
    and shifts its lowest bit out. Carries ripple up for as long as ``DEPTH`` allows. One that would take
    longer waits in a register, and after the shift it belongs to the column that it came from.

    The operands are active low, because a NOR gate is three fifths the size of an AND gate.
    """

    def __init__(self, terms: int, bits: int, lanes: int) -> None:
        # The accumulator stays below the greatest addend, so their sum is below twice that.
        self.columns = ((terms << bits) - 1).bit_length()
        super().__init__(
            {
                "pace": In(PACE),
                "keys_n": In(ArrayLayout(lanes, terms)),
                "weights_n": In(ArrayLayout(ArrayLayout(lanes, bits), terms)),
                "result": Out(lanes),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        lanes = len(self.result)
        sums = [Signal(lanes, name=f"sum{column}", reset_less=True) for column in range(self.columns - 1)]
        carries: list[_Plane] = []
        for column in range(self.columns):
            terms = zip(self.keys_n, self.weights_n, strict=True)
            fresh = [wire(m, ~(key | bits[column]), "term") for key, bits in terms if column < len(bits)]
            planes = [*(_Plane(0, bits) for bits in fresh + sums[column : column + 1]), *carries]
            if column < self.columns - 1:
                total, carries = self._add_column(m, planes)
            else:  # The top column cannot carry, so at most one of its bits is set.
                total = reduce(or_, (plane.bits for plane in planes))
            if column:
                keep(m, sums[column - 1], total, self.pace)
            else:
                m.d.comb += self.result.eq(delay(m, total, 1, name="lowest"))
        return m

    def _add_column(self, m: Module, planes: list[_Plane]) -> tuple[Value, list[_Plane]]:
        """The column's sum, and the carries that ripple on. The latest carries are the ones that wait."""
        depths = [plane.depth for plane in planes]
        waiting = next(
            n for n in itertools.count() if sum(d >= DEPTH for d in _carry_depths([0] * n + depths)) <= n
        )
        saved = [Signal(len(self.result), name="carry", reset_less=True) for _ in range(waiting)]
        pending = sorted([*(_Plane(0, bits) for bits in saved), *planes], key=_depth)
        carries = []
        while len(pending) > 1:
            taken, pending = _cut(pending)
            a, b, *c = (plane.bits for plane in taken)
            total, carry = full_adders(m, a, b, *c) if c else (wire(m, a ^ b, "odd"), wire(m, a & b, "both"))
            bisect.insort(pending, _Plane(taken[-1].depth + 1, total), key=_depth)
            carries.append(_Plane(taken[-1].depth + 1, carry))
        for register in saved:
            keep(m, register, carries.pop().bits, self.pace)
        return pending[0].bits, carries


def _depth(plane: _Plane) -> int:
    return plane.depth


def _cut(pending: list[Any]) -> tuple[list[Any], list[Any]]:
    """What the next adder takes, and the rest. An even count needs one half adder, which goes first."""
    count = 3 if len(pending) % 2 else 2
    return pending[:count], pending[count:]


def _carry_depths(depths: list[int]) -> list[int]:
    """When each carry of a column with these inputs would be ready, the earliest first."""
    pending, carries = sorted(depths), []
    while len(pending) > 1:
        taken, pending = _cut(pending)
        bisect.insort(pending, taken[-1] + 1)
        carries.append(taken[-1] + 1)
    return carries
