"""Products of natural numbers by the fast schedule."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from gmpy2 import f_mod_2exp, mpz

from megamul._driver.convolution import Convolver, Operand, Spectrum
from megamul._driver.device import Device
from megamul._driver.lines.program import works_on_lines
from megamul._driver.program import padded
from megamul._integers.digits import digit_count, join, split
from megamul._integers.on_lines import product as on_lines
from megamul._integers.on_lines.factors import LineMultiplier
from megamul._integers.plans import Method, block_step, chip_keeps_carry, plan_product
from megamul._integers.shape import Shape, wrapped_shape


def multiply(device: Device, a: mpz, b: mpz) -> mpz:
    if works_on_lines(device.config):
        return on_lines.multiply(device, a, b)
    if not a or not b:
        return mpz(0)
    if a.bit_length() < b.bit_length():
        a, b = b, a
    method, shape, _ = plan_product(device.config, a.bit_length(), b.bit_length(), a == b)
    if method is Method.WRAPPED:
        return _wrapped_and_low(device, shape, a, b)
    if method is Method.BLOCKS:
        return _in_blocks(device, shape, a, b)
    return ShapedMultiplier(device, shape).sum_of_products([(a, b)])


def multiply_wrapped(device: Device, a: mpz, b: mpz, bits: int) -> mpz:
    """A number that is a·b modulo 2^``bits`` − 1, for a and b below that.

    If the bits fill a transform exactly, it has half the length of the whole product's.
    """
    worth_wrapping = 3 * bits < 2 * (a.bit_length() + b.bit_length())
    if worth_wrapping and works_on_lines(device.config):
        return on_lines.wrapped(device, a, b, bits)
    if worth_wrapping and (shape := wrapped_shape(bits)).bits == bits:
        return ShapedMultiplier(device, shape).sum_of_products([(a, b)])
    return multiply(device, a, b)


def _wrapped_and_low(device: Device, shape: Shape, a: mpz, b: mpz) -> mpz:
    """If the coefficients add up to a·b = L + H·2^K, the wrapped ones add up to L + H.

    H is short, so it is the difference of the low bits of those two sums.
    """
    bits = a.bit_length() + b.bit_length() - shape.bits
    wrapped = ShapedMultiplier(device, shape).sum_of_products([(a, b)])
    low = multiply(device, f_mod_2exp(a, bits), f_mod_2exp(b, bits))
    high = f_mod_2exp(f_mod_2exp(wrapped, bits) - low, bits)
    return wrapped - high + (high << shape.bits)


def _in_blocks(device: Device, shape: Shape, long: mpz, short: mpz) -> mpz:
    """Each block's product runs on into the next block, by the short operand's length."""
    size = shape.digit_bits
    factor = split(short, size)
    step = block_step(device.config, shape.length, len(factor))
    blocks = padded(split(long, size), step).reshape(-1, step)
    products = Convolver(device, shape.length).convolve_each(blocks, factor, step + len(factor), size)
    digits = np.zeros((len(blocks) + 1, step), np.uint32)
    digits[:-1] = products[:, :step]
    digits[1:, : len(factor)] += products[:, step:]
    return join(digits.ravel(), size)


@dataclass(frozen=True, eq=False)
class Transformed:
    """A number with its spectrum, which saves one transform in every product that it enters."""

    value: mpz
    spectrum: Spectrum


Factor: TypeAlias = mpz | Transformed


def value_of(factor: Factor) -> mpz:
    return factor.value if isinstance(factor, Transformed) else factor


class ShapedMultiplier:
    """Products in one shape, which can therefore share spectra. The caller sees to it that they fit."""

    def __init__(self, device: Device, shape: Shape) -> None:
        self.shape = shape
        self.bits = shape.bits
        self._convolver = Convolver(device, shape.length)
        self._keeps_carry = chip_keeps_carry(device.config, shape.length)

    def transform(self, number: mpz) -> Transformed:
        return Transformed(number, self._convolver.spectrum(split(number, self.shape.digit_bits)))

    def sum_of_products(self, terms: Sequence[tuple[Factor, Factor]]) -> mpz:
        """The sum, with one inverse transform. If it has too many bits, a number congruent to it.

        The modulus is then 2^``shape.bits`` − 1.
        """
        length, size = self.shape.length, self.shape.digit_bits
        bits = max(value_of(a).bit_length() + value_of(b).bit_length() for a, b in terms)
        count = max(1, digit_count(bits + (len(terms) - 1).bit_length(), size))
        wraps = count > length
        values = self._convolver.convolve(
            [self._operands(a, b) for a, b in terms],
            min(count, length),
            digit_bits=size if self._keeps_carry or not wraps else None,
            keep_carry=wraps,
        )
        return join(values, size)

    def _operands(self, a: Factor, b: Factor) -> tuple[Operand, Operand]:
        first = self._operand(a)
        return first, first if a == b else self._operand(b)

    def _operand(self, factor: Factor) -> Operand:
        return factor.spectrum if isinstance(factor, Transformed) else split(factor, self.shape.digit_bits)


def wrapping_multiplier(device: Device, bits: int) -> ShapedMultiplier | LineMultiplier:
    """Of products modulo 2^K − 1, where K is its ``bits``, and at least these."""
    return (
        LineMultiplier(device, bits)
        if works_on_lines(device.config)
        else ShapedMultiplier(device, wrapped_shape(bits))
    )
