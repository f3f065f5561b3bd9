"""The three-point transform modulo p."""

from amaranth import Module
from amaranth.lib.wiring import In, Out

from megamul_rtl.export import Block

from .carry_save import Row
from .reducer import REDUCE_LATENCY, reduce_sum


class Radix3(Block):
    """``x_h = a + w^h * b + w^2h * c`` modulo p, for the cube root of unity w = 2^64.

    The results lie in ``[0, p)``. Each folds to three or four rows, so there is no multiplier.
    """

    latency = REDUCE_LATENCY

    def __init__(self) -> None:
        super().__init__({"a": In(64), "b": In(64), "c": In(64), "x0": Out(64), "x1": Out(64), "x2": Out(64)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        for h, x in enumerate((self.x0, self.x1, self.x2)):
            m.d.comb += x.eq(reduce_sum(m, [Row(self.a), Row(self.b, 64 * h), Row(self.c, 128 * h)]))
        return m
