"""Between a natural number and its digits, in linear time.

Eight digits of b bits fill exactly b bytes. So every eighth digit lies at the same bit of its byte, and a
strided view of the number's bytes reaches all of those at once.
"""

import numpy as np
from gmpy2 import mpz

from megamul._driver.program import Vector, padded


def digit_count(bits: int, digit_bits: int) -> int:
    return -(-bits // digit_bits)


def split(number: mpz, digit_bits: int) -> Vector:
    """The digits, the least significant first. Zero has one."""
    count = max(1, digit_count(number.bit_length(), digit_bits))
    groups = -(-count // 8)
    data = number.to_bytes(groups * digit_bits + 8, "little")
    words_at = np.ndarray((groups, digit_bits), "<u8", data, strides=(digit_bits, 1))
    byte, bit = np.divmod(np.arange(8, dtype=np.uint64) * digit_bits, 8)
    digits: Vector = words_at[:, byte] >> bit & (1 << digit_bits) - 1
    return digits.astype(np.uint32).ravel()[:count]


def join(values: Vector, digit_bits: int) -> mpz:
    """The sum of ``values[i]`` · 2^(i·``digit_bits``), for digits or for whole words."""
    if values.dtype == np.uint32:
        return _pack(values, digit_bits)
    total = mpz(0)
    for shift in range(0, 64, digit_bits):
        digits = values >> np.uint64(shift) & np.uint64((1 << digit_bits) - 1)
        total += _pack(digits, digit_bits) << shift
    return total


def _pack(digits: Vector, digit_bits: int) -> mpz:
    groups = padded(digits, 8).reshape(-1, 8)
    data = np.zeros(len(groups) * digit_bits + 8, np.uint8)
    for i in range(8):
        byte, bit = divmod(i * digit_bits, 8)
        words = np.ndarray(len(groups), "<u8", data.data, byte, (digit_bits,))
        words |= groups[:, i].astype(np.uint64) << bit
    return mpz.from_bytes(data.tobytes(), "little")
