"""FV on the Verilog. The model encrypts and decrypts, and must agree with it word for word."""

import random

import numpy as np
import pytest

from megamul import Coprocessor, fv
from small_chips import SMALL_CHIPS
from sw.ring.faults import spoil_reciprocals

pytestmark = pytest.mark.filterwarnings("ignore::megamul.fv.NoiseWarning")

SMALL = SMALL_CHIPS["2 lanes"]
BITS = fv.Parameters.cyclotomic(93, 110, insecure=True)
INTEGERS = fv.Parameters.cyclotomic(32, 110, plain_modulus=97, insecure=True)


def random_message(parameters, seed):
    return random.Random(seed).choices(range(parameters.plain_modulus), k=parameters.slots)


@pytest.mark.parametrize(
    ("config", "parameters"),
    [("fhe", fv.Parameters.named("seal-4096")), (SMALL, BITS)],
    ids=["4096", "Phi_93"],
)
def test_a_multiplication_with_relinearisation(config, parameters):
    secret, public, relinearisation, _ = fv.keygen(parameters, seed=1)
    x, y = random_message(parameters, 1), random_message(parameters, 2)
    client = Coprocessor("fhe", backend="model")
    a, b = map(fv.Evaluator(client, public, seed=1).encrypt, (x, y))
    with Coprocessor(config) as rtl, Coprocessor(config, backend="model") as model:
        product, expected = (fv.Evaluator(chip, relinearisation).adopt(a) * b for chip in (rtl, model))
    assert rtl.counters == model.counters
    assert np.array_equal(product._words(), expected._words())
    assert len(product._words()) == 2
    wanted = [u * v % parameters.plain_modulus for u, v in zip(x, y, strict=True)]
    assert fv.Decryptor(client, secret).decrypt(product) == wanted


@pytest.fixture
def break_multiplier(monkeypatch):
    """From the call on, the small chip's multipliers get 0 as their reciprocal, and so reduce wrongly."""
    return lambda: spoil_reciprocals(monkeypatch, SMALL)


OPERATIONS = {
    "multiply": lambda evaluator, a: evaluator.adopt(a) * -evaluator.adopt(a),
    "multiply by plain values": lambda evaluator, a: evaluator.adopt(a) * [1, 0, 1, 1],
    "encrypt": lambda evaluator, a: evaluator.encrypt([1, 0, 1, 1]),
    "rotate": lambda evaluator, a: evaluator.adopt(a).rotate(1),
    "square": lambda evaluator, a: evaluator.adopt(a) ** 2,
    "rotations": lambda evaluator, a: evaluator.adopt(a).rotations([1, 2])[1],
    "dot": lambda evaluator, a: evaluator.dot([a, a], [evaluator.prepare([1, 2]), [3, 4]]),
    "matrix": lambda evaluator, a: evaluator.matrix(np.arange(36).reshape(6, 6)) @ a,
}


@pytest.mark.parametrize(
    ("parameters", "operation"),
    [(INTEGERS, name) for name in OPERATIONS] + [(BITS, "multiply")],
    ids=[*OPERATIONS, "multiply bits"],
)
def test_a_broken_multiplier_spoils(parameters, operation, break_multiplier):
    secret, *published = fv.keygen(
        parameters, rotations=[1, 2, *fv.matrix_rotations(6, 6)] * (parameters == INTEGERS), seed=1
    )
    client = Coprocessor("fhe", backend="model")
    healthy, decryptor = fv.Evaluator(client, *published, seed=1), fv.Decryptor(client, secret)
    a = healthy.encrypt(random_message(parameters, 1))
    wanted = decryptor.decrypt(OPERATIONS[operation](healthy, a))

    def opened(result):
        words = result._words() % np.array(parameters.primes, np.uint64)[:, None]
        result = fv.Ciphertext._of(parameters, None, words, result.noise_budget)
        return decryptor.decrypt(result), decryptor.noise_budget(result) > 2

    with Coprocessor(SMALL) as chip:
        evaluator = fv.Evaluator(chip, *published, seed=2)
        assert opened(OPERATIONS[operation](evaluator, a)) == (wanted, True)
        break_multiplier()
        values, has_budget = opened(OPERATIONS[operation](evaluator, a))
    assert values != wanted
    assert not has_budget


def test_a_broken_multiplier_spoils_decryption(break_multiplier):
    keys, message = fv.keygen(INTEGERS, seed=1), random_message(INTEGERS, 1)
    a = fv.Evaluator(Coprocessor("fhe", backend="model"), keys.public, seed=1).encrypt(message)
    with Coprocessor(SMALL) as chip:
        decryptor = fv.Decryptor(chip, keys.secret)
        assert decryptor.decrypt(a) == message
        break_multiplier()
        assert decryptor.decrypt(a) != message
