"""Between a natural number and its digits, in linear time.

A few digits, eight at most, fill whole bytes. So digits that far apart lie at the same bit of their bytes,
and a strided view of the number's bytes reaches all of those at once.
"""

import math

import numpy as np
from gmpy2 import mpz, xmpz

from megamul._driver.program import Vector
from megamul._integers import limbs


def digit_count(bits: int, digit_bits: int) -> int:
    return -(-bits // digit_bits)


def split(number: mpz, digit_bits: int) -> Vector:
    """The digits, the least significant first. Zero has one."""
    count = max(1, digit_count(number.bit_length(), digit_bits))
    period = 8 // math.gcd(8, digit_bits)
    data = limbs.bytes_of(number, count * digit_bits // 8 + 8)
    digits = np.empty(count, np.uint32)
    for phase in range(min(period, count)):
        byte, bit = divmod(phase * digit_bits, 8)
        share = digits[phase::period]
        kind = np.uint32 if bit + digit_bits <= 32 else np.uint64
        source = np.ndarray(len(share), kind, data.data, byte, (period * digit_bits // 8,))
        share[:] = source >> bit if bit else source
    digits &= (1 << digit_bits) - 1
    return digits


def join(values: Vector, digit_bits: int) -> mpz:
    """The sum of ``values[i]`` · 2^(i·``digit_bits``). A value may have more bits than a digit.

    Those of one phase are too far apart to overlap, so they are stored side by side, and GMP adds the phases.
    """
    if values.itemsize == 4:  # in pairs, there are half as many values and phases
        pairs = values[::2].astype(np.uint64)
        pairs[: len(values) // 2] += np.left_shift(values[1::2], digit_bits, dtype=np.uint64)
        values, digit_bits = pairs, 2 * digit_bits
    whole = 8 // math.gcd(8, digit_bits)
    period = whole * digit_count(8 * values.itemsize, whole * digit_bits)
    size = len(values) * digit_bits // 8 + values.itemsize
    total, part = xmpz(), xmpz()
    for phase in range(min(period, len(values))):
        byte, bit = divmod(phase * digit_bits, 8)
        share, number = values[phase::period], part if phase else total
        data = limbs.blank(number, size)
        np.ndarray(len(share), values.dtype, data.data, byte, (period * digit_bits // 8,))[:] = share
        limbs.finish(number, size)
        if bit:
            part <<= bit
        if phase:
            total += part
    return total.make_mpz()
