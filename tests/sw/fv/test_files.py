"""Parameters, keys and ciphertexts in megamul's own format."""

import dataclasses
import shutil
import stat
from pathlib import Path

import numpy as np
import pytest

from megamul import Coprocessor, fv, gh
from megamul._files import storage as _storage

SAMPLES = Path(__file__).parents[1] / "samples"
CLASSES = {
    "parameters": fv.Parameters,
    "secret": fv.SecretKey,
    "public": fv.PublicKey,
    "relin": fv.RelinearisationKey,
    "rotation": fv.RotationKeys,
    "ciphertext": fv.Ciphertext,
}
MESSAGE = [3, 1, 4, 1, -5]


@pytest.fixture(scope="module")
def chip():
    with Coprocessor("fhe", backend="model") as chip:
        yield chip


def opened(stem):
    return [kind.load(f"{stem}.{name}") for name, kind in CLASSES.items()]


def check_they_work(chip, parameters, secret, public, relin, rotation, ciphertext):
    evaluator, decryptor = fv.Evaluator(chip, parameters, public, relin, rotation), fv.Decryptor(chip, secret)
    assert decryptor.decrypt(ciphertext, signed=True) == MESSAGE + [0] * 27
    result = (evaluator.adopt(ciphertext) * evaluator.encrypt([1, 2, 3, 4, 5])).rotate(1).swap_rows()
    assert decryptor.decrypt(result, signed=True) == [0] * 16 + [2, 12, 4, -25] + [0] * 11 + [3]
    assert 0 < result.noise_budget < decryptor.noise_budget(result)


@pytest.mark.parametrize("version", range(1, _storage.VERSION + 1))
def test_the_files_of_every_version_still_work(chip, version):
    check_they_work(chip, *opened(f"{SAMPLES}/fv-v{version}"))
    decryptor = fv.Decryptor(chip, fv.SecretKey.load(f"{SAMPLES}/fv-bits-v{version}.secret"))
    assert decryptor.decrypt(fv.Ciphertext.load(f"{SAMPLES}/fv-bits-v{version}.ciphertext")) == [
        1,
        1,
        0,
        1,
        0,
        0,
    ]


def test_what_is_saved_is_what_was_loaded(tmp_path):
    for name, item in zip(CLASSES, opened(SAMPLES / "fv-v1"), strict=True):
        item.save(tmp_path / name)
        assert (tmp_path / name).read_bytes() == (SAMPLES / f"fv-v1.{name}").read_bytes()
    assert stat.S_IMODE((tmp_path / "secret").stat().st_mode) == 0o600


def test_through_seals_format_only_identity_and_history_are_lost(chip, tmp_path):
    parameters, *items = opened(SAMPLES / "fv-v1")
    for name, item in zip(list(CLASSES)[1:], items, strict=True):
        item.save(tmp_path / name, format="seal")
        type(item).load(tmp_path / name, parameters).save(tmp_path / f"back.{name}")
    parameters.save(tmp_path / "back.parameters")
    back = opened(tmp_path / "back")
    assert {item.identity for item in back[1:]} == {None}
    check_they_work(chip, *back)


def test_a_product_that_is_not_relinearised_keeps_its_budget(chip, tmp_path):
    prime = fv.Parameters.load(SAMPLES / "fv-v1.parameters").primes[0]
    keys = fv.keygen(fv.Parameters(index=64, primes=[prime], plain_modulus=193, insecure=True), seed=1)
    square = fv.Evaluator(chip, keys.public, seed=1).encrypt(MESSAGE) ** 2
    square.save(tmp_path / "square")
    back = fv.Ciphertext.load(tmp_path / "square")
    assert (back.noise_budget, back.identity) == (square.noise_budget, keys.public.identity)
    assert fv.Decryptor(chip, keys.secret).decrypt(back)[:6] == [9, 1, 16, 1, 25, 0]


@pytest.mark.parametrize("format", ["megamul", "seal"])
@pytest.mark.parametrize("name", list(CLASSES)[:-1])
def test_nothing_replaces_a_key_unasked(tmp_path, name, format):
    path, ciphertext = tmp_path / "key", fv.Ciphertext.load(SAMPLES / "fv-v1.ciphertext")
    key = CLASSES[name].load(SAMPLES / f"fv-v1.{name}")
    key.save(path, format=format)
    before = path.read_bytes()
    with pytest.raises(FileExistsError, match="replaces no file unasked"):
        key.save(path)
    with pytest.raises(FileExistsError, match="which a ciphertext must not replace"):
        ciphertext.save(path)
    assert path.read_bytes() == before
    ciphertext.save(path, overwrite=True)
    ciphertext.save(path)
    assert fv.Ciphertext.load(path).identity == ciphertext.identity


def test_files_that_do_not_belong_together(chip):
    ciphertext = fv.Ciphertext.load(SAMPLES / "fv-v1.ciphertext")
    with pytest.raises(ValueError, match="belong to different keys"):
        fv.Decryptor(chip, fv.keygen(ciphertext.parameters).secret).decrypt(ciphertext)
    with pytest.raises(ValueError, match=r"the given set and .*fv-v1\.public have different parameters"):
        fv.PublicKey.load(SAMPLES / "fv-v1.public", "seal-4096")
    with pytest.raises(ValueError, match="holds a public key, not a secret key"):
        fv.SecretKey.load(SAMPLES / "fv-v1.public")
    with pytest.raises(ValueError, match="belongs to the scheme gentry-halevi, not to fan-vercauteren"):
        fv.PublicKey.load(SAMPLES / "gh-v1.public")
    with pytest.raises(ValueError, match="belongs to the scheme fan-vercauteren"):
        gh.PublicKey.load(SAMPLES / "fv-v1.public")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"special_prime": None}, "a special prime whenever there are several"),
        ({"digit_primes": 2}, "one prime in each digit"),
        ({"deviation": 8}, "only the deviation 3.2"),
        ({"special_prime": 2**61 - 2**26 + 1}, "no modulus above 60 bits"),
        ({"index": 31}, "only the ring"),
    ],
)
def test_what_seal_cannot_hold_is_not_written(tmp_path, change, cause):
    parameters = dataclasses.replace(fv.Parameters.load(SAMPLES / "fv-v1.parameters"), **change)
    with pytest.raises(ValueError, match=f"SEAL's format cannot hold the parameters .*: it has {cause}"):
        parameters.save(tmp_path / "p", format="seal")
    with pytest.raises(ValueError, match="unknown format 'sael'"):
        parameters.save(tmp_path / "p", format="sael")
    assert not list(tmp_path.iterdir())


def test_a_rehearsal_saves_nothing(tmp_path):
    with pytest.raises(ValueError, match="while it is being predicted"):
        fv.predict(lambda a: a.save(tmp_path / "a"), fv.Parameters.named("seal-4096"))
    assert not list(tmp_path.iterdir())


def arrays(**changes):
    return lambda record: {"arrays": {**record.arrays, **changes}}


def settings(**changes):
    return lambda record: {"parameters": {**record.parameters, **changes}}


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("parameters", settings(index=2**80), "the index must be at least 3"),
        ("parameters", settings(primes=[65]), "65 is not a prime"),
        ("parameters", settings(primes=7), "the parameter 'primes'"),
        ("parameters", settings(extra=1), "the parameter 'extra'"),
        ("secret", arrays(secret=np.full(32, -128, np.int8)), "must be -1, 0 or 1"),
        ("secret", arrays(secret=np.zeros(32)), r"'secret' must be int8 of shape \(32,\)"),
        ("public", arrays(polynomials=np.full((2, 3, 32), 2**63, np.uint64)), "not below its prime"),
        ("relin", arrays(polynomials=np.zeros((2, 3, 32), np.uint64)), r"shape \(2, 2, 3, 32\)"),
        ("rotation", arrays(**{"element 2": np.zeros(1)}), "'element 2' names no Galois element"),
        ("rotation", lambda record: {"arrays": {}}, "holds no rotation key"),
        ("ciphertext", arrays(polynomials=np.zeros((4, 2, 32), np.uint64)), r"\(2, 2, 32\) or \(3, 2, 32\)"),
        ("ciphertext", arrays(noise_budget=np.array([np.nan])), "a noise budget of nan bits"),
        ("ciphertext", arrays(noise_budget=np.array([1e3])), "a noise budget of 1000.0 bits"),
    ],
)
def test_wrong_values_behind_a_right_checksum(tmp_path, name, change, cause):
    path = shutil.copy(SAMPLES / f"fv-v1.{name}", tmp_path / name)
    record = _storage.read(path, "fan-vercauteren", _storage.kind_at(path))
    _storage.write(path, dataclasses.replace(record, **change(record)), overwrite=True)
    with pytest.raises(ValueError, match=f"{name}: malformed: .*{cause}"):
        CLASSES[name].load(path)


def test_a_stored_ciphertext_with_fewer_primes(chip):
    low = fv.Ciphertext.load(SAMPLES / "fv-v1.switched")
    assert len(low.primes) == 1
    assert (
        fv.Decryptor(chip, fv.SecretKey.load(SAMPLES / "fv-v1.secret")).decrypt(low, signed=True)[:5]
        == MESSAGE
    )
