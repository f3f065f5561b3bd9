"""FV encryption on the accelerator, decrypted and multiplied by ``megamul.fv``."""

import random

import pytest
from flint import fmpz_poly

from megamul import Coprocessor, fv
from megamul.karatsuba import Accelerator, Encryptor
from megamul.karatsuba._sparse import reduce_cyclotomic

pytestmark = pytest.mark.xdist_group("karatsuba")


@pytest.fixture(scope="module")
def chip():
    with Coprocessor("fhe", backend="model") as chip:
        yield chip


@pytest.fixture(scope="module")
def small_keys():
    return fv.keygen(fv.Parameters.cyclotomic(31, 100, insecure=True), seed=1)


@pytest.mark.parametrize("index", [2783, 31, 64, 105, 90])
def test_the_sparse_reduction_is_flints_remainder(index):
    divisor, seeded = fmpz_poly.cyclotomic(index), random.Random(index)
    for length in (1, index, 2 * index + 7):
        coefficients = [seeded.getrandbits(147) for _ in range(length)]
        remainder = reduce_cyclotomic(coefficients, index).tolist()
        assert (fmpz_poly(remainder), len(remainder)) == (fmpz_poly(coefficients) % divisor, divisor.degree())


@pytest.mark.parametrize(("bits", "backend_name", "cycles"), [(135, "rtl", 218_742), (125, "model", 204_162)])
def test_four_messages_of_22_bits_in_the_papers_ring(chip, bits, backend_name, cycles):
    parameters, seeded = fv.Parameters.cyclotomic(2783, bits, insecure=True), random.Random(bits)
    assert (parameters.slots, parameters.modulus.bit_length()) == (22, bits)
    keys = fv.keygen(parameters, seed=bits)
    messages = [[seeded.getrandbits(1) for _ in range(22)] for _ in range(3)] + [[1] * 22]
    with Accelerator(backend=backend_name) as accelerator:
        ciphertexts = Encryptor(accelerator, keys.public, seed=0).encrypt(messages)
    assert accelerator.cycles == cycles

    decryptor = fv.Decryptor(chip, keys.secret)
    assert list(map(decryptor.decrypt, ciphertexts)) == messages
    # Noise that is far below the prediction would mean that a term is missing.
    assert all(0 < decryptor.noise_budget(each) - each.noise_budget < 5 for each in ciphertexts)
    a, b, c, _ = map(fv.Evaluator(chip, keys.relinearisation).adopt, ciphertexts)
    assert decryptor.decrypt(a * b + c) == [x & y ^ z for x, y, z, _ in zip(*messages, strict=True)]


def test_integer_slots_under_a_key_with_a_special_prime(chip):
    *primes, special = fv.Parameters.named("seal-4096").key_primes
    ring = {"index": 128, "primes": primes, "special_prime": special}
    keys = fv.keygen(fv.Parameters(**ring, plain_modulus=257, insecure=True), seed=2)
    with Accelerator(backend="model") as accelerator:
        (ciphertext,) = Encryptor(accelerator, keys.public, seed=0).encrypt([range(193, 257)])
    decryptor = fv.Decryptor(chip, keys.secret)
    assert decryptor.decrypt(ciphertext) == list(range(193, 257))
    assert decryptor.noise_budget(ciphertext) > ciphertext.noise_budget


def test_each_encryption_has_its_own_randomness_unless_it_is_seeded(small_keys):
    def masks(seed):
        encryptor = Encryptor(Accelerator(backend="model"), small_keys.public, seed=seed)
        return [each._words()[1] for _ in range(2) for each in encryptor.encrypt([[1], [1]])]

    seeded = masks(3)
    assert all((x == y).all() for x, y in zip(seeded, masks(3), strict=True))
    # Two that shared their u would differ only by small errors.
    first_words = sorted(int(mask[0, 0]) for mask in seeded + masks(None) + masks(None))
    assert len({word >> 10 for word in first_words}) == 12


def test_refusals(small_keys):
    accelerator = Accelerator()
    encryptor = Encryptor(accelerator, small_keys.public)
    for messages, cause in [
        ([[1]] * 5, "a batch holds 1 to 4 messages, not 5"),
        ([[0, 2]], "a value must be from 0 to 1, not 2"),
        ([[0] * 7], "these parameters have 6 slots"),
    ]:
        with pytest.raises(ValueError, match=cause):
            encryptor.encrypt(messages)
    with pytest.raises(TypeError, match=r"write \[message\]"):
        encryptor.encrypt([0, 1])
    with pytest.raises(TypeError, match="needs an FV PublicKey, not SecretKey"):
        Encryptor(accelerator, small_keys.secret)
    with pytest.raises(ValueError, match="at most 8 coefficients, not 30"):
        Encryptor(Accelerator(hardware_levels=1, host_levels=1, leaf=2), small_keys.public)
    assert accelerator.simulation_seconds == 0
