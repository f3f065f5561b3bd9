"""Sums of products, for the reductions. The twin of ``ShapedMultiplier``, with no spectra to keep."""

from collections.abc import Sequence

from gmpy2 import mpz, xmpz

from megamul._driver.device import Device
from megamul._integers.on_lines import product


class LineMultiplier:
    """Whole products, or with ``wrapped_bits`` products modulo 2^``bits`` − 1, for at least so many bits."""

    def __init__(self, device: Device, wrapped_bits: int = 0) -> None:
        self._device = device
        self.bits = wrapped_bits and product.wrapping_bits(device, wrapped_bits)

    def transform(self, number: mpz) -> mpz:
        return number

    def sum_of_products(self, terms: Sequence[tuple[mpz, mpz]]) -> mpz:
        first, *others = (product.wrapped(self._device, a, b, self.bits) for a, b in terms)
        if not others:
            return first
        total = xmpz(first)
        for other in others:
            total += other
        return total.make_mpz()
