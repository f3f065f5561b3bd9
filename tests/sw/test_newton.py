"""Quotients and square roots, against Python's."""

import math
import random

import gmpy2
import pytest
from gmpy2 import mpz
from hypothesis import given, settings
from hypothesis import strategies as st

from megamul import Coprocessor
from megamul._integers import newton


def number(bits, seed=0):
    return random.Random(bits + seed).getrandbits(bits) | 1 << bits - 1


@st.composite
def numbers(draw, largest):
    """Of any size, and often next to a power of two, where a truncation loses most."""
    bits = int(largest ** draw(st.floats(0, 1)))
    return draw(st.sampled_from([number(bits), number(bits, 1), 2**bits - 1, 2**bits, 2**bits + 1]))


@pytest.fixture(scope="module")
def chip():
    with Coprocessor(backend="model") as chip:
        yield chip


@given(numbers(20_000), numbers(20_000), st.sampled_from([1, -1]), st.sampled_from([1, -1]))
def test_divmod_agrees_with_python(chip, q, b, sign, divisor_sign):
    for a in (q * b, q * b - 1, q * b + b // 2, q):
        assert chip.divmod(sign * a, divisor_sign * b) == divmod(sign * a, divisor_sign * b)


@given(numbers(20_000))
def test_isqrt_agrees_with_python(chip, root):
    for a in (root**2 - 1, root**2, root**2 + 1, root**2 + root, root**2 + 2 * root, root):
        assert chip.isqrt(a) == math.isqrt(a)


@settings(max_examples=60)
@given(numbers(3_000), st.integers(1, 3_000))
def test_the_iterations_keep_their_bounds(chip, b, places):
    """``divide`` would hide a poor estimate, by a long division on the host."""
    bits, half = b.bit_length(), (b.bit_length() + 1) // 2
    assert abs(newton.reciprocal(chip._device, mpz(b), places) - (1 << bits + places) // b) <= 2
    assert (
        abs(newton._inverse_root(chip._device, mpz(b), places) - math.isqrt(4 ** (half + places) // b)) <= 2
    )


def test_the_host_divides_only_for_a_short_quotient(chip, monkeypatch):
    quotients = []
    monkeypatch.setattr(
        newton, "divmod", lambda a, b: quotients.append(a // b) or divmod(a, b), raising=False
    )
    for a, b in ((number(9_000), number(200)), (-(2**9_000), 2**4_000 - 1), (2**9_000 - 1, 2**8_800)):
        assert chip.divmod(a, b) == divmod(a, b)
    assert len(quotients) == 3 and max(map(abs, quotients)) <= 4


def test_results_have_the_operands_type(chip):
    assert [type(result) for result in (*chip.divmod(0, 5), chip.isqrt(0))] == [int] * 3
    assert [type(result) for result in (*chip.divmod(7, mpz(5)), chip.isqrt(mpz(7)))] == [mpz] * 3


def test_small_ones(backend, preset):
    with Coprocessor(preset, backend=backend) as chip:
        assert chip.divmod(-(3**180), 5**60) == divmod(-(3**180), 5**60)
        assert chip.isqrt(3**101) == math.isqrt(3**101)


@pytest.mark.slow
def test_the_cycles_at_a_million_bits():
    a, b = mpz(number(2 * 1_179_648)), mpz(number(1_179_648))
    with Coprocessor(backend="model") as division, Coprocessor(backend="model") as root:
        assert division.divmod(a, b) == divmod(a, b)
        assert root.isqrt(a) == gmpy2.isqrt(a)
    assert (division.cycles, root.cycles) == (619_072, 471_150)
