"""The twiddles of one tile."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.multiplier import Multiplier
from megamul_rtl.arithmetic.pipeline import delay, look_up
from megamul_rtl.arithmetic.shifter import Shifter
from megamul_rtl.datapaths.high_radix.exponents import as_shift
from megamul_rtl.datapaths.high_radix.operation import PAIR, factors_layout, root_order
from megamul_rtl.export import Block
from megamul_rtl.isa.lines.geometry import Geometry
from megamul_rtl.solinas import ORDER_OF_TWO, P, root_of_unity


class OwnTwiddles(Block):
    """A word from the hub, times the root of ``root_order`` to the power ``angle * number``, for two angles.

    Such a power is one of at most eight words, and a shift. The two angles differ by a shift, so they share
    one product. With ``third`` the twiddles are divided by 3. They follow the angles by ``TWIDDLE`` cycles.

    A pass over columns has the same twiddles in all tiles, so ``number`` then counts as 1.
    """

    def __init__(self, geometry: Geometry) -> None:
        self._order = root_order(geometry)
        controls = {"number": In(geometry.lane_bits), "columns": In(1), "third": In(1)}
        super().__init__({**controls, "factors": In(factors_layout(geometry)), "twiddles": Out(PAIR)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        factors = self.factors
        taken, current = Signal(64, reset_less=True), Signal(64, reset_less=True)
        with m.If(self.columns | factors.take & (factors.tile == self.number)):
            m.d.sync += taken.eq(factors.word)
        with m.If(self.columns | factors.advance):
            m.d.sync += current.eq(taken)

        count = self._order // ORDER_OF_TWO
        fine = count.bit_length() - 1
        roots = [
            pow(root_of_unity(self._order), n, P) * pow(by, -1, P) % P for by in (1, 3) for n in range(count)
        ]
        times = Mux(self.columns, 1, self.number)
        exponents = [delay(m, angle * times, 1, name="exponent") for angle in factors.angles]
        root = delay(m, look_up(m, Cat(exponents[0][:fine], self.third), roots, "root"), 1)

        m.submodules.multiplier = multiplier = Multiplier()
        m.d.comb += [multiplier.a.eq(root), multiplier.b.eq(current)]
        for word, exponent in enumerate(exponents):
            m.submodules[f"shifter_{word}"] = shifter = Shifter()
            m.d.comb += [
                shifter.value.eq(multiplier.result),
                shifter.shift.eq(
                    delay(m, as_shift(m, exponent[fine:]), 1 + Multiplier.latency, name="shift")
                ),
                self.twiddles[word].eq(shifter.result),
            ]
        return m
