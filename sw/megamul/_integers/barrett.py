"""Arithmetic modulo a big number d of n bits, by Barrett's reduction.

For x < 2^2n, with the constant u = (2^(2n−1) − 1) div d < 2^n, the estimate q = (x >> n)·u >> (n − 1) falls
short of x/d by less than 5. So x − q·d < 2^(n+3), and q·d is needed only modulo 2^K − 1 for a K above that:
a wrapped product, at half the length. The spectra of u and d are computed once.

The host only adds, shifts, and divides where the quotient or the divisor is short, all in linear time.
"""

from collections.abc import Iterable

from gmpy2 import bit_mask, f_mod_2exp, mpz

from megamul._driver.device import Device
from megamul._driver.lines.program import works_on_lines
from megamul._integers.digits import digit_count
from megamul._integers.on_lines.factors import LineMultiplier
from megamul._integers.product import (
    Factor,
    ShapedMultiplier,
    Transformed,
    multiply,
    value_of,
    wrapping_multiplier,
)
from megamul._integers.residues import ModularIntegers
from megamul._integers.shape import SHORT_BITS, Shape, narrowest_digit, product_shape, summable


class Modulus(ModularIntegers):
    def __init__(self, device: Device, value: int | mpz) -> None:
        super().__init__(device, value)
        self._bits = bits = self.value.bit_length()
        self._constants: tuple[Factor, Factor] | None = None
        # The narrowest digits that fit the shortest transform leave the most room for sums.
        length = product_shape(bits, bits).length
        size = narrowest_digit(bits, length // 2)
        self._terms_at_once = summable(size) // digit_count(bits, size)
        self._full = (
            LineMultiplier(device)
            if works_on_lines(device.config)
            else ShapedMultiplier(device, Shape(length, size))
        )
        self._wrapped = wrapping_multiplier(device, bits + 4)

    def transform(self, number: int | mpz) -> Factor:
        """Reduce a number and keep its spectrum. That pays from the second product on."""
        with self._device.operation():
            return self._full.transform(self.reduce(number))

    def multiply(self, a: Factor, b: Factor) -> mpz:
        return self.sum_of_products([(a, b)])

    def sum_of_products(self, terms: Iterable[tuple[Factor, Factor]]) -> mpz:
        """The sum is reduced once, and as many terms as cannot overflow share an inverse transform."""
        with self._device.operation():
            reduced = [(self._factor(a), self._factor(b)) for a, b in terms]
            pending = [(a, b) for a, b in reduced if value_of(a) and value_of(b)]
            step = self._terms_at_once
            groups = (pending[start : start + step] for start in range(0, len(pending), step))
            first, *others = [self._full.sum_of_products(group) for group in groups] or [0]
            return self.reduce(sum(others, first))

    def reduce(self, number: int | mpz) -> mpz:
        with self._device.operation():
            x, d, n = abs(mpz(number)), self.value, self._bits
            if min(n, x.bit_length() - n) <= SHORT_BITS:
                return mpz(number) % d
            if x.bit_length() > 2 * n + SHORT_BITS:
                x = self._shorten(x)
            else:
                reciprocal, divisor = self._reciprocal_and_divisor()
                if x.bit_length() >= 2 * n:
                    x %= d << n
                estimate = self._full.sum_of_products([(x >> n, reciprocal)]) >> n - 1
                x = _fold(x - self._wrapped.sum_of_products([(estimate, divisor)]), self._wrapped.bits)
            return (x if number > 0 else -x) % d

    def _reciprocal_and_divisor(self) -> tuple[Factor, Factor]:
        if not self._constants:
            reciprocal = bit_mask(2 * self._bits - 1) // self.value
            self._constants = self._full.transform(reciprocal), self._wrapped.transform(self.value)
        return self._constants

    def _factor(self, factor: Factor) -> Factor:
        is_reduced = isinstance(factor, Transformed) or (isinstance(factor, mpz) and 0 <= factor < self.value)
        return factor if is_reduced else self.reduce(factor)

    def _shorten(self, x: mpz) -> mpz:
        """The same reduction for a number far above d², with a reciprocal as long as its quotient."""
        bits, n = x.bit_length(), self._bits
        reciprocal = ((mpz(1) << bits - 1) - 1) // self.value
        estimate = multiply(self._device, x >> n, reciprocal) >> bits - n - 1
        return x - multiply(self._device, estimate, self.value)


def _fold(x: mpz, bits: int) -> mpz:
    """x modulo 2^``bits`` − 1."""
    while high := x >> bits:
        x = f_mod_2exp(x, bits) + high
    return mpz(0) if x.bit_scan0() == bits else x
