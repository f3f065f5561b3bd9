"""Each mistake gets its own error, before the chip does any work."""

import dataclasses
import io
import itertools
from types import SimpleNamespace

import numpy as np
import pytest

from megamul import Coprocessor, fv

PARAMETERS = fv.Parameters.cyclotomic(64, 120, plain_modulus=193, insecure=True)


@pytest.fixture(scope="module")
def world():
    chip = Coprocessor("fhe", backend="model")
    keys, others = (fv.keygen(PARAMETERS, rotations=[1], seed=seed) for seed in (1, 2))
    bits = fv.keygen(fv.Parameters.cyclotomic(31, 120, insecure=True), seed=1)
    evaluator = fv.Evaluator(chip, *keys[1:])
    return SimpleNamespace(
        chip=chip,
        keys=keys,
        others=others,
        evaluator=evaluator,
        decryptor=fv.Decryptor(chip, keys.secret),
        a=evaluator.encrypt([1, 2]),
        matrix=evaluator.matrix(np.ones((3, 3), int)),
        prepared_bits=fv.Evaluator(chip, bits.public).prepare([1]),
        foreign=fv.Evaluator(chip, others.public).encrypt(1),
        bits=fv.Evaluator(chip, bits.public).encrypt(1),
    )


def unbound(a, **changes):
    return dataclasses.replace(a, _arithmetic=None, **changes)


VALUE_ERRORS = [
    (lambda w: w.a + w.foreign, "the ciphertexts belong to different keys"),
    (lambda w: w.a * w.bits, r"different parameters: x\^32 \+ 1, .*; and Phi_31"),
    (lambda w: w.a + unbound(w.a, parameters=dataclasses.replace(PARAMETERS, deviation=4)), "or deviation"),
    (lambda w: w.evaluator.adopt(w.foreign), "the evaluator and the ciphertext belong to different keys"),
    (lambda w: w.decryptor.decrypt(w.foreign), "the secret key and the ciphertext belong to different keys"),
    (lambda w: w.decryptor.noise_budget(w.bits), "different parameters"),
    (lambda w: fv.Evaluator(w.chip, w.keys.public, w.others.relinearisation), "the keys belong to different"),
    (lambda w: w.foreign * w.foreign, "multiplication needs the relinearisation key"),
    (lambda w: fv.Evaluator(w.chip, PARAMETERS).encrypt(1), "encryption needs the public key"),
    (lambda w: w.a.rotate(2), r"no rotation key for 2 steps; make keys with rotations=\[2\]"),
    (lambda w: w.foreign.rotate(1), "no rotation key for 1 step;"),
    (lambda w: w.a.swap_rows(), "no rotation key for swapping the rows"),
    (lambda w: w.a.sum_slots(), "no rotation key"),
    (lambda w: w.bits.rotate(1), "rotation needs integer slots"),
    (lambda w: fv.keygen("seal-2048", rotations=[1]), "too few primes"),
    (lambda w: fv.keygen(PARAMETERS, rotations=[16]), "at most 15, not 16"),
    (lambda w: fv.keygen(PARAMETERS, rotations="1,2"), 'list of steps or "all"'),
    (lambda w: w.evaluator.encrypt([0] * 33), "too long: these parameters have 32 slots"),
    (lambda w: w.a + itertools.repeat(1), "too long"),
    (lambda w: w.evaluator.encrypt([193]), "from -96 to 192, not 193"),
    (lambda w: w.a * -97, "from -96 to 192, not -97"),
    (lambda w: w.a - 2**20_000, "not a 20,001-bit number"),
    (lambda w: w.bits + [0, -1], "from 0 to 1, not -1"),  # noqa: RUF005
    (lambda w: w.a.switch_modulus(0), "can keep from 1 to 2 primes, not 0"),
    (lambda w: w.a.switch_modulus(3), "can keep from 1 to 2 primes, not 3"),
    (lambda w: w.a.rotations([1, 2]), "no rotation key for 2 steps"),
    (lambda w: w.a * w.prepared_bits, "the message and the keys have different parameters"),
    (lambda w: w.evaluator.dot([], []), "at least one product"),
    (lambda w: w.evaluator.dot([w.a, w.a], [1]), "2 ciphertexts and 1 factors"),
    (lambda w: w.evaluator.dot([w.a], itertools.repeat(1)), "and more factors"),
    (lambda w: w.evaluator.dot([w.a, w.a], [[1], [193]]), "not 193"),
    (lambda w: w.evaluator.dot([w.a], [w.foreign]), "belong to different keys"),
    (lambda w: w.evaluator.matrix([]), "at least one row and one column"),
    (lambda w: w.evaluator.matrix([[1, 2], [3]]), "row 1 has length 1, and row 0 has length 2"),
    (lambda w: w.evaluator.matrix(np.ones((17, 1), int)), "at most 16 rows and columns"),
    (lambda w: w.evaluator.matrix([itertools.repeat(1)]), "at most 16 rows and columns"),
    (lambda w: w.evaluator.matrix([[1], [-97]]), "not -97"),
    (
        lambda w: w.matrix @ w.a,
        r"no rotation key for .*; make keys with rotations=fv.matrix_rotations\(3, 3\)",
    ),
    (lambda w: w.matrix @ w.foreign, "belong to different keys"),
    (lambda w: fv.matrix_rotations(0, 3), "from 1 to 16,384 rows and columns, not 0 × 3"),
    (lambda w: w.a.save(io.BytesIO(), compression="zstd"), "only SEAL's format can be compressed"),
    (lambda w: w.a.save(io.BytesIO(), compression="ztsd"), "unknown compression 'ztsd'"),
    (lambda w: w.a**0, "exponent must be at least 1"),
    (lambda w: unbound(w.a) + 1, "pass it to Evaluator.adopt"),
    (lambda w: fv.predict(lambda a: 5, w.a), "returned no ciphertext"),
    (lambda w: fv.predict(w.decryptor.decrypt, w.a), "cannot decrypt while it is being predicted"),
    (lambda w: fv.Evaluator(Coprocessor("fast"), w.keys.public), "use the fhe preset"),
]
TYPE_ERRORS = [
    (lambda w: w.evaluator.encrypt([1.0]), "integers, not float"),
    (lambda w: w.evaluator.encrypt("12"), "integers, not str"),
    (lambda w: w.evaluator.encrypt(np.ones(3)), "integers, not float64"),
    (lambda w: w.evaluator.encrypt(np.ones((2, 2), int)), "integers, not ndarray"),
    (lambda w: w.evaluator.encrypt({1, 2}), "sequence of them, not set"),
    (lambda w: w.a * 0.5, "integers, not float"),
    (lambda w: fv.Evaluator(w.chip, *w.keys), "public keys or Parameters, not SecretKey"),
    (lambda w: fv.Evaluator(w.chip, None), "at least one key"),
    (lambda w: fv.Decryptor(w.chip, w.keys.public), "needs a SecretKey, not PublicKey"),
    (lambda w: w.decryptor.decrypt([1]), "expected a Ciphertext, not list"),
    (lambda w: w.evaluator.matrix([1, 2]), "a sequence of rows"),
    (lambda w: w.evaluator.matrix(np.eye(2)), "integers, not float64"),
    (lambda w: w.matrix @ [1, 2, 3], "multiplies a Ciphertext, not list"),
    (lambda w: w.evaluator.dot([[1]], [w.a]), "expected a Ciphertext, not list"),
    (lambda w: bool(w.a), "no truth value"),
    (lambda w: w.a == w.a, "cannot be compared"),
]


@pytest.mark.parametrize(
    ("kind", "mistake", "error"),
    [*((ValueError, *case) for case in VALUE_ERRORS), *((TypeError, *case) for case in TYPE_ERRORS)],
)
def test_a_mistake_is_named(world, kind, mistake, error):
    before = world.chip.cycles
    with pytest.raises(kind, match=error):
        mistake(world)
    assert world.chip.cycles == before


def test_a_ciphertext_of_an_unknown_key_takes_that_of_its_partner(world):
    total = unbound(world.a, identity=None) + world.a
    assert total.identity == world.keys.public.identity
    assert world.decryptor.decrypt(total)[:3] == [2, 4, 0]


def test_a_secret_key_does_not_print_itself(world):
    assert repr(world.keys.secret) == f"<SecretKey of {world.a.identity[:8]}: {PARAMETERS}>"
