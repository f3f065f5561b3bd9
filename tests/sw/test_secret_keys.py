"""No output takes the place of a secret key, in either format, unless it is told to."""

import shutil
from pathlib import Path

import pytest

import real_seal
from megamul import Coprocessor, fv, gh
from megamul._cli import run
from megamul._files.atomic import output_file, output_folder

SAMPLES = Path(__file__).parent / "samples"
REFUSAL = "holds a secret key"


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """Files' contents, by a name for the case."""
    folder = tmp_path_factory.mktemp("keys")
    keys = fv.keygen("seal-4096", seed=1)
    keys.secret.save(folder / "secret", format="seal")
    keys.secret.parameters.save(folder / "parameters", format="seal")
    members, ours = real_seal.members(folder / "secret"), (SAMPLES / "gh-v1.secret").read_bytes()
    return {
        "gh": ours,
        "fv": (SAMPLES / "fv-v1.secret").read_bytes(),
        "later release": ours[:12] + b"\x09" + ours[13:],
        "seal": real_seal.packed(members, real_seal.NONE),
        "seal zlib": real_seal.packed(members, real_seal.ZLIB),
        "seal zstd": real_seal.packed(members, real_seal.ZSTD),
        "seal, truncated": real_seal.packed(members, real_seal.NONE)[:1000],
        "seal, after its parameters": (folder / "parameters").read_bytes() + real_seal.packed(members),
    }


def test_no_file_or_folder_replaces_one(keys, tmp_path):
    path = tmp_path / "key"
    for data in keys.values():
        path.write_bytes(data)
        with pytest.raises(FileExistsError, match=REFUSAL), output_file(path):
            pytest.fail("the work began")
        with pytest.raises(FileExistsError, match=REFUSAL), output_folder(tmp_path) as draft:
            (draft / "key").write_text("new")
        assert path.read_bytes() == data
        with output_file(path, overwrite=True) as draft:
            draft.write_text("new")
        assert path.read_text() == "new"


def test_one_that_appears_during_the_work_stays(keys, tmp_path):
    with pytest.raises(FileExistsError, match=REFUSAL), output_file(tmp_path / "key"):
        (tmp_path / "key").write_bytes(keys["seal"])
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [keys["seal"]]


@pytest.mark.parametrize("name", ["gh-v1.ciphertext", "fv-v1.ciphertext"])
def test_a_ciphertext_is_replaced(name, tmp_path):
    with output_file(Path(shutil.copy(SAMPLES / name, tmp_path))) as draft:
        draft.write_text("new")
    assert (tmp_path / name).read_text() == "new"


@pytest.mark.parametrize("case", ["gh", "seal zstd"])
def test_commands_and_calls(keys, case, tmp_path, capsys):
    path, public = tmp_path / "key.html", SAMPLES / "gh-v1.public"
    path.write_bytes(keys[case])
    for command in (
        ["multiply", "2", "3", "-o", path],
        ["multiply", "2", "3", "--waveform", path],
        ["gh", "encrypt", "1", "--public-key", public, "-o", path],
        ["report", "-o", path],
    ):
        assert run(map(str, command)) == 1
        assert REFUSAL in capsys.readouterr().err
    with pytest.raises(FileExistsError, match=REFUSAL):
        Coprocessor("mini", waveform=path).multiply(2, 3)
    evaluator = gh.Evaluator(Coprocessor(backend="model"), gh.PublicKey.load(public))
    with pytest.raises(FileExistsError, match=REFUSAL):
        evaluator.save(path, evaluator.load(SAMPLES / "gh-v1.ciphertext"))
    assert path.read_bytes() == keys[case]
