"""From a product's coefficients, of either sign, to its digits."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal
from amaranth.lib.data import ArrayLayout, StructLayout
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.carry_save import compress
from megamul_rtl.arithmetic.pipeline import delay, wire
from megamul_rtl.arithmetic.prefix import prefix_add, prefix_carries
from megamul_rtl.arithmetic.reducer import add_epsilon
from megamul_rtl.datapaths.high_radix.relay import relayed
from megamul_rtl.export import Block

_BITS, _SHORT_BITS = 24, 16
_SUM_BITS = _BITS + 3
_STEERED_DIGITS = 2  # by one copy of the style and the count

STYLE = StructLayout({"short": 1, "joining": 1, "negate": 1, "top": 2 * _BITS})
"""Steady from before a command's first words. ``short`` digits have 16 bits, and are never joined."""


class Coefficient(Block):
    """The word at place ``index`` as a 65-bit number in two's complement. ``negate`` inverts its bits.

    In a product modulo x^n + 1, coefficient i has i + 1 positive terms and n − 1 − i negative ones, each
    below 2^48. So for n < 2^16 it is negative exactly if its word's top 16 bits exceed i.
    """

    latency = 1

    def __init__(self) -> None:
        super().__init__(
            {"word": In(64), "index": In(16), "joining": In(1), "negate": In(1), "value": Out(65)}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        negative = wire(m, self.joining & (self.word[48:] > self.index), "negative")
        value = wire(m, Cat(add_epsilon(m, self.word, negative), negative), "signed")
        m.d.comb += self.value.eq(delay(m, Mux(self.negate, ~value, value), 1, name="value"))
        return m


class SignedCarry(Block):
    """Adds up coefficients that count B = 2^24 or 2^16 times each the one before, ``width`` of them a cycle.

    1. Give each word its sign.
    2. Cut it into pieces of a digit's size. Compress those that land on a digit, and the addend, to two rows.
    3. Add the rows: less than 6·B.
    4. Add each sum's top three bits to the next digit, which then carries at most 1.
    5. Find whether each run of digits, from the first, generates or propagates a carry.
    6. Add the carries in. The only loop is this one bit.

    The top piece of a coefficient may be negative. So B − 1 is added to every 24-bit digit, and 1 to the
    first: that changes no digit of the sum, and leaves no carry negative.

    ``clear`` starts a number. ``ends`` marks the words after which ``style.top`` is added. The digits follow
    by ``CARRY`` cycles. The unit has no reset, and needs a clock only while it works.
    """

    def __init__(self, width: int) -> None:
        self._width = width
        super().__init__(
            {
                "words": In(ArrayLayout(64, width)),
                "addends": In(ArrayLayout(_BITS, width)),
                "next_cycle": In(16 - (width - 1).bit_length()),  # counts the command's pieces
                "valid": In(5),  # bit n: there were words n cycles before the last
                "ends": In(1),
                "clear": In(1),
                "style": In(STYLE),
                "digits": Out(ArrayLayout(_BITS, width)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        flags = Cat(self.style.short, self.style.joining, self.style.negate, self.next_cycle)
        copies = [relayed(m, flags, f"relay_{n}") for n in range(-(-self._width // _STEERED_DIGITS))]
        styles = [copies[place // _STEERED_DIGITS] for place in range(self._width)]
        shorts = [style[0] for style in styles]

        def stage(values: Any, name: str) -> list[Any]:
            return [delay(m, value, 1, name=name) for value in values]

        def digits_of(values: list[Any]) -> list[Any]:
            return [
                Mux(short, value[:_SHORT_BITS], value[:_BITS])
                for short, value in zip(shorts, values, strict=True)
            ]

        def above(values: list[Any], count: int) -> list[Any]:
            return [
                Mux(short, value[_SHORT_BITS:][:count], value[_BITS:][:count])
                for short, value in zip(shorts, values, strict=True)
            ]

        rows = [stage(compress(m, pieces, _SUM_BITS), "row") for pieces in self._landing(m, styles)]
        sums = stage([prefix_add(m, *two)[:_SUM_BITS] for two in rows], "sum")

        tops = above(sums, 3)
        tops = [*self._overhang(m, tops[-1:], self.valid[2]), *tops[:-1]]
        folded = stage(
            [
                prefix_add(m, digit, Cat(top, Const(0, _BITS - 3)))
                for digit, top in zip(digits_of(sums), tops, strict=True)
            ],
            "folded",
        )

        generates = Cat(above(folded, 1))
        propagates = Cat(
            digit[:_SHORT_BITS].all() & (short | digit[_SHORT_BITS:_BITS].all())
            for short, digit in zip(shorts, folded, strict=True)
        )
        generate, propagate = stage(prefix_carries(m, generates, propagates), "run")
        digits = stage([digit[:_BITS] for digit in folded], "digit")

        carry = Signal(reset_less=True)
        carries = wire(m, Cat(carry, generate | Mux(carry, propagate, 0)), "carries")
        m.d.sync += carry.eq(Mux(self.clear, ~self.style.short, Mux(self.valid[4], carries[-1], carry)))
        resolved = [
            prefix_add(m, digit, Const(0, _BITS), carries[n])[:_BITS] for n, digit in enumerate(digits)
        ]
        m.d.comb += self.digits.eq(Cat(stage(resolved, "resolved")))
        return m

    def _landing(self, m: Module, styles: list[Any]) -> list[list[Any]]:
        """For each digit, the rows that land on it, a cycle after the words."""
        values = []
        for place, word in enumerate(self.words):
            _, joining, negate, *cycle = styles[place]
            m.submodules[f"coefficient_{place}"] = coefficient = Coefficient()
            m.d.comb += [
                coefficient.word.eq(word),
                coefficient.index.eq(Cat(Const(place, 16 - len(cycle)), *cycle)),
                coefficient.joining.eq(joining),
                coefficient.negate.eq(negate),
            ]
            values.append(coefficient.value)
        line = [*self._overhang(m, values[-3:], self.valid[0]), *values]
        (top,) = self._overhang(m, [Mux(delay(m, self.ends, 1), self.style.top, 0)], self.valid[0])
        half = 1 << _BITS - 1

        landing = []
        for place, addend in enumerate(self.addends):
            short, joining, negate = styles[place][:3]
            bias = wire(m, Mux(short, 0, Mux(negate, half, half - 1)), "bias")
            fourth, third, second, first = line[place : place + 4]
            signed = Cat(third[48:], third[64].replicate(6), ~third[64])  # and half of B
            wide = (
                first[:24],
                second[24:48],
                signed,
                delay(m, Mux(joining, addend, 0), 1, name="addend"),
            )
            narrow = first[:16], second[16:32], third[32:48], fourth[48:64]
            pieces = [Mux(short, a, b) for a, b in zip(narrow, wide, strict=True)]
            landing.append([*pieces, bias, *([top.word_select(place, _BITS)] if place < 2 else [])])
        return landing

    def _overhang(self, m: Module, values: list[Any], valid: Any) -> list[Any]:
        """The ``values`` of the number's last valid cycle, or zeros at its start."""
        registers = [Signal(len(value), name="overhang", reset_less=True) for value in values]
        with m.If(self.clear | valid):
            m.d.sync += [
                kept.eq(Mux(self.clear, 0, value)) for kept, value in zip(registers, values, strict=True)
            ]
        return registers
