"""Any power of the root ζ, one in every cycle."""

from typing import Any

from amaranth.hdl import Module, Mux
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.carry_save import Row, compress
from megamul_rtl.arithmetic.multiplier import Multiplier
from megamul_rtl.arithmetic.pipeline import delay, look_up
from megamul_rtl.arithmetic.prefix import prefix_add
from megamul_rtl.arithmetic.shifter import Shifter
from megamul_rtl.datapaths.high_radix.exponents import as_shift
from megamul_rtl.datapaths.high_radix.latency import POWER
from megamul_rtl.export import Block
from megamul_rtl.isa.lines.commands import ORDER
from megamul_rtl.solinas import P, root_of_unity

_TABLE_BITS = 8
"""ζ^(2^16) is 2, so two tables and a shift make every power."""
_PRODUCT_BITS = 31


class Powers(Block):
    """ζ^(±``exponent`` · ``times``) · 2^``shift``. ``exponent`` is below 2·``ORDER``.

    ``inverse``, which chooses the minus, and ``shift`` must be steady.
    """

    latency = POWER

    def __init__(self) -> None:
        operands = {"exponent": In(range(2 * ORDER)), "times": In(6), "inverse": In(1), "shift": In(8)}
        super().__init__({**operands, "power": Out(64)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        signed = Mux(self.inverse, 2 * ORDER - self.exponent, self.exponent)[: len(self.exponent)]
        signed, times = delay(m, signed, 1, name="signed"), delay(m, self.times, 1)
        rows = [Row(Mux(bit, signed, 0), place) for place, bit in enumerate(times)]
        two = compress(m, [*rows, Row(self.shift, 2 * _TABLE_BITS)], _PRODUCT_BITS)
        product = prefix_add(m, *(delay(m, row, 1, name="row") for row in two))[:_PRODUCT_BITS]
        product = delay(m, product, 1, name="product")

        m.submodules.multiplier = multiplier = Multiplier()
        for level, operand in enumerate((multiplier.a, multiplier.b)):
            root = root_of_unity(ORDER >> level * _TABLE_BITS)
            table = [pow(root, n, P) for n in range(1 << _TABLE_BITS)]
            m.d.comb += operand.eq(
                delay(m, look_up(m, product.word_select(level, _TABLE_BITS), table, "root"), 1)
            )
        m.submodules.shifter = shifter = Shifter()
        shift = as_shift(m, product[2 * _TABLE_BITS :])
        m.d.comb += [
            shifter.value.eq(multiplier.result),
            shifter.shift.eq(delay(m, shift, 1 + Multiplier.latency, name="shift")),
            self.power.eq(shifter.result),
        ]
        return m
