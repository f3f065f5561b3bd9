"""The hardware's levels of Karatsuba's recursion.

With a = a0 + a1·x^k and b likewise, each level turns one product into three of half the length::

    low = a0·b0    high = a1·b1    middle = (a0 + a1)·(b0 + b1)
    a·b = low + (middle - low - high)·x^k + high·x^2k

A level halves the number of planes and triples their width: low, high and middle, in that order.
"""

from typing import Any

from amaranth.hdl import Cat, Module
from amaranth.lib.data import ArrayLayout
from amaranth.lib.wiring import In, Out

from ..arithmetic.pipeline import delay, wire
from ..export import Block
from .config import BATCH, KaratsubaConfig
from .serial import PACE, Polynomials, add, side_by_side, subtract


class Split(Block):
    """Pre-computation, for the key and the binary operands alike. One full adder deep for each level."""

    def __init__(self, config: KaratsubaConfig) -> None:
        self.config = config
        super().__init__(
            {
                "pace": In(PACE),
                "operands": In(ArrayLayout(1 + BATCH, config.block)),
                "parts": Out(ArrayLayout(3**config.hardware_levels * (1 + BATCH), config.leaf)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        planes = list(self.operands)
        for _ in range(self.config.hardware_levels):
            low, high = planes[: len(planes) // 2], planes[len(planes) // 2 :]
            parts = side_by_side(low, high, add(m, low, high, self.pace))
            planes = [wire(m, plane, "part") for plane in parts]
        m.d.comb += self.parts.eq(Cat(planes))
        return m


class Join(Block):
    """Post-computation. A level is two full adders deep, and a register follows every second but the last."""

    def __init__(self, config: KaratsubaConfig) -> None:
        self.config = config
        super().__init__(
            {
                "pace": In(PACE),
                "parts": In(ArrayLayout(3**config.hardware_levels * BATCH, 2 * config.leaf - 1)),
                "products": Out(ArrayLayout(BATCH, 2 * config.block - 1)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        planes, pace = list(self.parts), self.pace
        for level in range(self.config.hardware_levels):
            if level and level % 2 == 0:
                planes = [delay(m, plane, 1, name="part") for plane in planes]
                pace = delay(m, pace, 1, name="pace", reset=True)
            planes = [wire(m, plane, "product") for plane in _join(m, planes, pace)]
        m.d.comb += self.products.eq(Cat(planes))
        return m


def _join(m: Module, planes: Polynomials, pace: Any) -> Polynomials:
    """Cut each part at x^k. The product's two inner quarters then share a term, which saves k - 1 adders::

    low0  |  middle0 - low0 - (high0 - low1)  |  middle1 - high1 + (high0 - low1)  |  high1
    """
    k, width = (len(planes) + 1) // 2, len(planes[0]) // 3
    low, high, middle = ([plane.word_select(part, width) for plane in planes] for part in range(3))
    shared = subtract(m, high[:k], low[k:], pace)
    second = subtract(m, subtract(m, middle[:k], low[:k], pace), shared, pace)
    third = add(m, shared, subtract(m, middle[k:], high[k:], pace), pace)
    return [*low[:k], *second, *third, *high[k:]]
