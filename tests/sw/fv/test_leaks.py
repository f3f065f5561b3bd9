"""An encryption must not leak, and a decryption must not mislead."""

import io
import warnings

import numpy as np
import pytest

from megamul import Coprocessor, fv
from megamul.karatsuba import Accelerator, Encryptor
from sw.fv.schemes import SETS, keys_of, open_scheme

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

PARAMETERS = SETS["integer slots"]
STEPS = (1, 2, *fv.matrix_rotations(2, 2))

# Each gives 123 in the first slot.
TRANSPARENT = {
    "times zero": lambda e, a, b: a * 0 + 123,
    "times zeros": lambda e, a, b: [0, 0] * a + 123,
    "times prepared zeros": lambda e, a, b: a * e.prepare([0]) + 123,
    "minus itself": lambda e, a, b: (a + 123) - a,
    "plus its negative": lambda e, a, b: a * 256 + 123 + a,
    "a sum undone": lambda e, a, b: (a + b + 123) - b - a,
    "spectra": lambda e, a, b: (a * [3, 4] + 123) - a * [3, 4],
    "rotations": lambda e, a, b: (a.rotate(1) + 123) - a.rotate(1),
    "products": lambda e, a, b: (a * b + 123) - a * b,
    "dot": lambda e, a, b: e.dot([a + 123, a], [[1, 1], [-1, -1]]),
    "a matrix of zeros": lambda e, a, b: e.matrix([[0, 0], [0, 0]]) @ a + 123,
    "on fewer primes": lambda e, a, b: (a + 123) - a.switch_modulus(2),
    "rounded apart": lambda e, a, b: (a + b + 123).switch_modulus(2) - a - b,
}


def read_by_a_stranger(ciphertext):
    other = fv.keygen(ciphertext.parameters, seed=99).secret
    stranger = fv.SecretKey(other.parameters, None, other._coefficients)
    with warnings.catch_warnings(action="ignore"):
        return fv.Decryptor(Coprocessor("fhe", backend="model"), stranger).decrypt(ciphertext)


@pytest.mark.parametrize("route", TRANSPARENT)
def test_a_transparent_result_is_hidden_or_else_reported(route):
    evaluator, decryptor = open_scheme(PARAMETERS, STEPS)
    a, b = evaluator.encrypt([5, 6]), evaluator.encrypt([7, 8])
    hidden = TRANSPARENT[route](evaluator, a, b)
    assert decryptor.decrypt(hidden)[0] == 123
    assert read_by_a_stranger(hidden) != decryptor.decrypt(hidden)
    assert decryptor.noise_budget(hidden) > hidden.noise_budget

    server = fv.Evaluator(Coprocessor("fhe", backend="model"), *keys_of(PARAMETERS, STEPS)[2:])
    with pytest.warns(fv.TransparencyWarning, match="hiding it needs the public key") as caught:
        bare = TRANSPARENT[route](server, server.adopt(a), server.adopt(b))
    assert {each.filename for each in caught} == {__file__}
    assert read_by_a_stranger(bare) == decryptor.decrypt(hidden)


@pytest.mark.parametrize("name", ["bit slots", "coefficients"])
def test_in_other_rings(name):
    evaluator, decryptor = open_scheme(SETS[name])
    a = evaluator.encrypt([1, 0, 1])
    result = (a + [1, 1]) - a  # noqa: RUF005
    assert decryptor.decrypt(result)[:3] == [1, 1, 0]
    assert read_by_a_stranger(result) != decryptor.decrypt(result)


def test_products_that_are_not_relinearised_differ_by_a_transparent_rounding():
    evaluator, decryptor = open_scheme(fv.Parameters.named("seal-2048"))
    a, b = evaluator.encrypt([2]), evaluator.encrypt([3])
    with warnings.catch_warnings(action="ignore", category=fv.NoiseWarning):
        result = (a * b + 9) - b * a
    assert decryptor.decrypt(result) == [9] * 2048
    assert read_by_a_stranger(result) != [9] * 2048


def test_two_hidden_results_do_not_share_their_zero():
    def hidden(value):
        evaluator, _ = open_scheme(PARAMETERS)
        a = evaluator.encrypt([5])
        return ((a + value) - a)._words()[1]

    assert (hidden(1) == hidden(1)).all()
    assert (hidden(1) != hidden(2)).all()


@pytest.mark.parametrize("scheme", ["fv", "karatsuba"])
def test_one_seed_shares_no_randomness_between_messages_or_keys(scheme):
    parameters = fv.Parameters.cyclotomic(64, 60, plain_modulus=193, insecure=True)
    key = keys_of(parameters).public
    # With the same second polynomial, equal randomness would give equal masks.
    sibling = fv.PublicKey(parameters, key.identity, np.stack([key._polynomials[1]] * 2))

    def mask(key, values):
        if scheme == "fv":
            ciphertext = fv.Evaluator(Coprocessor("fhe", backend="model"), key, seed=1).encrypt(values)
        else:
            (ciphertext,) = Encryptor(Accelerator(backend="model"), key, seed=1).encrypt([values])
        return int(ciphertext._words()[1, 0, 0]) >> 10

    assert mask(key, [1, 2]) == mask(key, np.array([1, 2, 0], np.uint8))
    assert len({mask(key, [1, 2]), mask(key, [1, 3]), mask(key, [1]), mask(sibling, [1, 2])}) == 4


def test_noise_that_seals_format_forgot_is_measured():
    parameters = fv.Parameters.named("seal-4096")
    evaluator, decryptor = open_scheme(parameters)

    def squared_and_stored(a):
        (a * a).save(file := io.BytesIO(), format="seal")
        return evaluator.adopt(fv.Ciphertext.load(io.BytesIO(file.getvalue()), parameters))

    nine = squared_and_stored(evaluator.encrypt(3))
    assert decryptor.decrypt(nine)[0] == 9
    spent = squared_and_stored(squared_and_stored(nine))
    assert spent.noise_budget > 0
    for signed in (False, True):
        with pytest.warns(fv.NoiseWarning, match="the noise budget is spent") as caught:
            decryptor.decrypt(spent, signed=signed)
        assert caught[0].filename == __file__


@pytest.mark.parametrize("name", ["bit slots", "coefficients, general ring", "integer slots"])
def test_decryption_warns_exactly_when_less_than_a_bit_is_left(name):
    evaluator, decryptor = open_scheme(SETS[name])
    with warnings.catch_warnings(action="ignore"):
        a = evaluator.encrypt(1).switch_modulus(1)
        while decryptor.noise_budget(a + a) >= 1:
            a += a
        doubled = a + a
    decryptor.decrypt(a)
    with pytest.warns(fv.NoiseWarning, match="the noise budget is spent, so"):
        decryptor.decrypt(doubled)


def test_in_a_toy_ring_no_mask_is_zero():
    """One in nine ternary masks would be, and one in four binary ones."""
    parameters = fv.Parameters.cyclotomic(3, 60, insecure=True)
    evaluator, _ = open_scheme(parameters)
    encryptor = Encryptor(Accelerator(backend="model"), keys_of(parameters).public, seed=1)
    ciphertexts = [evaluator.encrypt(1) for _ in range(40)]
    ciphertexts += [each for _ in range(5) for each in encryptor.encrypt([[1]] * 4)]
    assert all(2**20 < each._words()[1, 0, 0] < parameters.modulus - 2**20 for each in ciphertexts)
