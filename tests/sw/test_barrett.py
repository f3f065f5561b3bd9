"""Modular products and powers."""

import itertools
import random
import tracemalloc

import pytest
from gmpy2 import mpz
from hypothesis import given, settings
from hypothesis import strategies as st

from megamul import Coprocessor
from megamul._integers.barrett import Modulus
from megamul_rtl.config import PRESETS
from small_chips import SMALL_CHIPS

CONFIGS = st.sampled_from([*SMALL_CHIPS.values(), PRESETS["fast"]])


def number(bits, seed=0):
    return mpz(random.Random(bits + seed).getrandbits(bits)).bit_set(bits - 1)


@st.composite
def numbers(draw, largest):
    """Of either sign, of any size, and often next to a power of two, where Barrett's estimate is worst."""
    bits = int(largest ** draw(st.floats(0, 1)))
    magnitude = draw(st.sampled_from([number(bits), number(bits, 1), 2**bits - 1, 2**bits, 2**bits + 1]))
    return magnitude * draw(st.sampled_from([1, 1, -1]))


@settings(max_examples=200)
@given(CONFIGS, numbers(20_000), numbers(20_000), numbers(8_000))
def test_mulmod_agrees_with_python(config, a, b, d):
    with Coprocessor(config, backend="model") as chip:
        for x, y in ((a, b), (d - 1, d - 1), (d - 1, a), (a * d, b), (a % d, b % d)):
            assert chip.mulmod(x, y, d) == x * y % d


@settings(max_examples=40)
@given(numbers(1_000), numbers(150).map(abs) | st.integers(0, 40), numbers(1_000))
def test_powmod_agrees_with_python(base, exponent, d):
    with Coprocessor("mini", backend="model") as chip:
        assert chip.powmod(base, exponent, d) == pow(int(base), int(exponent), int(d))


@pytest.mark.parametrize(
    ("a", "b", "d", "expected"),
    [
        (0x6E63593A, 0x6E63593A, 0x7FE01001, 364272609),
        (3780255914740878, 3724197286470134, 4503599627370486, 229641522601752),
        (2**300 - 2, 2**300 - 2, 2**300 - 1, 1),
    ],
)
def test_products_that_other_reducers_got_wrong(backend, preset, a, b, d, expected):
    with Coprocessor(preset, backend=backend) as chip:
        assert chip.mulmod(a, b, d) == expected


@pytest.mark.parametrize("name", ["mini", "4 lanes"])
@pytest.mark.parametrize("bits", [30, 696, 1_300, 1_856, 5_376, 9_000])
def test_a_sum_of_the_largest_products_does_not_overflow(name, bits):
    d = (mpz(1) << bits) - 1
    modulus = Modulus(Coprocessor(SMALL_CHIPS[name], backend="model")._device, d)
    kept = modulus.transform(-1)
    terms = [(kept, d - 2), (d - 3, d - 4), (kept, kept), (d - 1, d - 1), (0, kept)] * 8
    assert modulus.sum_of_products(terms) == (2 + 12 + 1 + 1) * 8
    assert modulus.sum_of_products([]) == 0


@pytest.mark.parametrize("offset", [-1, 0, 1])
@pytest.mark.parametrize("k", [127, 129, 521, 1_344, 5_376])
def test_a_modulus_next_to_a_power_of_two(k, offset):
    d = 2**k + offset
    edges = [0, 1, -1, d - 1, d, 2**k, 2**k - 1, number(k), -number(k - 1), number(7 * k + 5), -(d**3) - 1]
    with Coprocessor("mini", backend="model") as chip:
        for a, b in itertools.combinations_with_replacement(edges, 2):
            assert chip.mulmod(a, b, d) == a * b % d
        assert chip.mulmod(number(k), 3, -d) == number(k) * 3 % -d
        assert chip.powmod(-3, 2**20 + 77, d) == pow(-3, 2**20 + 77, d)


@pytest.mark.parametrize(("k", "offset", "share"), [(100_003, -1, 1), (100_003, 1, 1), (98_304, -1, 0.55)])
def test_it_takes_one_product_or_if_it_fills_a_transform_half_of_one(k, offset, share):
    a, b, d = number(k - 1), number(k - 1, seed=1), 2**k + offset
    with Coprocessor(backend="model") as chip, Coprocessor(backend="model") as plain:
        assert chip.mulmod(a, b, d) == plain.multiply(a, b) % d
    assert chip.cycles <= share * plain.cycles


def test_a_long_exponent_starts_at_once():
    """Its windows are found as they are needed, so nothing grows with the exponent but its digits."""

    def stop(cycles):
        raise InterruptedError

    chip, exponent = Coprocessor("mini", backend="model", progress=stop), number(1_000_000)
    with pytest.raises(InterruptedError):
        chip.multiply(2, 3)
    tracemalloc.start()
    with pytest.raises(InterruptedError):
        chip.powmod(3, exponent, 1_000_003)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3 * exponent.bit_length()


def test_nothing_is_transformed_twice():
    d, a, b = number(1_700), number(1_699), number(1_698)
    full, wrapped = 7 * 128 // 2, 6 * 64 // 2  # cycles of a transform, on one lane
    chip = Coprocessor("mini", backend="model")

    def transform_cycles(work):
        before = chip.counters
        work()
        return (chip.counters - before).transform_cycles

    reduction = 2 * full + 2 * wrapped
    assert transform_cycles(lambda: chip.mulmod(a, b, d)) == 3 * full + reduction + full + wrapped
    assert transform_cycles(lambda: chip.mulmod(a, b, d)) == 3 * full + reduction
    assert transform_cycles(lambda: chip.mulmod(a, a, d)) == 2 * full + reduction
    modulus = chip._modulus(d)
    x, y = modulus.transform(a), modulus.transform(b)
    assert transform_cycles(lambda: modulus.sum_of_products([(x, y), (y, y)])) == full + reduction


def test_a_first_full_size_mulmod_on_rtl():
    d, a, b = number(785_000), number(784_999), number(784_999, seed=1)
    with Coprocessor("paper") as chip:
        assert chip.mulmod(a, b, d) == a * b % d
    assert chip.cycles <= 1_100_000
