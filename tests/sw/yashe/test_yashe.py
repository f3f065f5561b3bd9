"""YASHE against FLINT's arithmetic on the messages, and on whole ciphertexts."""

import random

import numpy as np
import pytest
from flint import fmpz_poly, nmod_poly

from megamul import Coprocessor, fv, yashe
from megamul._ring.residues import Residues
from megamul._workloads import yashe_16384
from small_chips import SMALL_CHIPS
from sw.ring.faults import spoil_reciprocals

T = 1024


def product(a, b):
    full = nmod_poly(a, T) * nmod_poly(b, T)
    return [int(full[i] - full[i + len(a)]) for i in range(len(a))]


def messages(degree, count):
    seeded = random.Random(degree)
    return [[seeded.randrange(T) for _ in range(degree)] for _ in range(count)]


def scheme(chip, name="test", seed=0):
    secret, public = yashe.keygen(name, insecure=True, seed=seed)
    return yashe.Evaluator(chip, public, seed=seed), yashe.Decryptor(chip, secret)


@pytest.fixture
def chip():
    with Coprocessor("fhe", backend="model") as chip:
        yield chip


def test_the_small_set_adds_and_multiplies(chip):
    evaluator, decryptor = scheme(chip, "paper-4096")
    assert evaluator._ring.modulus.bit_length() == 128
    x, y, z = *messages(4096, 2), [T - 1] * 4096
    a, b, c = map(evaluator.encrypt, (x, y, z))
    assert decryptor.decrypt(c) == z
    assert decryptor.decrypt(a * b + c) == [(each - 1) % T for each in product(x, y)]


@pytest.mark.slow
def test_the_large_set_has_nine_levels_and_beats_the_papers_cycles(chip):
    evaluator, decryptor = scheme(chip, "paper-16384")
    assert evaluator._ring.modulus.bit_length() == 512
    (x,) = messages(16_384, 1)
    x[0] ^= 1 - sum(x) % 2  # an odd sum makes x a unit, so that no power of it is zero
    a = evaluator.encrypt(x)
    for _ in range(9):
        before = chip.cycles
        a, x = a * a, product(x, x)
    assert chip.cycles - before <= 3_200_000
    assert any(x) and decryptor.decrypt(a) == x
    assert decryptor.noise_budget(a) > 100


def test_rmult_is_the_rounded_product_but_for_a_few_units(chip):
    evaluator, _ = scheme(chip)
    ring, (a, b) = evaluator._ring, (evaluator.encrypt(m)._polynomial for m in messages(64, 2))
    x, y = (fmpz_poly([int(each) for each in ring.integers(ring.coefficients(c))]) for c in (a, b))
    full, q = x * y, ring.modulus
    exact = [(T * int(full[i] - full[i + 64]) + q // 2) // q for i in range(64)]
    pairs = zip(ring.integers(ring.coefficients(evaluator._rmult(a, b))), exact, strict=True)
    errors = [(ours - theirs + q // 2) % q - q // 2 for ours, theirs in pairs]
    assert max(map(abs, errors)) <= 4


def test_the_software_peer_does_the_same_work(chip):
    evaluator, decryptor = scheme(chip)
    x, y = messages(64, 2)
    coefficients = yashe_16384.with_flint(evaluator._key, evaluator.encrypt(x), evaluator.encrypt(y))()
    residues = np.array(
        [[each % prime for each in coefficients] for prime in evaluator._ring.primes], np.uint64
    )
    assert decryptor.decrypt(evaluator._ciphertext(Residues(evaluator._ring.primes, residues), 1)) == product(
        x, y
    )


def test_the_rtl_gives_the_models_ciphertext_in_the_models_cycles():
    x, y = messages(64, 2)
    results = []
    for name in ("rtl", "model"):
        with Coprocessor(SMALL_CHIPS["2 lanes"], backend=name) as chip:
            evaluator, decryptor = scheme(chip)
            a, b = map(evaluator.encrypt, (x, y))
            c = a * b + a
            assert decryptor.decrypt(c) == [(u + v) % T for u, v in zip(product(x, y), x, strict=True)]
        results.append((np.array(c._polynomial.coefficients).tolist(), chip.counters))
    assert results[0] == results[1]


@pytest.mark.filterwarnings("ignore::megamul.fv.NoiseWarning")
def test_a_broken_multiplier_spoils_every_step(chip, monkeypatch):
    """With 0 for its reciprocal, the RTL's multiplier reduces wrongly."""
    (x,), (healthy, decryptor) = messages(64, 1), scheme(chip)
    a = healthy.encrypt(x)
    c, primes = a._polynomial, np.array(healthy._ring.primes, np.uint64)[:, None]

    def reduced(polynomial):
        return Residues(polynomial.primes, polynomial.coefficients % primes)

    def opened(polynomial):
        return decryptor.decrypt(healthy._ciphertext(reduced(polynomial), 1))

    with Coprocessor(SMALL_CHIPS["2 lanes"]) as rtl:
        on_rtl, decryptor_on_rtl = scheme(rtl)

        def right():
            return [
                opened(on_rtl.encrypt(x)._polynomial) == x,
                opened(healthy._key_switch(reduced(on_rtl._rmult(c, c)))) == product(x, x),
                opened(on_rtl._key_switch(healthy._rmult(c, c))) == product(x, x),
                decryptor_on_rtl.decrypt(a) == x,
            ]

        assert all(right())
        spoil_reciprocals(monkeypatch, SMALL_CHIPS["2 lanes"])
        assert not any(right())


def test_a_product_past_the_last_level_warns(chip):
    evaluator, decryptor = scheme(chip)
    a = evaluator.encrypt([1, 2, 3])
    a *= a
    for level in range(2, 7):
        with pytest.warns(
            fv.NoiseWarning, match=f"at level {level}, and may not decrypt: test is made for 1"
        ):
            a *= a
    assert decryptor.noise_budget(a) < 1


def test_noise_that_sums_have_used_up_is_reported(chip):
    evaluator, decryptor = scheme(chip)
    a = evaluator.encrypt([1, 2, 3])
    for _ in range(110):
        a += a
    with pytest.warns(fv.NoiseWarning, match="the noise budget is spent") as caught:
        decryptor.decrypt(a)
    assert caught[0].filename == __file__


def test_one_seed_gives_two_messages_unrelated_randomness(chip):
    def encryption(message):
        evaluator, _ = scheme(chip)
        return np.array(evaluator.encrypt(message)._polynomial.coefficients)

    assert (encryption([1]) == encryption(np.array([1], np.int8))).all()
    assert (encryption([1]) != encryption([2])).all()


def test_it_says_that_it_is_broken():
    with pytest.raises(ValueError, match="broken by a subfield attack, and is here for comparison only"):
        yashe.keygen("paper-4096")
    assert "for comparison only" in yashe.__doc__
    assert all(repr(key).endswith("YASHE test, broken>") for key in yashe.keygen("test", insecure=True))


def test_refusals(chip):
    (evaluator, decryptor), (other, _) = scheme(chip), scheme(chip, seed=None)
    a, b = evaluator.encrypt([1]), other.encrypt([1])
    for misuse, cause in [
        (lambda: a + b, "the ciphertexts belong to different keys"),
        (lambda: a * b, "the ciphertexts belong to different keys"),
        (lambda: decryptor.decrypt(b), "the secret key and the ciphertext belong to different keys"),
        (lambda: evaluator.encrypt([T]), "to 1,023, not 1,024"),
        (lambda: evaluator.encrypt([0] * 65), "have 64 coefficients"),
        (lambda: yashe.keygen("paper-4069", insecure=True), "did you mean 'paper-4096'"),
        (lambda: scheme(Coprocessor("fast")), "use the fhe preset"),
    ]:
        with pytest.raises(ValueError, match=cause):
            misuse()
    for misuse in (lambda: a * 2, lambda: bool(a), lambda: yashe.Decryptor(chip, evaluator._key)):
        with pytest.raises(TypeError):
            misuse()
