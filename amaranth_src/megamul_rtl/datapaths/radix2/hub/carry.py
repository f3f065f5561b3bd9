"""From a product's coefficients to its digits."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal
from amaranth.lib.data import ArrayLayout
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.carry_save import compress
from megamul_rtl.arithmetic.pipeline import delay, wire
from megamul_rtl.arithmetic.prefix import prefix_add, prefix_carries
from megamul_rtl.datapaths.radix2.latency import Latency
from megamul_rtl.export import Block
from megamul_rtl.isa.rows.commands import MAX_DIGIT_BITS, MIN_DIGIT_BITS


class CarryUnit(Block):
    """Adds up coefficients that count 2^b times each the one before, and gives ``width`` digits a cycle.

    1. Cut each coefficient into four pieces of b bits.
    2. Sum the four pieces that land on each digit: less than 4·2^b.
    3. Add each sum's top two bits to the next digit, which then carries at most 1.
    4. Find whether each run of digits, from the first, generates or propagates a carry.
    5. Add the carries in. The only loop is this one bit.

    b is 16 + ``extra_bits``, which must be steady from a cycle before a number's first coefficients until its
    last digits. ``final`` marks those; what they carry out is dropped.
    """

    latency = Latency.carry

    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(
            {
                "coefficients": In(ArrayLayout(64, width)),
                "valid": In(1),
                "final": In(1),
                "extra_bits": In(4),
                "digits": Out(ArrayLayout(32, width)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        bits, extra = MAX_DIGIT_BITS, self.extra_bits
        spare = (extra > n for n in range(bits - MIN_DIGIT_BITS))
        mask = Cat(Const(-1, MIN_DIGIT_BITS), delay(m, Cat(spare), 1, name="mask"))
        shifts = [Const(0, 0), extra, extra << 1, delay(m, 3 * extra, 1, name="thrice")]
        valid, final = [self.valid], [self.valid & self.final]
        for _ in range(self.latency - 1):
            valid.append(delay(m, valid[-1], 1, name="valid", reset=True))
            final.append(delay(m, final[-1], 1, name="final", reset=True))

        def stage(values: list[Any], name: str) -> list[Any]:
            return [delay(m, value, 1, name=name) for value in values]

        def moved_up(values: list[Any], places: int, number: int) -> list[Any]:
            """Each of stage ``number``'s values, ``places`` digits on. The overhang waits for its cycle."""
            overhang = [Signal(len(values[0]), name="overhang") for _ in range(places)]
            line = overhang + values
            with m.If(valid[number]):
                for register, value in zip(overhang, line[self.width :], strict=True):
                    m.d.sync += register.eq(Mux(final[number], 0, value))
            return line[: self.width]

        def above(value: Any, count: int) -> Any:
            return value[MIN_DIGIT_BITS:].bit_select(extra, count)

        landed = []
        for place, shift in enumerate(shifts):
            pieces = [(word[MIN_DIGIT_BITS * place :] >> shift)[:bits] for word in self.coefficients]
            pieces = stage([piece & mask[: len(piece)] for piece in pieces], f"piece_{place}")
            landed.append(moved_up(pieces, place, 1) if place else pieces)

        rows = [compress(m, list(four), bits + 2) for four in zip(*landed, strict=True)]
        sums = stage([prefix_add(m, *two)[: bits + 2] for two in rows], "sum")

        tops = moved_up([above(total, 2) for total in sums], 1, 2)
        folded = [
            prefix_add(m, total[:bits] & mask, Cat(top, Const(0, bits - 2)))
            for total, top in zip(sums, tops, strict=True)
        ]
        folded = stage(folded, "folded")

        generates = Cat(above(digit, 1) for digit in folded)
        propagates = Cat((digit[:bits] | ~mask).all() for digit in folded)
        generate, propagate = stage(list(prefix_carries(m, generates, propagates)), "run")
        digits = stage([digit[:bits] for digit in folded], "digit")

        carry = Signal()
        carries = wire(m, Cat(carry, generate | Mux(carry, propagate, 0)), "carries")
        with m.If(valid[4]):
            m.d.sync += carry.eq(carries[-1] & ~final[4])
        resolved = [
            prefix_add(m, digit, Const(0, bits), carries[n])[:bits] & mask for n, digit in enumerate(digits)
        ]
        m.d.comb += [
            port.eq(digit) for port, digit in zip(self.digits, stage(resolved, "resolved"), strict=True)
        ]
        return m
