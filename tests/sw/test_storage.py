import dataclasses
import hashlib
import io
import json
import pickle
import stat
import struct
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from megamul._files import storage as _storage
from megamul._files.storage import FileError, Record

SAMPLES = Path(__file__).parent / "samples"

RECORD = Record(
    scheme="demo",
    kind="ciphertext",
    parameters={"name": "tiny", "n": 4, "sigma": 3.2, "primes": [2**61 - 1, 2**64 - 2**32 + 1]},
    key="0123456789abcdef" * 2,
    integers={"values": [0, -1, 2**63, -(2**127), 3**100], "none": [], "one": [7]},
    arrays={
        "residues": np.array([[1, 2**64 - 1], [3, 4]], np.uint64).T,
        "errors": np.array([-3, 5], ">i2"),
        "noise": np.array([0.5]),
    },
)
SECRET = dataclasses.replace(RECORD, kind="secret key")


def contents(record):
    arrays = {name: (array.dtype.name, array.tolist()) for name, array in record.arrays.items()}
    return dataclasses.asdict(record) | {"arrays": arrays}


@pytest.fixture
def path(tmp_path):
    _storage.write(tmp_path / "file", RECORD)
    return tmp_path / "file"


def refusal(path):
    with pytest.raises(FileError) as error:
        _storage.read(path, "demo", "ciphertext")
    (line,) = str(error.value).splitlines()
    return line.removeprefix(f"{path}: ")


def forge(path, change):
    """Edit the header as another program might, with lengths and a checksum to match."""
    data = path.read_bytes()
    (length,) = struct.unpack_from("<Q", data, 16)
    header = json.loads(data[32 : 32 + length])
    change(header)
    text = json.dumps(header).encode()
    data = data[:16] + struct.pack("<Q", len(text)) + data[24:32] + text + data[32 + length : -32]
    path.write_bytes(data + hashlib.sha256(data).digest())


def test_a_record_comes_back(path):
    assert contents(_storage.read(path, "demo", "public key", "ciphertext")) == contents(RECORD)


@pytest.mark.parametrize("version", range(1, _storage.VERSION + 1))
def test_every_version_still_opens(version):
    assert contents(_storage.read(SAMPLES / f"record-v{version}.bin", "demo", "ciphertext")) == contents(
        RECORD
    )


def test_the_layout_has_not_changed_without_the_version(path):
    assert path.read_bytes() == (SAMPLES / f"record-v{_storage.VERSION}.bin").read_bytes()


def test_the_order_of_the_header_does_not_matter(path):
    forge(path, lambda header: header.update(integers=dict(reversed(header["integers"].items()))))
    assert contents(_storage.read(path, "demo", "ciphertext")) == contents(RECORD)


def test_every_truncation_is_named(path):
    data = path.read_bytes()
    for length in range(1, len(data)):
        path.write_bytes(data[:length])
        assert refusal(path).startswith("truncated: it has ")


def test_every_altered_byte_is_noticed(path):
    data = path.read_bytes()
    for place in range(len(data)):
        path.write_bytes(data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :])
        cause = refusal(path)
        assert place < 32 or cause == "altered or damaged: the checksum does not match"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: b"", "the file is empty"),
        (lambda data: b"12345\n", "not a megamul key or ciphertext"),
        (lambda data: data + b"\n", "altered: it has "),
        (lambda data: data.replace(b"\r\n", b"\n"), "damaged, as if it had been copied as text"),
        (lambda data: data.decode(errors="replace").encode(), "damaged, as if it had been copied as text"),
        (lambda data: data[:12] + b"\2\0\0\0" + data[16:], "has format version 2, newer than 1: upgrade"),
    ],
)
def test_other_files_are_named(path, change, cause):
    path.write_bytes(change(path.read_bytes()))
    assert refusal(path).startswith(cause)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda header: header.update(scheme="other"), "belongs to the scheme other, not to demo"),
        (lambda header: header.update(kind="public key"), "holds a public key, not a ciphertext"),
        (lambda header: header.update(kind="\x1b[2J"), "malformed header at 'kind'"),
        (lambda header: header.pop("key"), "malformed header at 'key'"),
        (lambda header: header["arrays"]["noise"].update(type="object"), "malformed header at 'arrays.noise"),
        (lambda header: header["integers"]["none"].update(count=10**9, limbs=0), "malformed header at 'int"),
        (lambda header: header["integers"]["one"].update(count=10**9), "malformed: its header describes 8,0"),
        (
            lambda header: header["arrays"]["noise"].update(shape=[2**31] * 4),
            "malformed: its header describes",
        ),
    ],
)
def test_a_header_is_not_trusted(path, change, cause):
    forge(path, change)
    assert refusal(path).startswith(cause)


@pytest.mark.parametrize("place", [16, 24])
def test_a_claimed_size_is_never_allocated(path, place):
    data = path.read_bytes()
    path.write_bytes(data[:place] + struct.pack("<Q", 10**9) + data[place + 8 :])
    tracemalloc.start()
    try:
        refusal(path)
        assert tracemalloc.get_traced_memory()[1] < 10**6
    finally:
        tracemalloc.stop()


def test_a_secret_key_is_never_readable_by_others(path):
    path.chmod(0o644)
    with _storage.reserve(path, "secret key", overwrite=True) as store:
        store(SECRET)
        (draft,) = set(path.parent.iterdir()) - {path}
        assert stat.S_IMODE(draft.stat().st_mode) == 0o600
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_keys_neither_replace_nor_are_replaced_unasked(path):
    _storage.write(path, RECORD)
    with pytest.raises(FileExistsError, match="already exists"):
        _storage.write(path, SECRET)
    _storage.write(path, SECRET, overwrite=True)
    with pytest.raises(FileExistsError, match="holds a secret key, which a ciphertext must not replace"):
        _storage.write(path, RECORD)
    assert _storage.read(path, "demo", "secret key").kind == "secret key"


def test_a_key_that_appears_meanwhile_is_kept(tmp_path):
    with pytest.raises(FileExistsError), _storage.reserve(tmp_path / "key", "secret key") as store:
        store(SECRET)
        (tmp_path / "key").write_text("first")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["first"]


def test_a_failed_write_leaves_the_old_file(path):
    before = path.read_bytes()
    with pytest.raises(KeyboardInterrupt), _storage.reserve(path, "ciphertext") as store:
        store(SECRET)
        raise KeyboardInterrupt
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]


def test_a_fingerprint_tells_parts_apart():
    assert _storage.fingerprint(b"ab", b"c") != _storage.fingerprint(b"a", b"bc")


class Trickle(io.RawIOBase):
    """Moves a few bytes at a time and cannot seek, as a socket."""

    def __init__(self):
        self.data = bytearray()

    def write(self, data):
        self.data += data[:7]
        return len(data[:7])

    def read(self, size):
        taken, self.data = self.data[: min(size, 5)], self.data[min(size, 5) :]
        return bytes(taken)


def test_a_file_object_gets_the_bytes_of_a_file_and_stays_open(path):
    file = io.BytesIO()
    _storage.write(file, RECORD)
    assert file.getvalue() == path.read_bytes()
    assert (
        refusal(file) == "the file object: empty, or already at its end; after a save, go back with seek(0)"
    )


def test_records_follow_each_other_in_a_stream():
    stream = Trickle()
    _storage.write(stream, SECRET)
    _storage.write(stream, RECORD)
    assert contents(_storage.read(stream, "demo", "secret key")) == contents(SECRET)
    assert contents(_storage.read(stream, "demo", "ciphertext")) == contents(RECORD)


def test_a_file_object_that_claims_too_much_is_truncated(path):
    data = path.read_bytes()
    assert "truncated" in refusal(io.BytesIO(data[:24] + b"\xff" * 8 + data[32:]))


@pytest.mark.parametrize(
    ("location", "message"), [(io.StringIO(), "is open as text"), (b"\x89", "wrap bytes in io.BytesIO")]
)
def test_what_is_no_binary_file(location, message):
    with pytest.raises(TypeError, match=message):
        _storage.read(location, "demo", "ciphertext")
    with pytest.raises(TypeError, match=message):
        _storage.write(location, RECORD)


def test_a_refusal_crosses_between_processes():
    assert str(pickle.loads(pickle.dumps(FileError("key", "damaged")))) == "key: damaged"
