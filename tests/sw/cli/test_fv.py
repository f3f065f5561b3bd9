import io
import shutil
import stat
from pathlib import Path

import pytest

from real_seal import Seal, api, settings

SAMPLES = Path(__file__).parents[1] / "samples"
PRIMES = [each.value() for each in api.CoeffModulus.Create(64, [50, 50, 51])]


@pytest.fixture
def fv(megamul):
    """``megamul fv`` beside keys for 32 slots modulo 193, and a ciphertext ``a`` of 3, 1, 4, 1, -5."""
    for name in ("parameters", "secret", "public", "relin", "rotation"):
        shutil.copy(SAMPLES / f"fv-v1.{name}", f"fv.{name}")
    shutil.copy(SAMPLES / "fv-v1.ciphertext", "a")
    return lambda line, *more: megamul(f"fv {line}", *more)


def values(fv, name, options=""):
    return [int(line) for line in fv(f"decrypt {name} --signed {options}").out.splitlines()]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("encrypt -1,0,2,0", [-1, 0, 2]),
        ("encrypt 7", [7] * 32),
        ("encrypt [7]", [7]),
        ("encrypt 0", [0]),
        ("add a a", [6, 2, 8, 2, -10]),
        ("add a -3,1", [0, 2, 4, 1, -5]),
        ("subtract a 3,1", [0, 0, 4, 1, -5]),
        ("subtract 3,1 a", [0, 0, -4, -1, 5]),
        ("subtract a a", [0]),
        ("multiply a a", [9, 1, 16, 1, 25]),
        ("multiply -2 a --relin-key none", [-6, -2, -8, -2, 10]),
        ("multiply a 1,0,2", [3, 0, 8]),
        ("rotate a --steps 1", [1, 4, 1, -5, *[0] * 11, 3]),
        ("rotate a --swap-rows", [*[0] * 16, 3, 1, 4, 1, -5]),
    ],
)
def test_operations(fv, line, expected):
    assert "cycles on fhe, model back end" in fv(f"{line} -o c").out
    assert values(fv, "c") == expected


def test_keygen_and_json(fv):
    made = fv("keygen --parameters fv.parameters --rotations all --force --seed 1 --json").json
    assert made["files"] == {
        "parameters": None,
        "secret_key": "fv.secret",
        "public_key": "fv.public",
        "relinearisation_key": "fv.relin",
        "rotation_key": "fv.rotation",
    }
    assert stat.S_IMODE(Path("fv.secret").stat().st_mode) == 0o600
    assert fv("info fv.rotation --json").json["rotations"] == [-4, -2, -1, 1, 2, 4, 8, "swap"]
    encrypted = fv("encrypt 1,2,3 -o b --json")
    assert "no real security" in encrypted.err
    total = fv("sum b -o c --json").json
    assert total["cycles"] > 0
    assert (total["chip"], total["backend"], total["format"]) == ("fhe", "model", "megamul")
    assert fv("decrypt c --json").json["values"] == [6] * 32
    assert fv("decrypt b --count 4").out == "1\n2\n3\n0\n"
    noise, info = fv("noise c --json").json, fv("info c --json").json
    assert (
        noise["noise_budget"]
        > noise["predicted_noise_budget"]
        == total["noise_budget"]
        == info["noise_budget"]
    )
    assert (info["kind"], info["key"], info["slots"], info["security"]) == ("ciphertext", made["key"], 32, 0)


def test_bit_slots(megamul):
    assert "no real security" in megamul("fv keygen --parameters insecure-bits").err
    for line in ("encrypt 1,1,0,0 -o a", "encrypt 1,0,1,0 -o b", "multiply a b -o c", "add c 1 -o c"):
        assert megamul(f"fv {line}").status == 0
    assert megamul("fv decrypt c --json").json["values"] == [0, 1, 1, 1, 1, 1]
    assert "rotation needs integer slots" in megamul("fv sum c -o d").refusal
    assert "SEAL's format cannot hold" in megamul("fv convert c -o d").refusal


def test_messages_from_files(fv, monkeypatch):
    Path("table.csv").write_text("name;age\nAda;36\nAlan;41\n")
    fv("add a table.csv --column age -o c")
    assert values(fv, "c") == [39, 42, 4, 1, -5]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"9\n")))
    fv("encrypt - -o c")
    assert values(fv, "c") == [9]


def test_a_session_with_seal(megamul):
    """SEAL keeps its secret key, and the commands are the server."""
    seal = Seal(Path.cwd(), settings(64, PRIMES, 257)).keygen([3])
    seal.save(seal.encrypt_seeded([1, 2, 3]), "a")
    seal.save(seal.encode([10, 20, 30]), "weights")
    seal.save(seal.compute("square", seal.load("Ciphertext", "a")), "square")
    assert "pass --insecure" in megamul("fv add a a -o c").refusal
    for line in (
        "encrypt 4,5,6 -o b",
        "multiply a b -o c",
        "add weights c -o c",
        "add c square -o c",
        "rotate c --steps 1 -o c",
    ):
        assert "Wrote" in megamul(f"fv {line} --insecure").out
    assert seal.decrypt("c")[:3] == [34, 57, 0]
    assert "if SEAL's ciphertexts were fresh" in megamul("fv noise c --insecure").out

    megamul("fv convert weights -o weights.txt --insecure")
    assert Path("weights.txt").read_text() == "10\n20\n30\n"
    megamul("fv convert -1,2 -o plain --insecure")
    assert seal.decode(seal.load("Plaintext", "plain"))[:3] == [256, 2, 0]

    seal.keygen()
    assert megamul("fv decrypt c --insecure").refusal.endswith("or fv.secret is not its key")


def test_convert(fv):
    for name in ("a", "fv.secret", "fv.parameters"):
        assert fv(f"convert {name} -o {name}.seal --json").json["format"] == "seal"
    assert stat.S_IMODE(Path("fv.secret.seal").stat().st_mode) == 0o600
    assert values(fv, "a.seal", "--secret-key fv.secret.seal") == values(fv, "a")
    assert fv("convert a.seal -o back --parameters fv.parameters.seal --insecure").out.endswith("megamul.\n")
    assert fv("add a.seal back -o c --json").json["format"] == "seal"
    assert fv("add a.seal back -o c --json --format megamul").json["format"] == "megamul"
    assert "holds a secret key" in fv("add a a -o fv.secret.seal").refusal
    Path("fv.parameters").unlink()
    assert fv("info a.seal").refusal == (
        "a.seal: a SEAL ciphertext does not hold its parameters; "
        "name their file or their set with --parameters"
    )
    assert "made with other parameters" in fv("info a.seal --parameters seal-4096").refusal


def test_spent_noise_is_announced_and_never_decrypted(fv):
    warnings = [fv("multiply a a -o a").err for _ in range(8)]
    assert warnings[0] == ""
    assert warnings[-1].startswith("Warning: the noise budget is predicted to be spent")
    assert fv("decrypt a").refusal == "a does not decrypt: its noise budget is spent"


def test_files_of_other_keys(fv):
    fv("keygen --parameters fv.parameters --secret-key s --public-key p --relin-key r")
    fv("encrypt 1 --public-key p -o b")
    assert fv("add a b -o c").refusal.startswith("a and b belong to different keys: ")
    assert fv("multiply a a --relin-key r -o c").refusal.startswith("a and r belong to different keys: ")
    assert fv("decrypt b").refusal.startswith("b and fv.secret belong to different keys: ")
    shutil.copy(SAMPLES / "fv-bits-v1.ciphertext", "bits")
    assert fv("add a bits -o c").refusal.startswith("a and bits have different parameters: ")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("keygen", "fv.parameters: already exists; name another file, or replace it with --force"),
        ("keygen --force --public-key fv.secret", "need a file each"),
        ("keygen --force --parameters seal-4069", "no such file, and unknown parameter set 'seal-4069'"),
        ("keygen --force --parameters fv.parameters --plain-modulus 5", "goes only with a named set"),
        ("keygen --force --rotations left", "--rotations takes steps"),
        ("keygen --force --rotations 5000", "a row has 2,048 slots"),
        ("keygen --force --parameters hepcloud --format seal", "SEAL's format cannot hold"),
        ("encrypt 1,193 -o c", "1,193: with t = 193 a value must be from -96 to 192, not 193"),
        (f"encrypt {'1,' * 33} -o c", "the message is too long: these parameters have 32 slots"),
        ("encrypt 1,2.5 -o c", "'2.5' is not an integer"),
        ("encrypt 2024.csv -o c", "2024.csv: no such file"),
        ("encrypt a -o c", "a: holds a ciphertext, not a message"),
        ("encrypt 1 -o fv.secret", "fv.secret: holds a secret key, which a ciphertext must not replace"),
        ("encrypt 1 -o none/c", "none/c: No such file or directory"),
        ("encrypt 1 -o c --public-key fv.secret", "fv.secret: holds a secret key, not a public key"),
        ("encrypt 1 -o c --preset fast", "use the fhe preset"),
        ("add 1 2 -o c", "neither operand is a ciphertext"),
        ("add b 2 -o c", "b: no such file"),
        ("add a b -o c", "b: no such file"),
        ("add a fv.public -o c", "fv.public: holds a public key, not a ciphertext"),
        ("multiply a a -o c --relin-key r", "the relinearisation key is missing: no file r"),
        ("rotate a --steps 1 -o c --rotation-key r", "the rotation key is missing: no file r"),
        ("rotate a --steps 2 -o c", "no rotation key for 2 steps; make keys with --rotations 2 or all"),
        ("rotate a -o c", "rotate needs --steps"),
        ("decrypt a --count 33", "a holds 32 values, not 33"),
        ("convert fv.public -o a", "a: already exists"),
        ("convert 1,2 -o c --format megamul", "are text already"),
    ],
)
def test_refusals_change_nothing(fv, line, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in fv(line).refusal
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_damaged_file(fv):
    Path("a").write_bytes(Path("a").read_bytes()[:700])
    for line in ("add a 1 -o c", "decrypt a", "info a", "convert a -o c"):
        assert fv(line).refusal.startswith("a: truncated: it has 700 bytes")


def test_switch_keeps_fewer_primes_in_both_formats(fv):
    for format in ("megamul", "seal"):
        fv(f"switch a --primes 1 --format {format} -o low")
        fv("add a low -o b")
        assert [fv(f"info {name} --json").json["primes_left"] for name in ("a", "low", "b")] == [2, 1, 1]
        assert values(fv, "b") == [6, 2, 8, 2, -10]


def test_a_transparent_result_is_hidden_only_by_a_key_that_is_known_or_named(fv):
    def warns(line):
        warned = "Warning: the result is transparent" in fv(f"{line} -o b").err
        assert values(fv, "b") == [0]
        return warned

    fv("convert a -o anonymous")
    assert not warns("subtract a a")
    assert warns("multiply anonymous 0")
    assert not warns("multiply anonymous 0 --public-key fv.public")
    fv("keygen --parameters fv.parameters --secret-key s --relin-key r --force")
    assert warns("subtract a a")


@pytest.mark.parametrize(
    "line", ["convert a -o b", "add a 1 --format seal -o b", "keygen --format seal --secret-key b --force"]
)
def test_seals_format_is_compressed_on_request(fv, line):
    for option, mode in (("", 0), ("--compression zstd", 2)):
        fv(f"{line} {option}")
        assert Path("b").read_bytes()[5] == mode
