"""Prepared messages, sums of products, shared rotations, matrices and fewer primes."""

import io
import operator

import numpy as np
import pytest

from megamul import Coprocessor, fv
from small_chips import SMALL_CHIPS
from sw.fv.schemes import SETS, in_the_clear, keys_of, message, open_scheme

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

SLOTS = SETS["integer slots"]
ROTATING = ["integer slots", "integer slots, wide digits"]


def check(decryptor, result, wanted):
    assert decryptor.decrypt(result) == list(wanted)
    assert 0 < result.noise_budget <= decryptor.noise_budget(result)


def cycles(evaluator, work):
    device = evaluator._device
    before = device.counters.cycles
    work()
    return device.counters.cycles - before


@pytest.mark.parametrize("name", list(SETS)[1:])
def test_a_prepared_message_stands_wherever_a_message_may(name):
    parameters = SETS[name]
    evaluator, decryptor = open_scheme(parameters)
    x, y = message(parameters, 1), message(parameters, 2)
    a, prepared = evaluator.encrypt(x), evaluator.prepare(y)

    def circuit(a, y):
        return (y - (y * a + y)) * y - y + (a + y)

    wanted = in_the_clear(parameters, circuit, x, y)
    check(decryptor, result := evaluator.run(circuit, a, prepared), wanted)
    assert (
        fv.predict(circuit, parameters, y) == fv.predict(circuit, parameters, prepared) == result.noise_budget
    )
    check(decryptor, circuit(a.switch_modulus(2), evaluator.prepare(prepared)), wanted)
    check(decryptor, evaluator.encrypt(prepared) * evaluator.prepare(1), y)


def test_spectra_are_kept_and_nobody_can_tell():
    keys, x, y = keys_of(SLOTS), message(SLOTS, 1), message(SLOTS, 2)
    with Coprocessor("fhe", backend="model") as chip:
        evaluator = fv.Evaluator(chip, keys.public)
        a, prepared = evaluator.encrypt(x), evaluator.prepare(y)
        first, second = a * prepared, a * y
        before = chip.counters
        third = a * prepared + first - second
        assert (chip.counters - before).transform_cycles == 0
        first.save(while_open := io.BytesIO())
    second.save(once_closed := io.BytesIO())
    assert while_open.getvalue() == once_closed.getvalue()

    for config in (SMALL_CHIPS["2 lanes"], "fhe"):  # a spectrum's order depends on the lanes
        chip = Coprocessor(config, backend="model", **{"lanes": 64} if config == "fhe" else {})
        result = fv.Evaluator(chip, SLOTS).adopt(third) * prepared
        check(fv.Decryptor(chip, keys.secret), result, in_the_clear(SLOTS, lambda x, y: x * y * y, x, y))


@pytest.mark.parametrize("name", [*list(SETS)[1:], "one prime"])
def test_dot_takes_every_kind_of_factor(name):
    parameters = SETS.get(name) or fv.Parameters.cyclotomic(64, 60, plain_modulus=193, insecure=True)
    evaluator, decryptor = open_scheme(parameters)
    x, y, z = (message(parameters, seed) for seed in range(3))

    def circuit(a, b):
        return evaluator.dot([a, b, a, b, a, b], [b, b, z, evaluator.prepare(x), 1, a])

    result = circuit(evaluator.encrypt(x), evaluator.encrypt(y))
    wanted = in_the_clear(parameters, lambda x, y, z: 3 * x * y + y * y + x * z + x, x, y, z)
    check(decryptor, result, wanted)
    assert fv.predict(circuit, parameters, parameters) == result.noise_budget


def test_dot_relinearises_once():
    evaluator, decryptor = open_scheme(SLOTS)
    xs = [evaluator.encrypt([value]) for value in range(8)]
    check(decryptor, evaluator.dot(iter(xs), np.arange(8)), [140] + [0] * 63)
    together = cycles(evaluator, lambda: evaluator.dot(xs[:4], xs[4:]))
    assert together < 0.6 * cycles(evaluator, lambda: sum(map(operator.mul, xs[:4], xs[4:])))


@pytest.mark.parametrize("name", ROTATING)
@pytest.mark.parametrize("keys", ["all", (1, 2, 3, -5, 7, 16)])
def test_rotations_are_those_of_rotate(name, keys):
    evaluator, decryptor = open_scheme(SETS[name], keys)
    steps, x = [3, 0, 1, -5, 3, 32, 7, 48, 2, 19], message(SETS[name], 1)
    fresh = evaluator.encrypt(x)
    for a in (fresh, fresh * ([1] * 64), fresh.switch_modulus(len(fresh.primes) - 1)):
        for step, turned in zip(steps, a.rotations(iter(steps)), strict=True):
            check(decryptor, turned, np.roll(np.reshape(x, (2, 32)), -step, axis=1).ravel())
            assert turned.noise_budget == a.rotate(step).noise_budget
    assert fresh.rotations([]) == []


def test_rotations_share_their_decomposition():
    evaluator, _ = open_scheme(SLOTS, "all")
    a, steps = evaluator.encrypt([1]), [1, 2, 4, 8, -1, -2]
    shared = cycles(evaluator, lambda: a.rotations(steps))
    assert shared < 0.8 * cycles(evaluator, lambda: [a.rotate(step) for step in steps])


def matrix_case(shape):
    seeded = np.random.default_rng(shape)
    rows, x = seeded.integers(-128, 257, shape), seeded.integers(0, 257, shape[1])
    return rows, x, [*(rows @ x % 257), *[0] * (64 - shape[0])]


SHAPES = [(1, 1), (2, 2), (1, 32), (32, 1), (32, 32), (31, 32), (32, 3), (3, 20), (17, 17), (16, 16), (29, 9)]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_a_matrix_of_any_shape_that_fits_a_row(shape):
    evaluator, decryptor = open_scheme(SLOTS, tuple(fv.matrix_rotations(*shape)))
    rows, x, wanted = matrix_case(shape)
    matrix = evaluator.matrix(rows.tolist())
    assert matrix.shape == shape
    check(decryptor, result := evaluator.run(operator.matmul, matrix, evaluator.encrypt(x)), wanted)
    keyless = fv.Evaluator(Coprocessor("fhe", backend="model"), SLOTS).matrix(rows)
    assert fv.predict(operator.matmul, keyless, SLOTS) == result.noise_budget


def test_no_shape_needs_a_step_that_its_shortest_row_lacks():
    for height in range(1, 34):
        for width in range(1, 34):
            row = 1 << (max(height, width) - 1).bit_length()
            assert all(step and -row <= step < row for step in fv.matrix_rotations(height, width))


@pytest.mark.parametrize("name", ROTATING)
@pytest.mark.parametrize("keys", ["all", tuple(fv.matrix_rotations(12, 12))], ids=["all", "own"])
@pytest.mark.parametrize("config", ["fhe", SMALL_CHIPS["2 lanes"]], ids=["fhe", "small"])
def test_matrices_chain_on_fewer_primes(name, keys, config):
    evaluator, decryptor = open_scheme(SETS[name], keys, config)
    rows, x, _ = matrix_case((12, 12))
    matrix, a = evaluator.matrix(rows), evaluator.encrypt(x)
    result = matrix @ (matrix @ a).switch_modulus(len(a.primes) - 1)
    check(decryptor, result, [*(rows @ rows @ x % 257), *[0] * 52])


@pytest.mark.parametrize("offsets", [[0], [1], [4], [-7], [0, 4], [1, 4], [4, 9]], ids=str)
def test_a_sparse_matrix_skips_its_zeros(offsets):
    evaluator, decryptor = open_scheme(SLOTS, tuple(fv.matrix_rotations(16, 16)))
    rows, x = sum(np.eye(16, k=offset, dtype=int) for offset in offsets), np.arange(1, 17)
    check(decryptor, evaluator.matrix(rows) @ evaluator.encrypt(x), [*(rows @ x), *[0] * 48])


@pytest.mark.parametrize("name", list(SETS)[1:])
def test_work_goes_on_with_fewer_primes(name):
    parameters = SETS[name]
    evaluator, decryptor = open_scheme(parameters)
    x, y = message(parameters, 1), message(parameters, 2)
    a, b, kept = evaluator.encrypt(x), evaluator.encrypt(y), len(parameters.primes) - 1

    def circuit(a, b):
        low = a.switch_modulus(kept)
        return b * low + low * low - b + y

    result = evaluator.run(circuit, a, b)
    assert result.primes == parameters.primes[:kept]
    assert fv.predict(circuit, parameters, parameters) == result.noise_budget
    result.save(file := io.BytesIO())
    back = fv.Ciphertext.load(io.BytesIO(file.getvalue()))
    assert (back.primes, back.noise_budget) == (result.primes, result.noise_budget)
    check(decryptor, back, in_the_clear(parameters, lambda x, y: x * y + x * x, x, y))


def test_a_switch_of_its_own_accord_costs_at_most_a_bit():
    evaluator, decryptor = open_scheme(SLOTS)
    a, value, counts = evaluator.encrypt(3), 3, []
    assert a.switch_modulus() is a
    while a.noise_budget > 30:
        square, value = a * a, value * value % 257
        a = square.switch_modulus()
        assert a.noise_budget > square.noise_budget - 1.1
        check(decryptor, a, [value] * 64)
        counts.append(len(a.primes))
    assert counts == sorted(counts, reverse=True) and counts[-1] == 1
