"""What a public call owes its caller: its time counted, its turn on the chip, NumPy's scalars, streams."""

import io
import pickle
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from megamul import Coprocessor, fv, yashe
from megamul.karatsuba import Accelerator, Encryptor
from sw.fv.schemes import SETS, keys_of, open_scheme

PARAMETERS = SETS["integer slots"]
PAUSE = 0.02


class Slow:
    """The number 1, which takes its time to say so."""

    def __index__(self):
        time.sleep(PAUSE)
        return 1


def counted(chip, call):
    """The seconds that the chip counts for a call, and those that a clock outside it does."""
    before, start = chip.host_seconds + chip.simulation_seconds, time.perf_counter()
    call()
    elapsed = time.perf_counter() - start
    return chip.host_seconds + chip.simulation_seconds - before, elapsed


def check_counted(chip, call):
    readings = [counted(chip, call) for _ in range(3)]  # the best, as another process may cut in
    assert all(PAUSE <= inside <= outside for inside, outside in readings)
    assert min(outside - inside for inside, outside in readings) < PAUSE / 4


CALLS = {
    "encrypt": lambda e, a: e.encrypt([Slow()]),
    "prepare": lambda e, a: e.prepare([Slow()]),
    "matrix": lambda e, a: e.matrix([[Slow()]]),
    "dot": lambda e, a: e.dot([a], [[Slow()]]),
    "run": lambda e, a: e.run(lambda a: a * Slow().__index__(), a),
    "add": lambda e, a: a + Slow(),
    "subtract from": lambda e, a: [Slow()] - a,
    "multiply": lambda e, a: a * [Slow()],
    "power": lambda e, a: a ** Slow(),
    "rotate": lambda e, a: a.rotate(Slow()),
    "rotations": lambda e, a: a.rotations([Slow(), 2]),
    "switch": lambda e, a: a.switch_modulus(Slow()),
}


@pytest.mark.parametrize("name", CALLS)
def test_checking_arguments_is_the_hosts_time(name):
    chip = Coprocessor("fhe", backend="model")
    evaluator = fv.Evaluator(chip, *keys_of(PARAMETERS, (1, 2))[1:])
    a = evaluator.encrypt([1])
    check_counted(chip, lambda: CALLS[name](evaluator, a))


def test_so_it_is_in_constructors_and_the_other_schemes():
    chip, accelerator = Coprocessor("fhe", backend="model"), Accelerator(backend="model")
    public, (_, ntru) = keys_of(PARAMETERS).public, yashe.keygen("test", insecure=True)
    check_counted(chip, lambda: fv.Evaluator(chip, public, seed=Slow()))
    check_counted(chip, lambda: yashe.Evaluator(chip, ntru, seed=Slow()).encrypt([Slow()]))
    check_counted(accelerator, lambda: Encryptor(accelerator, public, seed=Slow()).encrypt([[Slow()]]))


def test_threads_take_turns_even_inside_a_circuit():
    evaluator, decryptor = open_scheme(PARAMETERS, (1,))

    def circuit(xs):
        with ThreadPoolExecutor(3) as pool:
            return list(pool.map(lambda a: (a * a * [1, 2]).rotate(1), xs))

    results = evaluator.run(circuit, [evaluator.encrypt([0, value]) for value in range(9)])
    assert [decryptor.decrypt(each)[0] for each in results] == [2 * value**2 for value in range(9)]


def test_what_is_pickled_still_computes():
    evaluator, decryptor = open_scheme(PARAMETERS)
    prepared = evaluator.prepare([2, 3])
    a, prepared, decryptor = pickle.loads(
        pickle.dumps((evaluator.encrypt(5) * prepared, prepared, decryptor))
    )
    assert decryptor.decrypt(a * prepared)[:2] == [20, 45]


def test_numpy_scalars_count_as_pythons():
    parameters = fv.Parameters.cyclotomic(
        np.int16(128), np.uint8(200), plain_modulus=np.int16(257), digit_primes=np.True_, insecure=np.True_
    )
    assert parameters == fv.Parameters.cyclotomic(128, 200, plain_modulus=257, insecure=True)
    keys = fv.keygen(parameters, rotations=np.array([1], np.uint8), seed=np.int8(1))
    assert keys.public.identity == fv.keygen(parameters, seed=1).public.identity
    chip = Coprocessor("fhe", backend="model")
    a = fv.Evaluator(chip, *keys[1:], seed=np.True_).encrypt([np.int8(-1), np.True_, np.array(3)])
    result = (np.int8(-2) * a ** np.uint8(3) + np.True_).rotate(np.True_).switch_modulus(np.int8(3))
    assert fv.Decryptor(chip, keys.secret).decrypt(result, signed=np.True_)[:3] == [-1, -53, 1]
    assert fv.matrix_rotations(np.int8(127), np.uint8(200)) == fv.matrix_rotations(127, 200)
    accelerator = Accelerator(
        hardware_levels=np.int64(0), host_levels=np.int8(1), leaf=np.uint8(2), backend="model"
    )
    assert accelerator.multiply([np.True_, np.uint8(200)], [np.array([True, True])]) == [[1, 201, 200]]


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, ">i4", np.uint64, bool, object])
def test_an_array_is_checked_whole_and_not_kept(dtype):
    evaluator, decryptor = open_scheme(PARAMETERS)
    values = np.array([1, 9, 0, 9, 1, 9], dtype)[::2]
    prepared = evaluator.prepare(values)
    values[:] = 0
    assert decryptor.decrypt(evaluator.encrypt(prepared))[:4] == [1, 0, 1, 0]
    for wrong in (np.array([1, 2**64 - 1], np.uint64), np.array([-129]), [2**63], [0, 257]):
        with pytest.raises(ValueError, match=f"from -128 to 256, not {int(wrong[-1]):,}"):
            evaluator.encrypt(wrong)


@pytest.mark.parametrize(
    "options", [{}, *({"format": "seal", "compression": mode} for mode in ("none", "zlib", "zstd"))], ids=str
)
def test_objects_follow_one_another_in_a_file_object(options):
    keys, stream = keys_of(PARAMETERS, (1,)), io.BytesIO()
    items = [*keys, open_scheme(PARAMETERS)[0].encrypt([4, 5])]
    for item in (PARAMETERS, *items):
        item.save(stream, **options)
    stream.seek(0)
    parameters = fv.Parameters.load(stream, insecure=True)
    secret, *published, a = (type(item).load(stream, parameters) for item in items)
    chip = Coprocessor("fhe", backend="model")
    result = (fv.Evaluator(chip, *published).adopt(a) ** 2).rotate(1)
    assert fv.Decryptor(chip, secret).decrypt(result)[0] == 25
