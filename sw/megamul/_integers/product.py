"""Products of natural numbers by the fast schedule."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from gmpy2 import mpz

from megamul._driver.convolution import Convolver, Operand, Spectrum
from megamul._driver.device import Device
from megamul._integers.digits import digit_count, join, split
from megamul._integers.shape import Shape, product_shape


def multiply(device: Device, a: mpz, b: mpz) -> mpz:
    if not a or not b:
        return mpz(0)
    return Multiplier(device, product_shape(a.bit_length(), b.bit_length())).sum_of_products([(a, b)])


@dataclass(frozen=True, eq=False)
class Transformed:
    """A number with its spectrum, which saves one transform in every product that it enters."""

    value: mpz
    spectrum: Spectrum


Factor: TypeAlias = mpz | Transformed


def value_of(factor: Factor) -> mpz:
    return factor.value if isinstance(factor, Transformed) else factor


class Multiplier:
    """Products in one shape, which can therefore share spectra. The caller sees to it that they fit."""

    def __init__(self, device: Device, shape: Shape) -> None:
        self.shape = shape
        self._convolver = Convolver(device, shape.length)

    def transform(self, number: mpz) -> Transformed:
        return Transformed(number, self._convolver.spectrum(split(number, self.shape.digit_bits)))

    def sum_of_products(self, terms: Sequence[tuple[Factor, Factor]]) -> mpz:
        """The sum, with one inverse transform. If it has too many bits, a number congruent to it.

        The modulus is then 2^``shape.bits`` − 1.
        """
        length, size = self.shape.length, self.shape.digit_bits
        bits = max(value_of(a).bit_length() + value_of(b).bit_length() for a, b in terms)
        count = max(1, digit_count(bits + (len(terms) - 1).bit_length(), size))
        # The chip would drop a carry out of the last digit, so then the host adds up the coefficients.
        carry_bits = size if count <= length else None
        operands = [self._operands(a, b) for a, b in terms]
        return join(self._convolver.convolve(operands, min(count, length), digit_bits=carry_bits), size)

    def _operands(self, a: Factor, b: Factor) -> tuple[Operand, Operand]:
        first = self._operand(a)
        return first, first if a == b else self._operand(b)

    def _operand(self, factor: Factor) -> Operand:
        return factor.spectrum if isinstance(factor, Transformed) else split(factor, self.shape.digit_bits)
