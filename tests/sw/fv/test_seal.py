"""Keys and ciphertexts cross to real SEAL and back."""

import random
import stat

import numpy as np
import pytest

import real_seal
from megamul import Coprocessor, fv
from megamul.fv._kinds import Plaintext
from real_seal import Seal, api, members, packed, settings

T = 65_537
SIZES = [4096, 8192]
WIDE_PRIMES = [864691128455139329, 864691128455145473]
"""Near 1.5 × 2^59, where one random word in 64 would bias its residue."""


@pytest.fixture(scope="module")
def chip():
    with Coprocessor("fhe", backend="model") as chip:
        yield chip


def vectors(degree, t=T):
    generator = random.Random(degree)
    return (np.array([generator.randrange(t) for _ in range(degree)]) for _ in range(2))


def turned(values, steps):
    return np.roll(values.reshape(2, -1), -steps, axis=1).ravel()


def swapped(values):
    return np.roll(values, len(values) // 2)


class Ours:
    """This side, opened from the files in SEAL's folder."""

    def __init__(self, chip, folder):
        self.folder = folder
        self.parameters = fv.Parameters.load(folder / "fv.parameters", insecure=True)
        names = {"fv.public": fv.PublicKey, "fv.relin": fv.RelinearisationKey, "fv.rotation": fv.RotationKeys}
        keys = [self.load(kind, name) for name, kind in names.items() if (folder / name).exists()]
        self.evaluator = fv.Evaluator(chip, *keys)
        self.decryptor = fv.Decryptor(chip, self.load(fv.SecretKey, "fv.secret"))

    def load(self, kind, name):
        return kind.load(self.folder / name, self.parameters)

    def ciphertext(self, name):
        return self.evaluator.adopt(self.load(fv.Ciphertext, name))

    def decrypt(self, name):
        return self.decryptor.decrypt(self.ciphertext(name))

    def save(self, ciphertext, name):
        ciphertext.save(self.folder / name, format="seal")
        return name


@pytest.fixture(scope="module", params=SIZES)
def sides(request, chip, tmp_path_factory):
    """Both sides, with keys that SEAL made: for 1 step, 4 steps and the swap."""
    degree, folder = request.param, tmp_path_factory.mktemp("seal")
    seal = Seal(folder, settings(degree)).keygen([3, 3**4, 2 * degree - 1])
    return seal, Ours(chip, folder), *vectors(degree)


def test_seals_ciphertexts_are_evaluated_here_and_decrypted_by_seal(sides):
    seal, ours, x, y = sides
    assert ours.parameters == fv.Parameters.named(f"seal-{len(x)}")
    seal.save(seal.encrypt(x.tolist()), "a")
    seal.save(seal.encrypt_seeded(y.tolist()), "b")
    a, b = ours.ciphertext("a"), ours.ciphertext("b")
    result = (a * b + a - y.tolist()).rotate(5).swap_rows()
    assert seal.decrypt(ours.save(result, "c")) == swapped(turned((x * y + x - y) % T, 5)).tolist()
    assert abs(ours.decryptor.noise_budget(result) - seal.noise_budget("c")) <= 2
    assert 0 < result.noise_budget < seal.noise_budget("c")


def test_key_switching_matches_seal_bit_for_bit(sides):
    seal, ours, x, y = sides
    product = seal.compute("multiply", seal.encrypt(x.tolist()), seal.encrypt(y.tolist()))
    relinearised = seal.compute("relinearize", product, seal.load("RelinKeys", "fv.relin"))
    seal.save(product, "three")
    seal.save(seal.compute("rotate_rows", relinearised, 4, seal.load("GaloisKeys", "fv.rotation")), "turned")
    assert ours.decrypt("three") == (x * y % T).tolist()
    assert np.array_equal(ours.ciphertext("three").rotate(4)._words(), ours.ciphertext("turned")._words())


def test_a_ciphertext_that_seal_switched_down_keeps_its_primes(sides):
    seal, ours, x, y = sides
    seal.save(seal.compute("mod_switch_to", seal.encrypt(x.tolist()), seal.context.last_parms_id()), "low")
    low = ours.ciphertext("low")
    assert low.primes == ours.parameters.primes[:1]
    assert seal.decrypt(ours.save(ours.evaluator.encrypt(y) + low + 1, "sum")) == ((x + y + 1) % T).tolist()
    assert seal.load("Ciphertext", "sum").coeff_modulus_size() == 1
    assert abs(seal.noise_budget("sum") - seal.noise_budget("low")) <= 1
    assert 0 < ours.decryptor.noise_budget(low) - low.noise_budget < 6


def test_plaintexts_cross_both_ways(sides):
    seal, ours, x, _ = sides
    assert ours.load(Plaintext, seal.save(seal.encode(x.tolist()), "plain")).values == x.tolist()
    assert ours.load(Plaintext, seal.save(api.Plaintext("7"), "short")).values == [7] * len(x)
    assert ours.load(Plaintext, seal.save(api.Plaintext(), "empty")).values == [0] * len(x)
    Plaintext(ours.parameters, None, [5, -1]).save(ours.folder / "back", format="seal")
    assert seal.decode(seal.load("Plaintext", "back"))[:3] == [5, T - 1, 0]


@pytest.mark.parametrize("degree", SIZES)
def test_keys_and_ciphertexts_from_here_are_evaluated_by_seal(chip, tmp_path, degree):
    keys = fv.keygen(f"seal-{degree}", rotations=[-2, 0], seed=degree)
    names = "parameters", "secret", "public", "relin", "rotation"
    for name, item in zip(names, (keys.public.parameters, *keys), strict=True):
        item.save(tmp_path / f"fv.{name}", format="seal")
    assert stat.S_IMODE((tmp_path / "fv.secret").stat().st_mode) == 0o600
    x, y = vectors(degree)
    fv.Evaluator(chip, keys.public).encrypt(x).save(tmp_path / "a", format="seal")

    seal = Seal(tmp_path)
    galois = seal.load("GaloisKeys", "fv.rotation")
    result = seal.compute("multiply", seal.load("Ciphertext", "a"), seal.encrypt(y.tolist()))
    result = seal.compute("relinearize", result, seal.load("RelinKeys", "fv.relin"))
    result = seal.compute("rotate_columns", seal.compute("rotate_rows", result, -2, galois), galois)
    back = fv.Ciphertext.load(seal.save(result, "c"), f"seal-{degree}")
    expected = swapped(turned(x * y % T, -2)).tolist()
    assert fv.Decryptor(chip, keys.secret).decrypt(back) == expected
    assert seal.decrypt("c") == expected


def test_one_prime_has_no_special_prime(chip, tmp_path):
    seal = Seal(tmp_path, settings(2048, plain_modulus=12_289)).keygen()
    ours, (x, y) = Ours(chip, tmp_path), vectors(2048, 12_289)
    assert ours.parameters == fv.Parameters.named("seal-2048")
    seal.save(seal.encrypt_seeded(x.tolist()), "a")
    total = ours.ciphertext("a") + ours.evaluator.encrypt(y)
    assert seal.decrypt(ours.save(total, "c")) == ((x + y) % 12_289).tolist()


@pytest.mark.parametrize("degree", [64, 1024])
@pytest.mark.parametrize("generator", [1, 2], ids=["blake2xb", "shake256"])
def test_a_seed_expands_as_in_seal(tmp_path, degree, generator):
    seal = Seal(tmp_path, settings(degree, [*WIDE_PRIMES, 12_289])).keygen()
    parameters = fv.Parameters.load(tmp_path / "fv.parameters", insecure=True)
    body = members(seal.save(seal.encrypt_seeded([1]), "seeded"))
    body[-65:] = bytes([generator, *range(64)])
    (tmp_path / "seeded").write_bytes(packed(body))
    seal.save(seal.load("Ciphertext", "seeded"), "whole")
    seeded, whole = (fv.Ciphertext.load(tmp_path / name, parameters) for name in ("seeded", "whole"))
    assert np.array_equal(seeded._words(), whole._words())


@pytest.mark.parametrize("compression", [real_seal.NONE, real_seal.ZLIB])
def test_the_other_compressions(sides, compression):
    seal, ours, x, _ = sides
    path = seal.save(seal.encrypt(x.tolist()), "repacked")
    path.write_bytes(packed(members(path), compression))
    assert ours.decrypt("repacked") == seal.decrypt("repacked") == x.tolist()


def test_seal_notices_damage_to_a_file_from_here(sides):
    seal, ours, x, _ = sides
    ours.evaluator.encrypt(x).save(path := ours.folder / "summed", format="seal", compression="zstd")
    path.write_bytes(path.read_bytes()[:-4] + bytes(4))  # the checksum
    with pytest.raises(RuntimeError):
        seal.load("Ciphertext", "summed")
    with pytest.raises(ValueError, match="checksum"):
        ours.ciphertext("summed")


@pytest.mark.parametrize(
    ("options", "mode"), [({}, 0), ({"compression": "zlib"}, 1), ({"compression": "zstd"}, 2)]
)
def test_files_are_compressed_only_on_request(sides, options, mode):
    seal, ours, x, _ = sides
    ours.evaluator.encrypt(x).save(ours.folder / "mode", format="seal", **options)
    assert (ours.folder / "mode").read_bytes()[5] == mode
    assert seal.decrypt("mode") == x.tolist()


def test_seal_decrypts_prepared_shared_and_switched_work(chip, tmp_path):
    """Under its keys. It also goes on with a ciphertext that has fewer primes, and hands it back."""
    steps = sorted({1, 2, 5, *fv.matrix_rotations(7, 6)})
    primes = [each.value() for each in api.CoeffModulus.Create(128, [50] * 5)]
    seal = Seal(tmp_path, settings(128, primes)).keygen([pow(3, step, 256) for step in steps])
    ours, (x, y) = Ours(chip, tmp_path), vectors(128)
    evaluator, rows = ours.evaluator, y[:42].reshape(7, 6)
    a, b, prepared = evaluator.encrypt(x), evaluator.encrypt(y), evaluator.prepare(y)
    low = (a * a).switch_modulus(3)
    cases = [
        (a * prepared - prepared, x * y - y),
        (evaluator.dot([a, b, a], [b, prepared, 3]), x * y + y * y + 3 * x),
        *zip(low.rotations([1, 2, 5]), (turned(x * x, step) for step in (1, 2, 5)), strict=True),
        (evaluator.matrix(rows) @ evaluator.encrypt(x[:6]), np.pad(rows @ x[:6], (0, 121))),
        (low * b + a, x * x * y + x),
    ]
    for result, wanted in cases:
        assert seal.decrypt(ours.save(result, "c")) == (wanted % T).tolist()
        assert seal.load("Ciphertext", "c").coeff_modulus_size() == len(result.primes)
        assert 0 < result.noise_budget < seal.noise_budget("c") + 1

    theirs = seal.compute("mod_switch_to_next", seal.load("Ciphertext", ours.save(low, "low")))
    seal.save(theirs, "lower")
    seal.save(seal.compute("rotate_rows", theirs, 1, seal.load("GaloisKeys", "fv.rotation")), "turned")
    assert np.array_equal(low.switch_modulus(2)._words(), ours.ciphertext("lower")._words())
    assert np.array_equal(ours.ciphertext("lower").rotate(1)._words(), ours.ciphertext("turned")._words())
