import stat
from contextlib import nullcontext
from pathlib import Path

import pytest

from megamul._cli import _console
from megamul._files import storage


@pytest.fixture
def gh(megamul):
    """Runs ``megamul gh`` beside a pair of keys, and the numbers 12 and 10 in the files a and b."""
    megamul("gh keygen --parameters test --seed 1")
    for name, value in (("a", "0b1100"), ("b", "0xA")):
        assert megamul(f"gh encrypt {value} --bits 4 -o {name}").status == 0
    return lambda line: megamul(f"gh {line}")


def folder():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def test_one_seed_repeats_a_value_and_shares_nothing_with_another(gh):
    def ciphertexts(value):
        gh(f"encrypt {value} --bits 4 --seed 5 -o c")
        return set(storage.read("c", "gentry-halevi", "ciphertext").integers["bits"])

    assert ciphertexts(3) == ciphertexts(3)
    assert not ciphertexts(3) & ciphertexts(11)


def test_keygen_warns_and_guards_the_secret(megamul):
    result = megamul("gh keygen --parameters test --json")
    assert "no real security" in result.err
    assert (result.json["parameters"], result.json["secret_key"]) == ("test", "gh.secret")
    assert stat.S_IMODE(Path("gh.secret").stat().st_mode) == 0o600
    assert megamul("gh keygen --parameters test --force --json").json["key"] != result.json["key"]


@pytest.mark.parametrize(("line", "value"), [("xor a b", 6), ("and a b", 8), ("recrypt a", 12)])
def test_operations(gh, line, value):
    written = gh(f"{line} -o c --preset mini --json").json
    Path("gh.public").unlink()
    read = gh("decrypt c --json").json
    assert (read["value"], read["bits"], written["backend"], written["chip"]) == (value, 4, "model", "mini")
    assert read["noise_level"] <= written["noise_level"] < -30
    assert (written["cycles"] > 0) == (not line.startswith("xor"))
    assert gh("decrypt c").out == f"{value}\n"


def test_a_file_remembers_its_noise_and_is_recrypted_in_time(gh):
    gh("and a b -o b")
    assert [gh("and b b -o b --json").json["recrypts"] for _ in range(3)] == [0, 0, 4]
    result = gh("decrypt b --json").json
    assert result["value"] == 8
    assert result["noise_level"] < -3


def test_the_bar_fills_step_by_step(gh, monkeypatch):
    steps, totals = [], []
    monkeypatch.setattr(
        _console, "progress", lambda _, total: totals.append(total) or nullcontext(steps.append)
    )
    gh("recrypt a -o a")
    assert [sum(steps)] == totals
    assert max(steps) <= totals[0] / 20


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("keygen", "gh.public: already exists; name another file, or replace it with --force"),
        ("keygen --public-key new", "gh.secret: already exists"),
        ("keygen --public-key new --secret-key ./new", "need a file each"),
        ("keygen --force --secret-key nowhere/key", "nowhere/key: No such file or directory"),
        ("keygen --force --parameters large", "unknown parameter set 'large'"),
        ("encrypt 5 -o a", "5 does not fit 1 bit: it needs --bits 3"),
        ("encrypt 1,5 -o a", "'1,5' is not a natural number"),
        ("encrypt -o a -- -1", "'-1' is not a natural number"),
        (f"encrypt 0x1{'0' * 256} -o a", "has 1,025 bits, and the limit is 1,024"),
        ("encrypt 1 -o gh.secret", "gh.secret: holds a secret key, which a ciphertext must not replace"),
        ("encrypt 1 -o a --public-key gh.secret", "gh.secret: holds a secret key, not a public key"),
        ("decrypt gh.public", "gh.public: holds a public key, not a ciphertext"),
        ("decrypt missing", "missing: No such file or directory"),
        ("decrypt cut", "cut: truncated: it has 300 bytes"),
        ("recrypt flipped -o a", "flipped: altered or damaged"),
        ("decrypt newer", "newer: has format version 9"),
        ("decrypt a --secret-key other.secret", "a: encrypted under another key"),
        ("xor a b -o a --public-key other.public", "a: encrypted under another key"),
        ("and a one -o a", "a has 4 bits and one has 1 bit; encrypt both with the same --bits"),
    ],
    ids=lambda text: text[:40],
)
def test_a_refusal_changes_no_file(gh, line, cause):
    gh("keygen --parameters test --public-key other.public --secret-key other.secret")
    gh("encrypt 1 -o one")
    data = Path("a").read_bytes()
    Path("cut").write_bytes(data[:300])
    Path("flipped").write_bytes(data[:-50] + bytes([data[-50] ^ 1]) + data[-49:])
    Path("newer").write_bytes(data[:12] + b"\x09" + data[13:])
    before = folder()
    assert cause in gh(line).refusal
    assert folder() == before
