"""FV as a user sees it, on the model."""

import flint
import numpy as np
import pytest

from megamul import Coprocessor, fv
from megamul._ring.host import host_device
from megamul.fv._encoding import Encoder
from small_chips import SMALL_CHIPS
from sw.fv.schemes import SETS, in_the_clear, keys_of, message, open_scheme, with_special_prime

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


CIRCUITS = {
    "a": lambda a, b, plain: a,
    "a + b": lambda a, b, plain: a + b,
    "a - b": lambda a, b, plain: a - b,
    "-a": lambda a, b, plain: -a,
    "a * b": lambda a, b, plain: a * b,
    "a * a - b": lambda a, b, plain: a * a - b,
    "plain sums": lambda a, b, plain: (plain - a) + (b + plain) - (1 + a - 1) - plain,
    "plain products": lambda a, b, plain: plain * a + b * 1 + 0 * b,
    "sum": lambda a, b, plain: sum([a, b, a]),
}


@pytest.mark.parametrize("name", SETS)
def test_arithmetic_decrypts_within_its_predicted_noise(name):
    parameters = SETS[name]
    evaluator, decryptor = open_scheme(parameters)
    x, y, plain = (message(parameters, seed) for seed in range(3))
    a, b = evaluator.encrypt(x), evaluator.encrypt(y)
    for label, circuit in CIRCUITS.items():
        result = circuit(a, b, plain)
        assert decryptor.decrypt(result) == in_the_clear(parameters, circuit, x, y, plain), label
        assert 0 < result.noise_budget <= decryptor.noise_budget(result) < result.noise_budget + 10, label
        assert fv.predict(circuit, parameters, parameters, plain) == result.noise_budget, label


@pytest.mark.parametrize("name", ["integer slots", "bit slots"])
def test_a_small_cache_gives_the_same_ciphertext(name):
    """Here the spectra wait in host memory."""
    index = {"integer slots": 1024, "bit slots": 771}[name]
    parameters = with_special_prime(index, 12_289 if index == 1024 else 2)
    products = []
    for config in ("fhe", SMALL_CHIPS["2 lanes"]):
        evaluator, decryptor = open_scheme(parameters, config=config)
        a = evaluator.encrypt(x := message(parameters, 1))
        products.append(a * a)
        assert decryptor.decrypt(products[-1]) == in_the_clear(parameters, lambda v: v * v, x)
    assert np.array_equal(products[0]._words(), products[1]._words())


def test_messages_may_be_short_signed_single_or_arrays():
    evaluator, decryptor = open_scheme(SETS["integer slots"])
    a = evaluator.encrypt(np.array([-128, 256, 3], np.int16))
    assert decryptor.decrypt(a) == [129, 256, 3] + [0] * 61
    assert decryptor.decrypt(np.array([1, 1, -2]) * a * -1, signed=True)[:4] == [128, 1, 6, 0]
    assert decryptor.decrypt(evaluator.encrypt(np.uint8(7)) + range(64)) == list(range(7, 71))
    assert decryptor.decrypt(evaluator.encrypt([])) == [0] * 64
    assert decryptor.decrypt(evaluator.encrypt(np.array([True, False, True])))[:3] == [1, 0, 1]


@pytest.mark.parametrize(("exponent", "levels"), [(1, 0), (2, 1), (4, 2), (7, 3), (8, 3)])
def test_a_power_takes_the_fewest_levels(exponent, levels):
    evaluator, decryptor = open_scheme(SETS["integer slots"])
    deepest = a = evaluator.encrypt([2, 3])
    for _ in range(levels):
        deepest *= deepest
    power = a**exponent
    assert decryptor.decrypt(power)[:2] == [pow(2, exponent, 257), pow(3, exponent, 257)]
    assert power.noise_budget >= deepest.noise_budget


@pytest.mark.parametrize("name", ["integer slots", "integer slots, wide digits"])
def test_rotations(name):
    parameters = SETS[name]
    evaluator, decryptor = open_scheme(parameters, "all")
    x = message(parameters, 1)
    a, rows = evaluator.encrypt(x), np.reshape(x, (2, 32))
    for steps in (0, 1, -1, 7, 11, 16, -21, 31, 32, 67):
        turned = a.rotate(steps)
        assert decryptor.decrypt(turned) == np.roll(rows, -steps, axis=1).ravel().tolist()
        assert decryptor.noise_budget(turned) >= turned.noise_budget
    assert decryptor.decrypt(a.swap_rows()) == rows[::-1].ravel().tolist()
    assert decryptor.decrypt((a * a).sum_slots()) == [sum(v * v for v in x) % 257] * 64


def test_a_rotation_uses_whatever_keys_make_it():
    evaluator, decryptor = open_scheme(SETS["integer slots"], (1, 2, -5))
    a = evaluator.encrypt(range(32))
    assert [decryptor.decrypt(a.rotate(steps))[0] for steps in (3, -5, 27)] == [3, 27, 27]


@pytest.mark.parametrize(
    "parameters", [fv.Parameters.named("seal-2048"), fv.Parameters.cyclotomic(31, 60, insecure=True)], ids=str
)
def test_with_one_prime_a_product_keeps_three_polynomials(parameters):
    evaluator, decryptor = open_scheme(parameters)
    assert keys_of(parameters, ()).relinearisation is None
    assert parameters.depth == 1
    x, y = message(parameters, 1), message(parameters, 2)
    a, b = evaluator.encrypt(x), evaluator.encrypt(y)
    assert decryptor.decrypt(b - a * b + a) == in_the_clear(parameters, lambda a, b: b - a * b + a, x, y)
    with pytest.raises(ValueError, match="too few primes to relinearise"):
        a * b * a


@pytest.mark.parametrize("name", ["integer slots", "bit slots"])
def test_three_polynomials_from_elsewhere_are_relinearised_when_they_must_be(name):
    parameters = SETS[name]
    evaluator, decryptor = open_scheme(parameters)
    a, ring = evaluator.encrypt(x := message(parameters, 1)), evaluator._arithmetic.ring
    # (c0, c1 − r·s, r) decrypts as (c0, c1) does.
    r = evaluator.encrypt(0)._words()[1]
    (c1,) = ring.multiply([r], ring.embed(-decryptor._key._coefficients), [a._words()[1]])
    longer = fv.Ciphertext._of(parameters, None, np.stack([a._words()[0], c1, r]), a.noise_budget)
    assert decryptor.decrypt(longer) == x
    assert decryptor.decrypt(longer * a) == in_the_clear(parameters, lambda v: v * v, x)


@pytest.mark.parametrize("name", ["integer slots", "bit slots"])
def test_the_predicted_depth_decrypts_and_the_next_level_warns(name):
    parameters = SETS[name]
    evaluator, decryptor = open_scheme(parameters)
    a = evaluator.encrypt(x := message(parameters, 1))
    for _ in range(parameters.depth):
        a, x = a * a, in_the_clear(parameters, lambda v: v * v, x)
        assert decryptor.noise_budget(a) >= a.noise_budget
    assert decryptor.decrypt(a) == x
    with pytest.warns(fv.NoiseWarning, match="may not decrypt") as caught:
        spent = a**16
    assert {warning.filename for warning in caught} == {__file__}
    assert decryptor.noise_budget(spent) < 1
    with pytest.warns(fv.NoiseWarning, match="the noise budget is spent, so"):
        assert decryptor.decrypt(spent) != in_the_clear(parameters, lambda v: v**16, x)


def test_a_circuit_warns_before_it_takes_a_cycle():
    parameters = SETS["integer slots"]
    chip, keys = Coprocessor("fhe", backend="model"), keys_of(parameters, ())
    evaluator = fv.Evaluator(chip, keys.public, keys.relinearisation)
    a = evaluator.encrypt(2)
    before = chip.cycles

    def circuit(values, levels):
        return {"shallow": values[0], "deep": [(values[1] * [1, 2]) ** 2**levels]}

    with pytest.raises(fv.NoiseWarning, match=r"overdraw its noise budget by \d+ bits"):
        evaluator.run(circuit, (a, a), parameters.depth + 1)
    with pytest.raises(ValueError, match="no rotation key"):
        evaluator.run(lambda a: (a * a).rotate(1), a)
    assert chip.cycles == before
    (result,) = evaluator.run(circuit, (a, a), 1)["deep"]
    assert fv.Decryptor(chip, keys.secret).decrypt(result)[:3] == [4, 16, 0]


def test_an_encryption_that_cannot_decrypt_warns():
    evaluator, _ = open_scheme(fv.Parameters.named("seal-1024", plain_modulus=2**20))
    with pytest.warns(fv.NoiseWarning):
        evaluator.encrypt(1)


def test_a_seed_repeats_keys_and_encryptions_and_nothing_else_does():
    parameters, chip = SETS["integer slots"], Coprocessor("fhe", backend="model")
    first, again, other, *unseeded = (fv.keygen(parameters, seed=seed) for seed in (1, 1, 2, None, None))
    assert first.secret.identity == again.public.identity == first.relinearisation.identity
    assert len({keys.public.identity for keys in (first, other, *unseeded)}) == 4

    def two(seed):
        evaluator = fv.Evaluator(chip, first.public, seed=seed)
        return [evaluator.encrypt(0)._words().tobytes() for _ in range(2)]

    assert two(1) == two(1)
    assert len({*two(1), *two(2), *two(None), *two(None)}) == 8


def test_keys_hide_behind_fresh_masks_and_errors_of_the_stated_size():
    parameters = SETS["seal-4096"]
    keys = keys_of(parameters, (1,))
    pairs = [keys.public._polynomials, *keys.relinearisation._polynomials, *keys.rotation._by_element[3]]
    assert len({pair[1].tobytes() for pair in pairs}) == len(pairs)
    ring = fv.Decryptor(Coprocessor("fhe", backend="model"), keys.secret)._ring.over(
        [parameters.special_prime]
    )
    secret = ring.embed(keys.secret._coefficients)
    for b, a in pairs:  # what a key hides vanishes modulo the special prime
        (error,) = ring.multiply([a[-1:]], secret, [b[-1:]])
        assert np.std([int(each) for each in ring.integers(error)]) == pytest.approx(3.2, rel=0.05)


def test_an_encryption_has_both_of_its_errors():
    """Under a public key of zeros only the errors are left."""
    parameters = fv.Parameters.named("seal-2048")
    key = fv.PublicKey(parameters, None, np.zeros((2, 1, 2048), np.uint64))
    evaluator = fv.Evaluator(Coprocessor("fhe", backend="model"), key, seed=1)
    with pytest.warns(fv.TransparencyWarning, match="the public key does not hide it"):
        zero = evaluator.encrypt(0)
    errors = np.array([evaluator._arithmetic.ring.integers(each) for each in zero._words()], int)
    assert errors.std(axis=1) == pytest.approx([3.2, 3.2], rel=0.07)
    assert abs(np.corrcoef(errors)[0, 1]) < 0.1


@pytest.mark.parametrize(("index", "slots"), [(3, 1), (7, 2), (31, 6), (255, 16), (2783, 22)])
def test_bit_slots_are_the_residues_modulo_the_sorted_factors(index, slots):
    parameters = fv.Parameters.cyclotomic(index, 60, insecure=True)
    assert parameters.slots == slots
    _, factors = flint.nmod_poly(flint.fmpz_poly.cyclotomic(index), 2).factor()
    ordered = sorted((factor for factor, _ in factors), key=lambda f: [int(bit) for bit in f.coeffs()][::-1])
    encoder, bits = Encoder(parameters, host_device()), [1, *message(parameters, 1)[1:]]
    packed = encoder.encode(bits)
    assert [flint.nmod_poly(packed.tolist(), 2) % factor for factor in ordered] == bits
    assert encoder.decode(packed).tolist() == bits
