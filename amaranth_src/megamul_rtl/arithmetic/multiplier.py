"""Multiplication modulo p."""

from amaranth import Module, Value
from amaranth.lib.wiring import In, Out

from megamul_rtl.export import Block

from .carry_save import Row, compress_rows
from .partial_products import complemented_products, triple
from .pipeline import delay
from .prefix import prefix_add
from .reducer import REDUCE_LATENCY, reduce_sum


class Multiplier(Block):
    """``a * b`` modulo p. The result lies in ``[0, p)``.

    With phi = 2^32 and phi^2 = phi - 1, Karatsuba's three half-size products need no subtraction of their
    own, only a place in the sum that is reduced anyway::

        (a0 + a1*phi) * (b0 + b1*phi) = a0*b0 * phi^5  +  a1*b1 * phi^3  +  (a0 + a1)*(b0 + b1) * phi

    Cycle 1 adds the halves and triples each multiplicand, cycle 2 takes each product down to two rows, and
    the rest reduce.
    """

    latency = 2 + REDUCE_LATENCY

    def __init__(self) -> None:
        super().__init__({"a": In(64), "b": In(64), "result": Out(64)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        a0, a1, b0, b1 = self.a[:32], self.a[32:], self.b[:32], self.b[32:]
        terms: list[Row] = []
        constant = 0

        def add_product(name: str, a: Value, triple_a: Value, b: Value, *, shift: int) -> None:
            nonlocal constant
            rows, bias = complemented_products(
                m,
                delay(m, a, 1, name=f"{name}_a"),
                delay(m, triple_a, 1, name=f"{name}_triple_a"),
                delay(m, b, 1, name=f"{name}_b"),
            )
            constant += bias << shift
            for i, row in enumerate(compress_rows(m, rows, bias.bit_length())):
                # The rows count negatively, and 2^96 = -1.
                terms.append(Row(delay(m, row.bits, 1, name=f"{name}_row{i}"), row.start + shift + 96))

        add_product("low", a0, triple(m, a0), b0, shift=160)
        add_product("high", a1, triple(m, a1), b1, shift=96)
        add_product("cross", prefix_add(m, a0, a1), triple(m, a0, a1), prefix_add(m, b0, b1), shift=32)
        m.d.comb += self.result.eq(reduce_sum(m, terms, constant))
        return m
