import dataclasses
import stat
from pathlib import Path

import numpy as np
import pytest

from megamul import gh
from megamul._files import storage as _storage
from megamul.gh._parameters import TOY

SAMPLES = Path(__file__).parents[1] / "samples"
KINDS = "public key", "secret key", "ciphertext"


@pytest.fixture
def files(keys, evaluator, tmp_path):
    paths = {kind: tmp_path / kind for kind in KINDS}
    keys[0].save(paths["public key"])
    keys[1].save(str(paths["secret key"]))
    evaluator.save(paths["ciphertext"], (evaluator.encrypt(bit) for bit in (1, 0)))
    return paths


def test_keys_and_bits_come_back(files, keys, evaluator, decryptor):
    assert (gh.PublicKey.load(files["public key"]), gh.SecretKey.load(files["secret key"])) == keys
    assert stat.S_IMODE(files["secret key"].stat().st_mode) == 0o600
    a, b = evaluator.load(files["ciphertext"])
    evaluator.save(files["ciphertext"], [a & ~b, b])
    assert decryptor.decrypt_file(files["ciphertext"]) == [1, 0]
    assert evaluator.load(files["ciphertext"])[0].noise_level == (a & ~b).noise_level > a.noise_level


@pytest.mark.parametrize("version", range(1, _storage.VERSION + 1))
def test_the_files_of_every_version_still_work(chip, version):
    sample = f"{SAMPLES}/gh-v{version}"
    evaluator = gh.Evaluator(chip, gh.PublicKey.load(f"{sample}.public"))
    decryptor = gh.Decryptor(chip, gh.SecretKey.load(f"{sample}.secret"))
    assert decryptor.decrypt_file(f"{sample}.ciphertext") == [1, 1, 0, 1]
    bits = [bit.recrypt() & evaluator.encrypt(1) for bit in evaluator.load(f"{sample}.ciphertext")]
    assert [decryptor.decrypt(bit) for bit in bits] == [1, 1, 0, 1]
    assert all(decryptor.noise_level(bit) <= bit.noise_level for bit in bits)


def test_nothing_replaces_a_key_unasked(files, keys, evaluator):
    with pytest.raises(FileExistsError):
        keys[0].save(files["secret key"])
    with pytest.raises(FileExistsError):
        evaluator.save(files["secret key"], [evaluator.encrypt(0)])
    with pytest.raises(ValueError, match="no bits"):
        evaluator.save(files["ciphertext"], [])
    assert gh.SecretKey.load(files["secret key"]) == keys[1]
    keys[0].save(files["secret key"], overwrite=True)
    assert gh.PublicKey.load(files["secret key"]) == keys[0]


def integers(**changes):
    return lambda record: {"integers": {**record.integers, **changes}}


def noise(*rows):
    return lambda record: {"arrays": {"noise": np.array(rows)}}


@pytest.mark.parametrize(
    ("kind", "change", "cause"),
    [
        ("public key", integers(modulus=[0]), "the modulus is zero"),
        ("secret key", integers(modulus=[0]), "the modulus is zero"),
        ("secret key", integers(modulus=[2**500]), "no key with these parameters has such a modulus"),
        ("secret key", integers(modulus=[3**1000]), "no key with these parameters has such a modulus"),
        ("secret key", integers(secret=[2]), "the secret must be odd"),
        ("public key", integers(root=[5]), "identity is not that of its modulus and root"),
        ("public key", integers(selectors=[1]), "'selectors' must hold 9 numbers, not 1"),
        ("public key", noise([1, 1e-9], [1e9, 1e-3]), "would leave no room for a gate"),
        ("public key", lambda record: {"parameters": {"name": "test"}}, "none of the sets test, toy, small"),
        ("ciphertext", integers(bits=[]), "'bits' must hold 1 or more numbers, not 0"),
        ("ciphertext", integers(bits=[1, -1]), "'bits' is not reduced"),
        ("ciphertext", noise([1, 1e-9]), "noise bounds are missing or out of range"),
        ("ciphertext", noise([1, 1e-9], [np.nan, 1e-9]), "noise bounds are missing or out of range"),
        ("ciphertext", noise([1, 1e-9], [1, 0.4]), "noise bounds are missing or out of range"),
        ("ciphertext", lambda record: {"key": "0" * 32}, "encrypted under another key: 00000000, not "),
        (
            "ciphertext",
            lambda record: {"parameters": dataclasses.asdict(TOY)},
            "encrypted with the parameters toy, but the key has test",
        ),
    ],
)
def test_wrong_values_behind_a_right_checksum(files, evaluator, kind, change, cause):
    record = _storage.read(files[kind], "gentry-halevi", kind)
    _storage.write(files[kind], dataclasses.replace(record, **change(record)), overwrite=True)
    load = dict(zip(KINDS, (gh.PublicKey.load, gh.SecretKey.load, evaluator.load), strict=True))[kind]
    with pytest.raises(ValueError, match=f"{kind}: .*{cause}"):
        load(files[kind])
