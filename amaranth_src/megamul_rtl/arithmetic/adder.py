"""Addition and subtraction modulo p. The first cycle adds, and the second corrects by p."""

from amaranth import Module
from amaranth.lib.wiring import In, Out

from megamul_rtl.export import Block

from .pipeline import delay
from .prefix import add_with_carry
from .reducer import add_and_reduce, add_epsilon


class Adder(Block):
    """``a + b`` modulo p. Operands and result lie in ``[0, p)``."""

    latency = 2

    def __init__(self) -> None:
        super().__init__({"a": In(64), "b": In(64), "result": Out(64)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.d.comb += self.result.eq(add_and_reduce(m, self.a, self.b))
        return m


class Subtractor(Block):
    """``a - b`` modulo p. Operands and result lie in ``[0, p)``."""

    latency = 2

    def __init__(self) -> None:
        super().__init__({"a": In(64), "b": In(64), "result": Out(64)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        # ~a + b is the complement of a - b, and carries just when that borrows. Taking p from the
        # complement adds p to the difference.
        complement, borrow = add_with_carry(m, ~self.a, self.b)
        complement, borrow = delay(m, complement, 1, name="complement"), delay(m, borrow, 1, name="borrow")
        m.d.comb += self.result.eq(delay(m, ~add_epsilon(m, complement, borrow), 1, name="residue"))
        return m
