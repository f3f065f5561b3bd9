"""Digits, and the choice of their size and number."""

import numpy as np
import pytest
from gmpy2 import mpz
from hypothesis import given
from hypothesis import strategies as st

from megamul._integers.digits import join, split
from megamul._integers.shape import MAX_OPERAND_BITS, Shape, product_shape, wrapped_shape
from megamul_rtl.solinas import P

DIGIT_BITS = st.integers(16, 31)
OPERAND_BITS = st.integers(1, 200) | st.integers(1, 50_000) | st.integers(1, MAX_OPERAND_BITS)
LENGTHS = sorted(n for k in range(1, 23) for n in (2**k, 3 * 2**k))


@given(st.binary(max_size=100), DIGIT_BITS)
def test_split_gives_the_digits_and_join_undoes_it(data, size):
    number = int.from_bytes(data)
    expected = [number >> shift & (1 << size) - 1 for shift in range(0, max(1, number.bit_length()), size)]
    assert split(mpz(number), size).tolist() == expected
    assert join(np.array(expected, np.uint32), size) == number


@given(st.lists(st.integers(0, 2**64 - 1) | st.just(2**64 - 1), min_size=1), DIGIT_BITS)
def test_join_adds_up_whole_words(words, size):
    assert join(np.array(words, np.uint64), size) == sum(word << i * size for i, word in enumerate(words))


@pytest.mark.parametrize(
    ("bits", "length", "size"),
    [
        (62, 4, 31),
        (5_376, 384, 28),
        (786_432, 65_536, 24),
        (1_179_648, 98_304, 24),
        (MAX_OPERAND_BITS, 3 << 20, 21),
    ],
)
def test_the_largest_operands_of_a_length(bits, length, size):
    assert product_shape(bits, bits) == Shape(length, size)
    assert product_shape(bits + 1, bits + 1).length > length


@given(OPERAND_BITS, OPERAND_BITS)
def test_no_shorter_transform_and_no_wider_digit_would_do(a_bits, b_bits):
    def fits(length, size):
        a, b = -(-a_bits // size), -(-b_bits // size)
        return min(a, b) * (2**size - 1) ** 2 < P and a + b - 1 <= length and a_bits + b_bits <= length * size

    best = next(Shape(n, size) for n in LENGTHS for size in range(31, 15, -1) if fits(n, size))
    assert product_shape(a_bits, b_bits) == best


@given(OPERAND_BITS)
def test_a_wrapped_product_cannot_overflow_and_is_as_short_as_can_be(bits):
    def fits(length, size):
        return length * (2**size - 1) ** 2 < P and length * size >= bits

    best = next(Shape(n, size) for n in LENGTHS for size in range(16, 32) if fits(n, size))
    assert wrapped_shape(bits) == best
