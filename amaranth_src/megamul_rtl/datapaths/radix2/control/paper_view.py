"""Where the paper's positions lie in the cache."""

from functools import reduce
from operator import or_
from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal
from amaranth.lib.wiring import In, Out

from megamul_rtl.config import ChipConfig
from megamul_rtl.export import Block


class PaperView(Block):
    """Counts the paper's positions 12b + j, and gives the cache word of each: J·N/12 + bitrev(b).

    ``span`` is N/3. J is j, or if ``transformed`` 4·(j mod 3) + bitrev_2(j div 3).
    """

    def __init__(self, config: ChipConfig) -> None:
        self.bits = config.max_log_length + 1
        super().__init__(
            {
                "span": In(self.bits),
                "transformed": In(1),
                "restart": In(1),
                "advance": In(1),
                "word": Out(self.bits),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        twelfth = self.span[2:]
        j = Signal(range(12), reset_less=True)
        # b counts in the top bits, so that its reversal needs no shift: a step is N/12 reversed, doubled.
        b = Signal(len(twelfth), reset_less=True)
        with m.If(self.restart):
            m.d.sync += [j.eq(0), b.eq(0)]
        with m.Elif(self.advance):
            m.d.sync += j.eq(Mux(j == 11, 0, j + 1))
            with m.If(j == 11):
                m.d.sync += b.eq(b + (twelfth[::-1] << 1))

        spectrum_order = Cat(Const(4 * (n % 3) + (0, 2, 1, 3)[n // 3], 4) for n in range(12))
        part = Mux(self.transformed, spectrum_order.word_select(j, 4), j)
        start = reduce(or_, (Mux(bit, twelfth << weight, 0) for weight, bit in enumerate(part)))
        m.d.comb += self.word.eq(start | b[::-1])
        return m
