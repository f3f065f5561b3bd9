import math
import random
import re

import gmpy2
import numpy as np
import pytest
from flint import fmpz_poly, nmod_poly

from megamul import Coprocessor
from megamul._driver.field import field_with_root
from megamul._driver.program import Program
from megamul_rtl.config import PRESETS
from megamul_rtl.isa.rows.commands import Load, Place, Transform
from megamul_rtl.solinas import PAPER_ROOT, P
from plain_transform import evaluate
from small_chips import SMALL_CHIPS

ANY = SMALL_CHIPS["2 lanes"]


def prime(bits, order):
    """The largest of this size that has a root of this order, if any."""
    return next(filter(gmpy2.is_prime, range(2**bits - order + 1, 2 ** (bits - 1), -order)), None)


def polynomial(length, q, seed=0):
    seeded = random.Random(seed)
    return [seeded.randrange(q) for _ in range(length)]


def flint_product(f, g, q, negacyclic=True):
    ring = nmod_poly([1 if negacyclic else q - 1, *[0] * (len(f) - 1), 1], q)
    product = nmod_poly(f, q) * nmod_poly(g, q) % ring
    return [int(product[i]) for i in range(len(f))]


@pytest.mark.parametrize("negacyclic", [True, False])
@pytest.mark.parametrize("length", [2, 8, 32, 1024, 4096])
@pytest.mark.parametrize("config", ["fhe", ANY, "mini"], ids=["fhe", "2 lanes", "mini"])
def test_products_agree_with_flint(config, length, negacyclic):
    with Coprocessor(config, backend="model") as chip:
        for q in (prime(62, 2 * length), prime(17, 2 * length), P):
            f, g, largest = polynomial(length, q), polynomial(length, q, seed=1), [q - 1] * length
            for a, b in ((f, g), (largest, largest), (f, [0] * length)):
                assert chip.polymul(a, b, q, negacyclic=negacyclic) == flint_product(a, b, q, negacyclic)


@pytest.mark.parametrize("negacyclic", [True, False])
@pytest.mark.parametrize("config", list(PRESETS))
def test_any_length_and_any_modulus(config, negacyclic):
    standards = [
        (256, 3329),
        (256, 8192),
        (509, 2048),
        (761, 4591),
    ]  # ML-KEM, Saber, NTRU, NTRU Prime
    # At each length, the largest modulus whose product still fits the prime, and the next.
    edges = [(n, math.isqrt((P - 1) // (2 * n)) + more) for n in (1, 2, 5, 64) for more in (1, 2)]
    others = [(1, 2), (3, 2), (1, P), (6, P), (12, 97), (16, 2**64), (7, 2**255 - 19), (4, 3**200)]
    with Coprocessor(config, backend="model") as chip:
        for n, q in standards + edges + others:
            ring = fmpz_poly([1 if negacyclic else -1, *[0] * (n - 1), 1])
            for f, g in ((polynomial(n, q), polynomial(n, q, seed=1)), ([q - 1] * n, [q - 1] * n)):
                before, product = chip.cycles, fmpz_poly(f) * fmpz_poly(g) % ring
                assert chip.polymul(f, g, q, negacyclic=negacyclic) == [product[i] % q for i in range(n)]
                assert chip.cycles > before or not (any(f) and any(g))


def test_a_small_product(backend, preset):
    f, g = polynomial(16, P), polynomial(16, P, seed=1)
    with Coprocessor(preset, backend=backend) as chip:
        assert chip.polymul(f, g, P) == flint_product(f, g, P)
        assert chip.polymul([1, 2], [3, 4], 17) == [12, 10]


def test_primes_of_every_size_on_rtl():
    with Coprocessor(ANY) as chip:
        for bits in range(2, 63):
            length, q = next((n, q) for n in (64, 16, 4, 2) if n < 2**bits and (q := prime(bits, n)))
            f, g = polynomial(length, q), [q - 1] * length
            assert chip.polymul(f, g, q, negacyclic=False) == flint_product(f, g, q, negacyclic=False)


@pytest.mark.parametrize(
    ("config", "length"), [("fhe", 32_768), (ANY, 8_192)], ids=["fhe", "beyond the cache"]
)
def test_a_long_product_on_rtl(config, length):
    q = prime(62, 2 * length)
    f, g = polynomial(length, q), polynomial(length, q, seed=1)
    with Coprocessor(config) as chip, Coprocessor(config, backend="model") as model:
        same = chip.polymul(f, g, q) == model.polymul(f, g, q) == flint_product(f, g, q)
    assert same
    assert chip.counters == model.counters


def test_a_transform_in_the_cache_is_near_its_floor_on_rtl():
    with Coprocessor("fhe") as chip:
        setup, transform = Program(chip._device.config), Program(chip._device.config)
        setup.set_field(field_with_root(prime(62, 65_536), 65_536))
        setup.add(Load(words=32_768, source=Place.NONE))
        transform.add(Transform(length=32_768, stages=15, negacyclic=True, prime=True))
        chip._device.run(setup)
        before = chip.cycles
        chip._device.run(transform)
    assert 15_360 <= chip.cycles - before <= 16_500


def test_fhe_multiplies_integers_in_the_cycles_of_fast():
    a = gmpy2.mpz(3) ** 744_000
    with Coprocessor("fhe", backend="model") as fhe, Coprocessor("fast", backend="model") as fast:
        assert fhe.multiply(a, a + 1) == fast.multiply(a, a + 1)
    assert fhe.cycles == pytest.approx(fast.cycles, rel=0.01)


@pytest.mark.parametrize("negacyclic", [True, False])
@pytest.mark.parametrize("length", [2, 4, 64, 2048])
@pytest.mark.parametrize("config", ["fhe", ANY], ids=["fhe", "2 lanes"])
@pytest.mark.parametrize("q", [12_289, P])
def test_a_spectrum_is_in_natural_order_for_the_documented_root(config, length, negacyclic, q):
    order = 2 * length if negacyclic else length
    if q == P:
        root = pow(PAPER_ROOT, 98_304 // order, P)
    else:
        root = next(x for x in range(q) if pow(x, order // 2, q) == q - 1)
    f = polynomial(length, q)
    with Coprocessor(config, backend="model") as chip:
        spectrum = chip.ntt(f, q, negacyclic=negacyclic)
        assert chip.intt(spectrum, q, negacyclic=negacyclic) == f
    for i in range(0, length, 1 + length // 64):
        assert spectrum[i] == evaluate(f, pow(root, 2 * i + 1 if negacyclic else i, q), q)


@pytest.mark.parametrize("config", ["fhe", "fast"])
def test_coefficients_of_any_type_and_size_are_reduced(config):
    with Coprocessor(config, backend="model") as chip:
        product = chip.polymul((-1, 17**30 + 2), np.array([20, -13], np.int8), gmpy2.mpz(17))
    assert product == flint_product([16, 2], [3, 4], 17)
    assert {type(coefficient) for coefficient in product} == {int}


@pytest.mark.parametrize(
    ("q", "rule"),
    [
        (12_289 * 17, "must be prime"),
        (1, "must be prime"),
        (0, "must be prime"),
        (-12_289, "must be prime"),
        (2**89 - 1, "at most 62 bits, not 89"),
        (2**61 - 1, "must be 1 modulo 128"),
        (193, "must be 1 modulo 128"),
    ],
)
def test_a_bad_modulus_is_refused_with_one_that_works(q, rule):
    f = polynomial(64, 100)
    with Coprocessor("fhe", backend="model") as chip:
        with pytest.raises(ValueError, match=rule) as raised:
            chip.ntt(f, q)
        assert chip.cycles == 0
        suggested = int(re.search(r"(\d+) would work$", str(raised.value))[1])
        assert chip.intt(chip.ntt(f, suggested), suggested) == [c % suggested for c in f]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda chip: chip.polymul([1] * 4, [1] * 8, P), ValueError, "the same length, not 4 and 8"),
        (
            lambda chip: chip.ntt([1] * 6, P),
            ValueError,
            "power of two from 2 to 1,048,576, not 6",
        ),
        (lambda chip: chip.polymul([], [], 5), ValueError, "from 1 to 1,048,576, not 0"),
        (lambda chip: chip.polymul([1], [1], 1), ValueError, "must be at least 2"),
        (lambda chip: chip.polymul(range(2**20), range(2**20), 2**117), ValueError, "117 bits, not 118"),
        (lambda chip: chip.ntt([], P), ValueError, "power of two from 2 to 1,048,576, not 0"),
        (lambda chip: chip.intt(range(2**21), P), ValueError, "not 2,097,152"),
        (lambda chip: chip.ntt([1, 2], 17), ValueError, "for 17 use the fhe preset"),
        (lambda chip: chip.polymul([1, 2], [0.5, 1], 17), TypeError, "float"),
    ],
)
def test_bad_polynomials_are_refused(call, error, message):
    with pytest.raises(error, match=message):
        call(Coprocessor("fast", backend="model"))
