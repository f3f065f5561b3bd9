"""Every call gives on the high-radix datapath what it gives on the other, and in how many cycles."""

import random

import gmpy2
import pytest
from gmpy2 import mpz

from megamul import MAX_OPERAND_BITS, Config, Coprocessor
from megamul._integers import limbs
from megamul._integers.on_lines.plans import Way, choose, wrappings
from megamul_rtl.config import PRESETS
from megamul_rtl.solinas import P
from small_chips import SMALL_HIGH_RADIX

HEADLINE = 1_179_648
HEADLINE_CYCLES = 26_885
SMALL = PRESETS["mini_turbo"]


def number(bits, seed=0):
    return mpz(random.Random(bits + seed).getrandbits(bits) | 1 << bits - 1)


def cycles_of(a_bits, b_bits, preset="turbo", backend="model"):
    """With no ``b_bits``, of a square."""
    a = number(a_bits)
    b = number(b_bits, seed=1) if b_bits else a
    with Coprocessor(preset, backend=backend) as chip:
        right = chip.multiply(a, b) == a * b
    assert right
    return chip.cycles


def test_the_headline_product_on_the_verilog_of_turbo():
    assert cycles_of(HEADLINE, HEADLINE, backend="rtl") == HEADLINE_CYCLES


@pytest.mark.parametrize(
    ("a_bits", "b_bits", "cycles"),
    [
        (HEADLINE, HEADLINE, HEADLINE_CYCLES),
        (HEADLINE, None, 20_121),
        (786_432, 786_432, 18_357),
        pytest.param(10 * HEADLINE, 10 * HEADLINE, 1_027_995, marks=pytest.mark.slow),
    ],
)
def test_the_published_cycles(a_bits, b_bits, cycles):
    assert cycles_of(a_bits, b_bits) == cycles


@pytest.mark.parametrize(
    ("a_bits", "b_bits", "share"),
    [
        (HEADLINE + 1, HEADLINE + 1, 1.05),
        (HEADLINE * 11 // 10, HEADLINE * 11 // 10, 1.4),
        (HEADLINE, 10_000, 0.5),
        (HEADLINE, 1, 0.5),
    ],
)
def test_no_cliffs(a_bits, b_bits, share):
    assert cycles_of(a_bits, b_bits) <= share * HEADLINE_CYCLES


@pytest.mark.slow
@pytest.mark.parametrize(
    ("a_bits", "b_bits"),
    [(100_000, 100_000), (106_496, None), (100_000, 1), (300_000, 100_000), (2_400_000, 2_400_000)],
)
def test_it_is_never_slower_than_fast(a_bits, b_bits):
    assert cycles_of(a_bits, b_bits) < cycles_of(a_bits, b_bits, "fast")


def patterns(bits):
    """Beside a random number, those with the largest coefficients of either sign, and the sparsest."""
    ones = gmpy2.bit_mask(bits)
    return [
        number(bits),
        ones,
        ones >> bits // 2 << bits // 2,
        mpz(1) << bits - 1,
        (mpz(1) << bits - 1) + (ones >> bits // 2 + 1),
    ]


@pytest.mark.slow
def test_every_way_to_multiply_at_the_edges_of_its_sizes():
    edges = {
        size // parts + more
        for size in wrappings(SMALL)
        if size < 20_000
        for parts in (1, 2)
        for more in (-1, 0, 1)
    }
    lengths, draw = sorted({1, 64, *edges, 14_000, 18_432, 40_000, 80_000, 100_000}), random.Random(1)
    pairs = [(bits, bits) for bits in lengths] + [sorted(draw.sample(lengths, 2))[::-1] for _ in range(40)]
    with Coprocessor(SMALL, backend="model") as chip:
        for long, short in pairs:
            for a in patterns(long) if long < 10_000 else patterns(long)[:2]:
                for b in (a if long == short else number(short), draw.choice(patterns(short))):
                    assert chip.multiply(a, -b) == -a * b, (long, short)
    assert {choose(SMALL, *pair, False).way for pair in pairs} == set(Way)


@pytest.mark.parametrize("high_bits", [1, 100, 1_000, 2_200])
@pytest.mark.parametrize("difference", [-2, -1, 0, 1])
def test_an_operand_whose_parts_nearly_cancel(high_bits, difference):
    """Modulo 2^K + 1 it is that difference, and −1 is the one residue that does not fit K bits."""
    half = max(bits for bits, wrapping in wrappings(SMALL).items() if wrapping.halves) // 2
    high = number(high_bits) + 1
    a, mersenne = (high << half) + high + difference, gmpy2.bit_mask(2 * half)
    with Coprocessor(SMALL, backend="model") as chip:
        for b in (a, a + 2, number(half), number(half // 3), (high + 1 << half) - 1):
            assert chip.multiply(a, b) == a * b
            assert chip.mulmod(a, b, mersenne) == a * b % mersenne


@pytest.mark.parametrize("bits", [200, 1_532, 1_533, 4_604, 4_605, 6_140, 9_212, 9_213, 12_000])
def test_modular_arithmetic_division_and_roots(bits):
    a, b, d = number(bits, 1), number(bits, 2), number(bits)
    with Coprocessor(SMALL, backend="model") as chip:
        for modulus in (d, gmpy2.bit_mask(bits + 4), (mpz(1) << bits) + 1):
            assert chip.mulmod(a, b, modulus) == a * b % modulus
            assert chip.mulmod(-1, -2, modulus) == 2
        assert chip.powmod(a, 11, d) == pow(a, 11, d)
        assert chip.divmod(a * b + 5, -d) == divmod(a * b + 5, -d)
        assert chip.isqrt(a * b) == gmpy2.isqrt(a * b)


@pytest.mark.parametrize("negacyclic", [False, True])
@pytest.mark.parametrize(
    ("config", "length"),
    [*((SMALL, n) for n in (2, 32, 64, 128, 256, 2048)), ("turbo", 8), ("turbo", 32_768), ("turbo", 65_536)],
    ids=lambda value: value if isinstance(value, int | str) else "small",
)
def test_polynomials_agree_with_the_other_datapath(config, length, negacyclic):
    draw = random.Random(length)
    f, g = ([draw.randrange(P) for _ in range(length)] for _ in range(2))
    with Coprocessor(config, backend="model") as chip, Coprocessor("fast", backend="model") as other:
        spectrum = chip.ntt(f, P, negacyclic=negacyclic)
        assert spectrum == other.ntt(f, P, negacyclic=negacyclic)
        assert chip.intt(spectrum, P, negacyclic=negacyclic) == f
        for q, n in ((P, length), (3329, length), (2048, length - 1), (2**61 - 1, min(length, 100))):
            arguments = f[:n], g[:n], q
            assert chip.polymul(*arguments, negacyclic=negacyclic) == other.polymul(
                *arguments, negacyclic=negacyclic
            )


@pytest.mark.parametrize("name", SMALL_HIGH_RADIX)
def test_each_kind_of_program_on_the_rtl(name):
    config = SMALL_HIGH_RADIX[name]
    region = 12 * config.cache_words
    with Coprocessor(config) as rtl, Coprocessor(config, backend="model") as model:
        for chip in (rtl, model):
            for bits in (region // 8, region, region + 100):
                a, b = number(bits), gmpy2.bit_mask(bits)
                assert (chip.multiply(a, b), chip.multiply(b, b)) == (a * b, b * b)
            f = list(range(config.cache_words * 2 // 3))
            assert chip.intt(chip.ntt(f, P), P) == f
        assert rtl.counters == model.counters


def test_every_length_up_to_the_limit_has_a_way():
    for config in (PRESETS["turbo"], SMALL):
        assert choose(config, MAX_OPERAND_BITS, MAX_OPERAND_BITS, False).way in (Way.WHOLE, Way.WRAPPED)


def test_the_schedule_of_the_other_datapath_is_refused_by_name():
    with pytest.raises(ValueError, match='schedule="paper" needs the radix2 datapath'):
        Coprocessor("turbo", backend="model").multiply(3, 5, schedule="paper")


@pytest.mark.parametrize(
    ("change", "rule"),
    [
        ({"lanes": 32}, "lanes must be from 2 to 16, not 32"),
        ({"lanes": 4}, "cache_words must be 3.2.k from 768 to 24576 for lanes = 4, not 98304"),
        ({"cache_words": 65_536}, "cache_words must be 3.2.k from 12288 to 98304"),
        ({"port_bits": 1024}, "port_bits must be at most 512 for lanes = 16"),
        ({"twiddle_factor": False}, "twiddle_factor must be true"),
        ({"moduli": "any"}, 'moduli must be "solinas"'),
    ],
)
def test_a_configuration_outside_its_limits_is_refused(change, rule):
    with pytest.raises(ValueError, match=f"with the high_radix datapath, {rule}"):
        Coprocessor("turbo", **change)


def test_a_configuration_of_the_first_release_means_radix_2():
    config = Config(lanes=16, cache_words=98_304, port_bits=512, link_stages=2, twiddle_factor=True)
    assert (config.datapath, config) == ("radix2", Coprocessor("fast").config)


@pytest.mark.parametrize("value", [0, 1, -(3**200), 2**64, 2**640 - 1])
def test_a_view_of_a_number_is_its_magnitude(value):
    """This reads gmpy2's object, and fails if a release moves its fields."""
    kept = mpz(value)
    assert int.from_bytes(limbs.view_of(kept).tobytes(), "little") == abs(value)
    assert limbs.number_of(limbs.view_of(kept)).make_mpz() == abs(value)
