"""The tile's own factor of each twiddle."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import delay
from megamul_rtl.arithmetic.shifter import Shifter
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.radix2.operation import has_half_step, twiddle_layout
from megamul_rtl.export import Block
from megamul_rtl.solinas import ORDER_OF_TWO


def rotator_ports(config: ChipConfig) -> dict[str, Any]:
    strap = {"number": In(config.lane_bits)} if config.lanes > 1 else {}
    return {"shared": In(twiddle_layout(config)), "twiddle": Out(64), **strap}


class Rotator(Block):
    """Turns the broadcast twiddle into this tile's, with one shifter and no multiplier.

    After c shuffles, tile t works on block t mod 2^c of its pair, so its twiddle turns further by
    bitrev_c(t mod 2^c) / 2^(c+1) of a circle. A circle is 384 factors of √2.
    """

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        super().__init__(rotator_ports(config))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.shifter = shifter = Shifter()
        m.d.comb += self.twiddle.eq(shifter.result)
        shared = delay(m, self.shared, 1, name="shared")
        if self.config.lanes == 1:
            m.d.comb += [shifter.value.eq(shared.value[0]), shifter.shift.eq(shared.shift)]
            return m

        turns = Cat(Const(0, 6 - self.config.lane_bits), (self.number & shared.crossed)[::-1])
        half_steps = Signal(9, reset_less=True)
        m.d.sync += half_steps.eq(Mux(shared.conjugate, 2 * ORDER_OF_TWO - 3 * turns, 3 * turns))
        values = delay(m, shared.value, 1, name="values")
        total = delay(m, shared.shift, 1, name="shift") + half_steps[1:]

        value = Mux(half_steps[0], values[1], values[0]) if has_half_step(self.config) else values[0]
        shift = Mux(total >= ORDER_OF_TWO, total - ORDER_OF_TWO, total)[:8]
        m.d.comb += [
            shifter.value.eq(delay(m, value, 1, name="value")),
            shifter.shift.eq(delay(m, shift, 1, name="total_shift")),
        ]
        return m
