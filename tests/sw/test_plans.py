"""Products of any shape: right by every method, and with no cliff in their cycles."""

import random

import pytest
from gmpy2 import mpz

from megamul import Coprocessor
from megamul._integers.plans import Method, plan_product
from megamul._integers.product import ShapedMultiplier
from megamul._integers.shape import product_shape
from megamul_rtl.config import PRESETS
from small_chips import SMALL_CHIPS

BITS, HEADLINE = 1_179_648, 176_340
CHIPS = {"fast": PRESETS["fast"], "paper": PRESETS["paper"], "shuttle": PRESETS["shuttle"]} | {
    name: SMALL_CHIPS[name] for name in ("mini", "2 lanes", "4 lanes", "8 lanes")
}


def number(bits, seed=0):
    return mpz(random.Random(bits + seed).getrandbits(bits)).bit_set(bits - 1)


def ones(bits):
    return (mpz(1) << bits) - 1


def cycles(a, b, config="fast", backend="model"):
    with Coprocessor(config, backend=backend) as chip:
        right = chip.multiply(a, b) == a * b
    assert right
    return chip.cycles


@pytest.mark.parametrize(
    "bits", [79_872, 589_824, 786_432, BITS, pytest.param(2_260_992, marks=pytest.mark.slow)]
)
def test_there_is_no_cliff_past_a_full_transform(bits):
    assert product_shape(bits + 1, bits + 1).length > product_shape(bits, bits).length
    for other in (lambda n: number(n, seed=1), number):
        full, past, tenth = (cycles(number(n), other(n)) for n in (bits, bits + 1, bits * 11 // 10))
        assert past <= 1.05 * full
        assert tenth <= 1.4 * full


@pytest.mark.parametrize("bits", [1, 64, 1_000, 10_000])
def test_a_long_operand_times_a_short_one(bits):
    assert cycles(number(BITS), number(bits)) == cycles(ones(bits), ones(BITS)) <= 0.27 * HEADLINE


@pytest.mark.parametrize(
    ("long", "short", "expected"),
    [
        (786_432, 786_432, 116_908),
        (BITS, BITS, HEADLINE),
        (BITS + 1, BITS + 1, 176_499),
        (1_297_613, 1_297_613, 207_624),
        (BITS, 10_000, 46_513),
    ],
)
def test_the_cycles_in_the_benchmarks(long, short, expected):
    assert cycles(ones(long), ones(short) - 2) == expected


@pytest.mark.parametrize("name", CHIPS)
def test_each_method_is_right_for_the_longest_carries_and_beats_a_whole_product(name):
    config, seeded, seen = CHIPS[name], random.Random(name), set()
    for _ in range(60):
        long = int(2 ** seeded.uniform(8, 15 if name == "mini" else 17))
        short = seeded.choice([long, seeded.randint(1, long), int(long ** seeded.random())])
        method = plan_product(config, long, short, False).method
        if method is not Method.WHOLE:
            seen.add(method)
            a, b = number(long), number(short, seed=1)
            with Coprocessor(config, backend="model") as whole:
                ShapedMultiplier(whole._device, product_shape(long, short)).sum_of_products([(a, b)])
            assert cycles(a, b, config) <= whole.cycles
            cycles(ones(long), ones(short), config)
            cycles(mpz(1) << long - 1, mpz(1) << short - 1, config)
    assert Method.WRAPPED in seen
    assert Method.BLOCKS in seen or name == "8 lanes"  # whose cache is too small for two useful blocks


@pytest.mark.parametrize(("long", "short", "method"), [(2_700, 2_700, "WRAPPED"), (40_000, 200, "BLOCKS")])
def test_each_method_on_rtl(long, short, method):
    assert plan_product(PRESETS["mini"], long, short, False).method is Method[method]
    a, b = ones(long), ones(short) - 2
    assert cycles(a, b, "mini", "rtl") == cycles(a, b, "mini")
