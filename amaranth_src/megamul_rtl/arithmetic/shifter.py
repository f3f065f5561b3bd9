"""Multiplication by a power of two modulo p."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib.wiring import In, Out

from megamul_rtl.export import Block
from megamul_rtl.solinas import ORDER_OF_TWO

from .carry_save import Row
from .pipeline import wire
from .reducer import REDUCE_LATENCY, reduce_sum


class Shifter(Block):
    """``value * 2^shift`` modulo p, for ``shift`` from 0 to 191. The result lies in ``[0, p)``.

    The shift within 32 bits gives three 32-bit words. Since 2^96 = -1, the rest of the shift rotates them,
    and negates each word every time it passes the top.
    """

    latency = 1 + REDUCE_LATENCY

    def __init__(self) -> None:
        super().__init__({"value": In(64), "shift": In(range(ORDER_OF_TWO)), "result": Out(64)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        rotation = Signal(2, reset_less=True)
        negative = Signal(3, reset_less=True)
        with m.Switch(self.shift[5:]):
            for words in range(6):
                with m.Case(words) if words < 5 else m.Default():
                    m.d.sync += [
                        rotation.eq(words % 3),
                        negative.eq(Cat(place < words <= place + 3 for place in range(3))),
                    ]
        shifted = Signal(96, reset_less=True)
        m.d.sync += shifted.eq(self.value << self.shift[:5])

        terms = []
        for place in range(3):
            unmoved, one_up, two_up = (shifted.word_select((place - up) % 3, 32) for up in range(3))
            word = wire(m, Mux(rotation[1], two_up, Mux(rotation[0], one_up, unmoved)), f"word{place}")
            # -word = ~word + 1 - 2^32
            terms += [
                Row(wire(m, word ^ Mux(negative[place], 2**32 - 1, 0), f"signed{place}"), 32 * place),
                Row(negative[place], 32 * place),
                Row(negative[place], 32 * place + 32 + 96),
            ]
        m.d.comb += self.result.eq(reduce_sum(m, terms))
        return m
