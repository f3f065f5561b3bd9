"""Cycles on fhe, at the sizes that the manual quotes."""

import numpy as np
import pytest

from megamul import Coprocessor, fv
from megamul._workloads import measure

pytestmark = pytest.mark.slow


def opened(name, rotations=()):
    chip, (secret, *published) = (
        Coprocessor("fhe", backend="model"),
        fv.keygen(name, rotations=rotations, seed=1),
    )
    return chip, fv.Evaluator(chip, *published, seed=1), fv.Decryptor(chip, secret)


def test_a_matrix_of_64_by_64():
    chip, evaluator, decryptor = opened("seal-8192", fv.matrix_rotations(64, 64))
    *rows, x = np.random.default_rng(1).integers(0, 65_537, (65, 64))
    matrix, a = evaluator.matrix(rows), evaluator.encrypt(x)
    with measure(chip) as cost:
        result = matrix @ a
    assert cost.counters.cycles <= 2_300_000
    assert decryptor.decrypt(result) == [*(rows @ x % 65_537), *[0] * 8128]


def test_a_square_is_cheaper_than_a_product():
    chip, evaluator, decryptor = opened("seal-8192")
    a, b = evaluator.encrypt([3]), evaluator.encrypt([3])
    with measure(chip) as square_cost:
        square = a * a
    with measure(chip) as product_cost:
        product = a * b
    assert square_cost.counters.cycles <= 430_000 < product_cost.counters.cycles <= 480_000
    assert decryptor.decrypt(square) == decryptor.decrypt(product)
    assert decryptor.noise_budget(square) > decryptor.noise_budget(product) - 1.5


def test_ten_squarings_that_switch_down():
    chip, evaluator, decryptor = opened("seal-16384")
    a = evaluator.encrypt([3, 5])
    with measure(chip) as cost:
        for _ in range(10):
            a = (a * a).switch_modulus()
    assert cost.counters.cycles <= 18_000_000
    assert len(a.primes) == 2
    assert decryptor.decrypt(a)[:2] == [pow(3, 1024, 65_537), pow(5, 1024, 65_537)]
