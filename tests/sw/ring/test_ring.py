"""The ring layer against python-flint and Python's integers."""

import math
import random
from fractions import Fraction
from types import SimpleNamespace

import flint
import numpy as np
import pytest

from megamul import Coprocessor
from megamul._numbers.randomness import Randomness
from megamul._ring import evaluation, sampling, scaling
from megamul._ring.conversion import Lift
from megamul._ring.cyclotomic import cyclotomic
from megamul._ring.host import host_device
from megamul._ring.products import times_unit
from megamul._ring.residues import Domain, Residues
from megamul._ring.ring import ResidueRing
from megamul._ring.switching import Gadget, switch_key
from small_chips import SMALL_CHIPS

SMALL = SMALL_CHIPS["2 lanes"]

# Transforms shorter than a pair, in the cache, with spectra that wait on the host, and in epochs. The indices
# are powers of two, primes, a prime power, even, and 105, whose polynomial has a coefficient 2.
RINGS = [
    *(("fhe", index) for index in (4, 256, 3, 81, 105, 255, 60)),
    *((SMALL, index) for index in (64, 1024, 93, 771)),
]
IN_EPOCHS = [(SMALL, 4096), (SMALL, 3855)]


def over(rings):
    ids = [f"{'fhe' if config == 'fhe' else 'small'}-{index}" for config, index in rings]
    return pytest.mark.parametrize(("config", "index"), rings, ids=ids)


def open_ring(config, index, bits=150):
    return ResidueRing(Coprocessor(config, backend="model")._device, index, cyclotomic(index).primes(bits))


def residues(numbers, moduli):
    return np.array([[int(number) % modulus for number in numbers] for modulus in moduli], np.uint64)


def draw(ring, seed):
    return sampling.uniform(Randomness(seed, "test"), ring.primes, ring.degree)


def exact(ring, a):
    return flint.fmpz_poly([int(each) for each in ring.integers(a)])


def reduced(ring, polynomial):
    """The n coefficients modulo Φ_m, over the integers."""
    coefficients = [int(each) for each in (polynomial % ring.cyclotomic.polynomial).coeffs()]
    return coefficients + [0] * (ring.degree - len(coefficients))


def distance(ring, a, numbers):
    return max(map(abs, ring.integers(ring.combine(a, -1, residues(numbers, ring.primes)))))


def run(ring, algorithm, *arguments):
    """With arrays for polynomials over the ring's primes."""

    def wrapped(each):
        if isinstance(each, list):
            return list(map(wrapped, each))
        return Residues(ring.primes, each) if isinstance(each, np.ndarray) else each

    def unwrapped(each):
        return list(map(unwrapped, each)) if isinstance(each, list) else ring.coefficients(each)

    return unwrapped(ring.run(algorithm, *map(wrapped, arguments)))


def with_unit(a):
    return {prime: times_unit(row) for prime, row in a.items()}


def lifted(a, target, centred=True):
    lift = Lift.of(a, centred=centred)
    with next(iter(a.values())).trace.columnwise():
        return {prime: lift.modulo(prime).settle() for prime in target}


@over(RINGS + IN_EPOCHS)
def test_products(config, index):
    ring = open_ring(config, index, bits=100)
    a, b, c = (draw(ring, seed) for seed in range(3))
    top = residues([-1] * ring.degree, ring.primes)
    for factor in (b, ring.prepare(Residues(ring.primes, b))):
        first, second = ring.multiply([a, top], factor, plus=[c, None])
        assert distance(ring, first, reduced(ring, exact(ring, a) * exact(ring, b) + exact(ring, c))) == 0
        assert distance(ring, second, reduced(ring, exact(ring, top) * exact(ring, b))) == 0
    assert distance(ring, ring.multiply([a], a)[0], reduced(ring, exact(ring, a) ** 2)) == 0


def test_a_product_in_the_papers_ring():
    ring = open_ring("fhe", 65_535, bits=62)
    a, b = draw(ring, 1), draw(ring, 2)
    f, g, phi = (
        flint.nmod_poly(each, ring.modulus)
        for each in (a[0].tolist(), b[0].tolist(), ring.cyclotomic.polynomial)
    )
    assert ring.multiply([a], b)[0][0].tolist() == [int(each) for each in (f * g % phi).coeffs()]


@over(RINGS)
def test_the_scaled_product(config, index):
    """Its error is mostly t·a times the rounding of b, and with this q the auxiliary modulus is 2^36·q."""
    ring, t = open_ring(config, index), 257
    a, b = [draw(ring, 1), draw(ring, 2)], [draw(ring, 3), draw(ring, 4)]
    (a0, a1), (b0, b1) = ([exact(ring, each) for each in pair] for pair in (a, b))
    results, _ = run(ring, scaling.scaled_products, [[a, b]], t)
    for result, product in zip(results, (a0 * b0, a0 * b1 + a1 * b0, a1 * b1), strict=True):
        wanted = [round(Fraction(t * each, ring.modulus)) for each in reduced(ring, product)]
        # Multiplying by the unit also multiplies the rounding, which is less than 3.
        assert distance(ring, run(ring, with_unit, result), wanted) <= (
            3 if ring.cyclotomic.negacyclic else 6 * index
        )


@over([each for each in RINGS if each[1].bit_count() == 1])
def test_the_scaled_square(config, index):
    ring, t = open_ring(config, index), 257
    a = [draw(ring, 1), draw(ring, 2)]
    a0, a1 = (exact(ring, each) for each in a)
    for result, product in zip(
        run(ring, scaling.scaled_square, a, t), (a0**2, 2 * a0 * a1, a1**2), strict=True
    ):
        wanted = [t * each // ring.modulus for each in reduced(ring, product)]
        assert distance(ring, result, wanted) < len(ring.primes)


@pytest.mark.parametrize("config", ["fhe", SMALL], ids=["fhe", "small"])
@pytest.mark.parametrize("source", [(2,), (1024,), (65_537,), cyclotomic(64).primes(310), (97, 193, 257)])
def test_conversion_and_division(config, source):
    ring, target = open_ring(config, 2048).over(source), (2**62 - 57, 12_289, 3)
    whole, seeded = math.prod(source), random.Random(1)
    inside = whole // 2 - (whole >> 58)
    numbers = [0, 1, -(whole > 2), inside, (whole % 2 == 0) - inside]
    numbers += [seeded.randrange(whole) - (whole - 1) // 2 for _ in range(1019)]
    rows = residues(numbers, source)
    assert (run(ring, lifted, rows, target) == residues(numbers, target)).all()

    loose = run(ring, lifted, rows, target, False)
    choices = [residues([x % whole + u * whole for x in numbers], target) for u in range(len(source))]
    assert np.any([(loose == choice).all(axis=0) for choice in choices], axis=0).all()

    large = [seeded.getrandbits(400) for _ in numbers]

    def divided(a, known):
        lift = Lift.of(a, 5)
        return {prime: lift.quotient(row * 5).settle() for prime, row in known.items()}

    quotients = run(ring, divided, residues(large, source), Residues(target, residues(large, target)))
    assert (quotients == residues([(5 * y + (whole - 1) // 2) // whole for y in large], target)).all()


@pytest.mark.parametrize("t", [2, 1024, 65_537, 2**60 - 1])
def test_scaling_to_and_from_the_plain_modulus(t):
    ring = open_ring("fhe", 128)
    message = np.array([0, t - 1, t // 2, *(random.Random(t).randrange(t) for _ in range(61))], np.uint64)
    scaled = run(ring, scaling.scale_up, plain := Residues([t], [message]), ring.primes)
    assert distance(ring, scaled, [(ring.modulus * m + (t - 1) // 2) // t for m in message.tolist()]) == 0
    assert ring.integers(run(ring, lifted, plain, ring.primes)) == [
        m - t * (m > t // 2) for m in message.tolist()
    ]
    noisy = ring.combine(residues([1, -1] * 32, ring.primes), ring.modulus // (8 * t), scaled)
    phase = Residues(ring.primes, noisy)
    back, fraction = ring.run(
        lambda a: [{r.modulus: r} for r in scaling.scale_down(a.values(), list(a), t)], phase
    )
    assert (back.coefficients[0] == message).all()
    assert [scaling.budget_of(fraction), ring.noise_budget(phase, t)] == pytest.approx([2, 2])


@pytest.mark.parametrize("index", [64, 93])
@pytest.mark.parametrize("special", [False, True])
@pytest.mark.parametrize("digit_primes", [1, 2])
@pytest.mark.parametrize("after_product", [False, True])
def test_a_key_without_noise_multiplies_by_its_secret(index, special, digit_primes, after_product):
    *primes, last = cyclotomic(index).primes(247)
    gadget = Gadget(tuple(reversed(primes)), last if special else None, digit_primes)
    ring = open_ring("fhe", index).over(gadget.primes)
    keyed = ring.over(gadget.key_primes)
    secrets = [draw(keyed, 1), draw(keyed, 2)]
    key = np.array([[keyed.combine(secret, factor) for secret in secrets] for factor in gadget.factors])
    c, addend = draw(ring, 3), draw(ring, 4)
    spectra = [
        [keyed.prepare(Residues(keyed.primes, part), 1 + after_product) for part in row] for row in key
    ]
    results = run(ring, switch_key, gadget, c, spectra, [addend, None], Domain.COEFFICIENTS, after_product)
    wanted = ring.multiply([secret[: len(primes)] for secret in secrets], c, [addend, None])
    assert np.array_equal(
        results, [run(ring, with_unit, each) for each in wanted] if after_product else wanted
    )


@pytest.mark.parametrize("degree", [2, 8, 64])
def test_values_are_in_seals_order(degree):
    device, q, bits = host_device(), 257, degree.bit_length() - 1
    a = sampling.uniform(Randomness(1, "test"), [q], degree)
    psi = min(x for x in range(q) if pow(x, degree, q) == q - 1)
    points = [pow(psi, 2 * int(f"{i:0{bits}b}"[::-1], 2) + 1, q) for i in range(degree)]
    f = flint.nmod_poly(a[0].tolist(), q)
    values = evaluation.to_values(device, a, [q])
    assert values[0].tolist() == [int(f(point)) for point in points]
    assert (evaluation.from_values(device, values, [q]) == a).all()
    ring = ResidueRing(device, 2 * degree, [q])
    for domain, operand in enumerate([Residues([q], a), ring.prepare(Residues([q], a))]):
        moved = evaluation.to_values(
            device, ring.coefficients(ring.substitute(operand, 3, Domain(domain))), [q]
        )
        assert moved[0].tolist() == [int(f(point**3)) for point in points]


def test_the_samplers_have_their_distributions():
    randomness, count = Randomness(1, "test"), 200_000
    for deviation in (3.2, 50):
        errors = sampling.gaussian(randomness, count, deviation)
        assert abs(errors.mean()) < deviation / 100
        assert errors.std() == pytest.approx(deviation, rel=0.01)
        assert (errors == 0).mean() == pytest.approx(1 / deviation / math.sqrt(2 * math.pi), rel=0.1)
    assert np.bincount(sampling.ternary(randomness, count) + 1) / count == pytest.approx(
        [1 / 3] * 3, rel=0.02
    )
    assert np.bincount(sampling.uniform(randomness, [5], count)[0]) / count == pytest.approx(
        [0.2] * 5, rel=0.02
    )


def test_a_chip_that_cannot_do_the_work_says_why():
    with pytest.raises(ValueError, match="use the fhe preset"):
        open_ring("fast", 64)


@pytest.mark.parametrize(
    ("lanes", "cache_words", "index"), [(64, 1024, 64), (16, 1024, 1024), (16, 1536, 1024)]
)
def test_rows_that_find_no_room_wait_on_the_host(lanes, cache_words, index):
    """Not even one pair of each of a conversion's rows fits; then only two or three whole rows do."""
    roomy = open_ring("fhe", index, bits=500)
    chip = Coprocessor("fhe", backend="model", lanes=lanes, cache_words=cache_words)
    pairs = [[[draw(roomy, 1), draw(roomy, 2)], [draw(roomy, 3), draw(roomy, 4)]]]
    tight = ResidueRing(chip._device, index, roomy.primes)
    assert np.array_equal(*(run(ring, scaling.scaled_products, pairs, 257)[0] for ring in (tight, roomy)))


@pytest.mark.parametrize("deviation", [1, 3.2, 1024])
def test_the_thrifty_gaussian_is_the_other_one_on_the_same_bits(deviation):
    leading = np.arange(1 << 16, dtype="<u2")
    for rest in (0, 2**63, 2**64 - 1):
        source = SimpleNamespace(
            octets=lambda _: leading.tobytes(), words=lambda count, rest=rest: np.full(count, rest, np.uint64)
        )
        drawn = sampling.small_gaussian(source, len(leading), deviation)
        words = np.array(
            [int(bits) >> 1 << 49 | rest >> 16 << 1 | int(bits) & 1 for bits in leading], np.uint64
        )
        wanted = sampling.gaussian(SimpleNamespace(words=lambda _, words=words: words), len(words), deviation)
        assert (drawn.coefficients[0].astype(int) - drawn.primes[0] // 2 == wanted).all()


def test_the_thrifty_ternary_is_uniform_in_pairs():
    (trits,) = sampling.small_ternary(Randomness(1, "test"), 200_000).coefficients
    pairs = (3 * trits[::2] + trits[1::2]).astype(int)
    assert np.bincount(pairs) / len(pairs) == pytest.approx([1 / 9] * 9, rel=0.04)
