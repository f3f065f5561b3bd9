"""Chooses the transform's length and the digit size, so that no coefficient reaches the prime."""

from dataclasses import dataclass
from functools import lru_cache

from megamul._integers.digits import digit_count
from megamul_rtl.isa.rows.commands import MAX_DIGIT_BITS, MIN_DIGIT_BITS
from megamul_rtl.solinas import P

MAX_OPERAND_BITS = 33_030_144
"""Half of a transform of 3·2^20 digits of 21 bits."""
SHORT_BITS = 128
"""The host may divide if the quotient or the divisor has no more bits than this. That takes linear time."""


@dataclass(frozen=True)
class Shape:
    length: int
    digit_bits: int

    @property
    def bits(self) -> int:
        return self.length * self.digit_bits


def check_size(name: str, bits: int) -> None:
    if bits > MAX_OPERAND_BITS:
        raise ValueError(f"{name} has {bits:,} bits, and the limit is {MAX_OPERAND_BITS:,}")


def summable(digit_bits: int) -> int:
    """How many products of two digits a coefficient can sum and stay below the prime."""
    return (P - 1) // ((1 << digit_bits) - 1) ** 2


def length_for(count: int) -> int:
    """The least 2^k or 3·2^k, with k >= 1, that is at least ``count``."""
    power = max(2, 1 << (count - 1).bit_length())
    return 3 * power // 4 if power >= 8 and count <= 3 * power // 4 else power


def length_before(length: int) -> int:
    """The next shorter length, or 0."""
    if length <= 4:
        return length - 2
    return 2 * length // 3 if length % 3 == 0 else 3 * length // 4


def _widest_digit(bits: int) -> int:
    """For a product whose shorter operand has this many bits."""
    sizes = range(MAX_DIGIT_BITS, MIN_DIGIT_BITS - 1, -1)
    return next(size for size in sizes if digit_count(bits, size) <= summable(size))


def narrowest_digit(bits: int, count: int) -> int:
    """The least digit size at which ``count`` digits hold this many bits."""
    return max(MIN_DIGIT_BITS, -(-bits // count))


@lru_cache(maxsize=1024)
def product_shape(a_bits: int, b_bits: int) -> Shape:
    """The shortest transform that holds every digit of the product, with the widest digits."""
    size = _widest_digit(min(a_bits, b_bits))
    coefficients = digit_count(a_bits, size) + digit_count(b_bits, size) - 1
    return Shape(length_for(max(coefficients, digit_count(a_bits + b_bits, size))), size)


@lru_cache(maxsize=1024)
def wrapped_shape(bits: int) -> Shape:
    """The shortest transform that multiplies modulo 2^K − 1 for some K >= ``bits``. K is its ``bits``."""
    length = length_for(digit_count(bits, _widest_digit(bits)))
    while length > summable(narrowest_digit(bits, length)):
        length = length_for(length + 1)
    return Shape(length, narrowest_digit(bits, length))
