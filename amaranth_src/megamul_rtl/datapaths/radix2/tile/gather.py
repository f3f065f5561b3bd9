"""From fetched pairs to the operands of the lane and the radix-3 unit."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import delay, wire
from megamul_rtl.datapaths.radix2.operation import PAIR, Step, ends_group
from megamul_rtl.export import Block


class Gather(Block):
    """Chooses the operands of ``x + factor * y``, one cycle after ``step``.

    Two vectors can start in the same sub-cache, so their words cannot be read side by side. Neighbouring
    rows of one vector always can. Element-wise work therefore fetches a pair of each operand in turn, with
    any gaps between them, and the last fetch starts two cycles of arithmetic.
    """

    def __init__(self) -> None:
        operands = {name: Out(64) for name in ("x", "y", "factor")}
        super().__init__({"step": In(Step), "fetched": In(PAIR), "twiddle": In(64), **operands})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        addends, factors = (Signal(PAIR, name=name, reset_less=True) for name in ("addends", "factors"))
        with m.If(self.step == Step.HOLD_ADDEND):
            m.d.sync += addends.eq(self.fetched)
        with m.If(self.step == Step.HOLD_FACTOR):
            m.d.sync += factors.eq(self.fetched)

        previous = delay(m, self.step, 1, name="previous", reset=True)
        second = ends_group(previous)
        step = wire(m, Mux(second, previous, self.step), "working")
        first_word, second_word = self.fetched
        left_over = delay(m, second_word, 1, name="left_over")

        def held(pair: Any) -> Any:
            return Mux(second, pair[1], pair[0])

        grouped = ends_group(step)
        has_x = (step != Step.PRODUCT) & (step != Step.INNER_PRODUCT)
        x = Mux(has_x, Mux(grouped, held(addends), first_word), 0)
        y = Mux(grouped, Mux(second, left_over, first_word), second_word)
        factor = Mux(
            grouped & (step != Step.SCALE_ADD),
            held(factors),
            Mux(step == Step.INNER_PRODUCT, first_word, self.twiddle),
        )
        m.d.comb += [
            self.x.eq(delay(m, x, 1, name="x")),
            self.y.eq(delay(m, y, 1, name="y")),
            self.factor.eq(delay(m, factor, 1, name="factor")),
        ]
        return m
