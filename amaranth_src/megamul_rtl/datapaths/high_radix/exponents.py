"""Arithmetic on exponents of two, which has order 192."""

from typing import Any

from amaranth.hdl import Cat, Const, Module

from megamul_rtl.arithmetic.pipeline import look_up, wire


def as_shift(m: Module, exponent: Any) -> Any:
    """``exponent`` modulo 192 = 3·64. Since 4 is 1 modulo 3, the upper bits add up in twos. Combinational."""
    exponent = wire(m, exponent, "exponent")
    twos = [exponent[bit : bit + 2] for bit in range(6, len(exponent), 2)]
    total = wire(m, sum(twos, Const(0, 1))[: (3 * len(twos)).bit_length()], "total")
    return Cat(exponent[:6], look_up(m, total, [n % 3 for n in range(1 << len(total))], "thirds"))
