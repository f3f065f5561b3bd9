"""Arithmetic modulo a big number d of n bits, by Barrett's reduction.

For x < 2^2n, with the constant u = (2^(2n−1) − 1) div d < 2^n, the estimate q = (x >> n)·u >> (n − 1) falls
short of x/d by less than 5. So x − q·d < 2^(n+3), and q·d is needed only modulo 2^K − 1 for a K above that:
a wrapped product, at half the length. The spectra of u and d are computed once.

The host only adds, shifts, and divides where the quotient or the divisor is short, all in linear time.
"""

from collections.abc import Iterable
from functools import cached_property

from gmpy2 import mpz

from megamul._driver.device import Device
from megamul._integers.digits import digit_count
from megamul._integers.product import Factor, Multiplier, Transformed, multiply, value_of
from megamul._integers.shape import Shape, check_size, narrowest_digit, product_shape, summable, wrapped_shape

SHORT_BITS = 128
"""The host may divide if the quotient or the divisor has no more bits than this."""


class Modulus:
    """The integers modulo ``value`` > 0. Every result lies in [0, ``value``).

    A factor is any integer, or what ``transform`` made of one.
    """

    def __init__(self, device: Device, value: int | mpz) -> None:
        self.value = mpz(value)
        if self.value <= 0:
            raise ValueError("the modulus must be positive")
        self._bits = bits = self.value.bit_length()
        check_size("the modulus", bits)
        self._device = device
        # The narrowest digits that fit the shortest transform leave the most room for sums.
        length = product_shape(bits, bits).length
        size = narrowest_digit(bits, length // 2)
        self._terms_at_once = summable(size) // digit_count(bits, size)
        self._full = Multiplier(device, Shape(length, size))
        self._wrapped = Multiplier(device, wrapped_shape(bits + 4))

    def transform(self, number: int | mpz) -> Transformed:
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
            return self.reduce(sum(map(self._full.sum_of_products, groups)))

    def power(self, base: int | mpz, exponent: int | mpz) -> mpz:
        """``base`` to the power ``exponent`` >= 0, by sliding windows over a table of spectra."""
        with self._device.operation():
            if not exponent:
                return self.reduce(1)
            (first, _), *windows = _windows(mpz(exponent))
            table = self._odd_powers(self.reduce(base), max([first, *(digit for digit, _ in windows)]))
            spectra = {digit: self.transform(table[digit]) for digit in {d for d, _ in windows if d}}
            result = table[first]
            for digit, squarings in windows:
                for _ in range(squarings):
                    result = self.multiply(result, result)
                if digit:
                    result = self.multiply(result, spectra[digit])
            return result

    def reduce(self, number: int | mpz) -> mpz:
        with self._device.operation():
            x, d, n = abs(mpz(number)), self.value, self._bits
            if min(n, x.bit_length() - n) <= SHORT_BITS:
                return mpz(number) % d
            if x.bit_length() > 2 * n + SHORT_BITS:
                x = self._shorten(x)
            else:
                x %= d << n
                estimate = self._full.sum_of_products([(x >> n, self._reciprocal)]) >> n - 1
                x = _fold(
                    x - self._wrapped.sum_of_products([(estimate, self._divisor)]), self._wrapped.shape.bits
                )
            return (x if number > 0 else -x) % d

    @cached_property
    def _reciprocal(self) -> Transformed:
        return self._full.transform(((mpz(1) << 2 * self._bits - 1) - 1) // self.value)

    @cached_property
    def _divisor(self) -> Transformed:
        return self._wrapped.transform(self.value)

    def _factor(self, factor: Factor) -> Factor:
        return factor if isinstance(factor, Transformed) else self.reduce(factor)

    def _shorten(self, x: mpz) -> mpz:
        """The same reduction for a number far above d², with a reciprocal as long as its quotient."""
        bits, n = x.bit_length(), self._bits
        reciprocal = ((mpz(1) << bits - 1) - 1) // self.value
        estimate = multiply(self._device, x >> n, reciprocal) >> bits - n - 1
        return x - multiply(self._device, estimate, self.value)

    def _odd_powers(self, base: mpz, highest: int) -> dict[int, mpz]:
        table = {1: base}
        if highest > 1:
            square = self.transform(self.multiply(base, base))
            for exponent in range(3, highest + 1, 2):
                table[exponent] = self.multiply(table[exponent - 2], square)
        return table


def _fold(x: mpz, bits: int) -> mpz:
    """x modulo 2^``bits`` − 1. One addition leaves a short quotient."""
    mask = (mpz(1) << bits) - 1
    return ((x >> bits) + (x & mask)) % mask


def _windows(exponent: mpz) -> list[tuple[int, int]]:
    """From the top down, each odd digit with the squarings that come before it. A last digit may be 0."""
    bits = exponent.bit_length()
    width = min(range(1, 7), key=lambda width: (1 << width - 1) + bits / (width + 1))
    windows = []
    top = done = bits
    while top := exponent[:top].bit_length():
        top, end = exponent.bit_scan1(max(0, top - width)), top
        windows.append((int(exponent[top:end]), done - top))
        done = top
    return [*windows, (0, done)]
