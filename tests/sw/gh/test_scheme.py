"""Each algorithm against its definition, written out here without any of the short cuts."""

import dataclasses
import itertools
import math
import random

import numpy as np
import pytest
from flint import fmpz_poly
from gmpy2 import mpz

from megamul import Coprocessor, gh
from megamul._numbers.randomness import Randomness
from megamul.gh._encryption import Encrypter, draw_noise_polynomial
from megamul.gh._keygen import make_keys
from megamul.gh._lattice import draw_lattice
from megamul.gh._parameters import SETS, SMALL, TEST
from megamul.gh._recryption import Circuit, Recrypter, symmetric_polynomials
from megamul.gh._rings import ChipRing, GmpRing

NARROW = dataclasses.replace(SMALL, name="narrow", dimension=16, noise_terms=8, ratio_bits=5)
"""The whole Recrypt circuit of the paper's parameters, on numbers of 6,000 bits."""


@pytest.fixture(scope="module")
def narrow_keys():
    return make_keys(NARROW, Randomness(1, "test"))


def centred(x, d):
    return (x + d // 2) % d - d // 2


def plain_summands(key, c):
    parameters, d = key._domain.parameters, key._domain.modulus
    places, blocks = parameters.precision, []
    for x in key._bases:
        elements = [c * x % d]
        while len(elements) < parameters.block_size:
            elements.append((elements[-1] << parameters.ratio_bits) % d)
        blocks.append([int(((y << places + 1) + d) // (2 * d) ^ y % 2 << places) for y in elements])
    return blocks


def plain_recrypt(key, c):
    parameters, d = key._domain.parameters, key._domain.modulus
    places, size = parameters.precision, parameters.selectors
    columns = [[] for _ in range(places + 1)]
    for block, summands in enumerate(plain_summands(key, c)):
        pairs = itertools.combinations(key._selectors[block * size : (block + 1) * size], 2)
        products = [(a * b, z) for (a, b), z in zip(pairs, summands, strict=False)]
        for place, column in enumerate(columns):
            column.append(sum(product for product, z in products if z >> place & 1) % d)
    for place in range(places):
        symmetric = [1] + [0] * (1 << places)
        for entry in columns[place]:
            symmetric = [1] + [(high + low * entry) % d for low, high in itertools.pairwise(symmetric)]
        for step in range(1, places - place + 1):
            columns[place + step].append(symmetric[1 << step])
    return (sum(columns[places]) + sum(columns[places - 1])) % d


@pytest.mark.parametrize("dimension", [2, 8, 32])
@pytest.mark.parametrize("seed", range(4))
def test_the_lattice(dimension, seed):
    lattice = draw_lattice(dataclasses.replace(TEST, dimension=dimension), Randomness(seed, "test"))
    v, d, r, w = fmpz_poly(lattice.generator), int(lattice.modulus), int(lattice.root), int(lattice.secret)
    ring = fmpz_poly([1, *[0] * (dimension - 1), 1])
    assert d == v.resultant(ring)
    assert (d % 2, w % 2, pow(r, dimension, d), v(r) % d) == (1, 1, d - 1, 0)
    inverse = fmpz_poly([centred(w * pow(r, -i, d), d) for i in range(dimension)])
    assert sorted(map(abs, (v * inverse % ring).coeffs()))[-1:] == [d]  # d/v, up to a power of x


@pytest.mark.parametrize("parameters", SETS.values(), ids=SETS)
def test_the_parameters_follow_their_formulas(parameters):
    n, t, s, size = (
        parameters.dimension,
        parameters.coefficient_bits,
        parameters.blocks,
        parameters.block_size,
    )
    assert parameters.ratio_bits == math.ceil(n * t / (s * (size - 1)))
    assert math.comb(parameters.selectors, 2) >= size
    assert parameters.noise_limit >= 2 ** -(parameters.precision + 1)


def test_the_noise_polynomial():
    randomness = Randomness(0, "test")
    draws = np.array([draw_noise_polynomial(SMALL, randomness) for _ in range(500)])
    assert set(draws.ravel()) == {-1, 0, 1}
    assert [(draws == sign).sum() / 500 for sign in (-1, 1)] == pytest.approx([8, 8], abs=0.5)
    assert all(draw_noise_polynomial(TEST, randomness).any() for _ in range(1000))


@pytest.mark.parametrize(("dimension", "bits"), [(2, 1), (8, 9), (64, 1), (128, 1), (128, 690)])
def test_encryption_evaluates_the_polynomial(dimension, bits):
    d, r, seeded = mpz(3) ** 200, mpz(2) ** 300 - 1, np.random.default_rng(dimension)
    encrypter = Encrypter(GmpRing(d), r, dimension, bits)
    for bit, density in itertools.product((0, 1), (0.05, 0.5, 1)):
        u = seeded.choice([-1, 1], dimension) * (seeded.random(dimension) < density)
        assert encrypter.encrypt(bit, u) == (bit + 2 * sum(int(x) * r**i for i, x in enumerate(u))) % d


@pytest.mark.parametrize("places", [1, 100, 2000])
@pytest.mark.parametrize("bits", [7, 500, 1207, 1208])
def test_expansions_are_off_by_at_most_one(chip, bits, places):
    seeded = random.Random(bits)
    d = mpz(seeded.getrandbits(bits) | 1 << bits - 1 | 1)
    numerators = [mpz(0), d - 1, mpz(seeded.randrange(d))]
    expand = ChipRing(chip._device, d).expansions(numerators, places)
    for c in (mpz(0), d - 1, mpz(seeded.randrange(d))):
        for x, found in zip(numerators, expand(c), strict=True):
            assert 0 <= found < 2 << places
            assert abs(centred(found - (c * x << places) // d, 2 << places)) <= 1


@pytest.mark.parametrize("count", range(1, 13))
def test_symmetric_polynomials(count):
    d, entries = mpz(2) ** 127 - 1, [mpz(7) ** (40 + i * i) for i in range(count)]
    for degrees in ([], [2], [2, 4], [2, 4, 8]):
        expected = [sum(map(math.prod, itertools.combinations(entries, k))) % d for k in degrees]
        assert [e % d for e in symmetric_polynomials(GmpRing(d), entries, degrees)] == expected


def test_recrypt_is_the_plain_algorithm(chip, keys):
    key, seeded = keys[0], random.Random(0)
    d = key._domain.modulus
    for ring in (ChipRing(chip._device, d), GmpRing(d)):
        recrypter = Recrypter(ring, TEST, key._bases, key._selectors)
        for c in (0, 1, d - 1, *(seeded.randrange(d) for _ in range(5))):
            assert recrypter.summands(mpz(c)) == plain_summands(key, c)
            assert recrypter.recrypt(mpz(c)) == plain_recrypt(key, c)


def test_so_is_the_papers_whole_circuit(narrow_keys):
    public, secret = narrow_keys
    chip = Coprocessor("paper", backend="model")
    parts = []
    evaluator, decryptor = (
        gh.Evaluator(chip, public, seed=0, progress=parts.append),
        gh.Decryptor(chip, secret),
    )
    fresh = evaluator.encrypt(1)
    clean = fresh.recrypt()
    assert clean._ciphertext.value == plain_recrypt(public, fresh._ciphertext.value)
    assert sum(parts) == pytest.approx(1)
    product = clean & clean
    assert (decryptor.decrypt(product), evaluator.recrypts) == (1, 1)
    assert product.noise_level - 30 < decryptor.noise_level(product) < product.noise_level < -5


def test_recrypt_bears_noise_up_to_its_limit_and_keeps_its_bound(narrow_keys):
    public, secret = narrow_keys
    d, w, seeded = public._domain.modulus, secret._secret, random.Random(0)
    recrypter = Recrypter(GmpRing(d), NARROW, public._bases, public._selectors)
    edge = d // 32
    assert NARROW.noise_limit == 1 / 32
    for noise in (edge, edge - 1, -edge, 1 - edge, *(seeded.randrange(-edge, edge) for _ in range(12))):
        opened = int(centred(recrypter.recrypt(noise * pow(w, -1, d) % d) * w, d))
        assert opened % 2 == noise % 2
        assert abs(opened) / int(d) < public._recrypted_noise.share


def test_the_work_in_the_papers_circuit():
    """What sets the cycles of a Recrypt, in the worst case of every row being used."""

    class Counting:
        products = reductions = 0

        def transform(self, number):
            return number

        def sum_of_products(self, terms):
            self.products += len(terms)
            self.reductions += bool(terms)
            return 0

    ring = Counting()
    Circuit(ring, SMALL, [0] * 15 * 46).evaluate([[31] * 512] * 15)
    assert (ring.products, ring.reductions) == (1050 + 187, 75 + 93)  # selection, and then the adder


def test_parameters_that_cannot_bootstrap_are_refused():
    with pytest.raises(ValueError, match="leaves too little room for noise"):
        make_keys(dataclasses.replace(TEST, coefficient_bits=32), Randomness(0, "test"))
