"""The one file format for the keys and ciphertexts of every scheme: see docs/reference/file-format.md.

Every later release must open what this one writes: change the layout only together with ``VERSION``.
"""

import hashlib
import io
import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, BinaryIO, Literal, TypeAlias

import numpy as np
import pydantic
from gmpy2 import mpz
from numpy.typing import NDArray

from megamul._files import locations
from megamul._files.atomic import output_file
from megamul._files.framing import CHECKSUM_BYTES, PREFIX
from megamul._files.framing import MAGIC as MAGIC
from megamul._files.locations import FileError as FileError
from megamul._files.locations import Location as Location

VERSION = 1

Parameter: TypeAlias = int | float | str | list[int]

_MAX_HEADER_BYTES = 1 << 20
_LIMB_BYTES = 8
_KEPT = ("key", "parameters")


@dataclass(frozen=True, kw_only=True, eq=False)
class Record:
    """What one file holds."""

    scheme: str
    kind: str
    """A "secret key" is for its owner's eyes only. No kind that ends in "key" is replaced unasked."""
    parameters: Mapping[str, Parameter]
    key: str
    """The ``fingerprint`` of the public key that this belongs to."""
    integers: Mapping[str, Sequence[mpz]] = field(default_factory=dict)
    """Lists of integers of any size and sign."""
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """Arrays of any shape, of integers up to 64 bits or of doubles. Those from a file are read-only."""


def fingerprint(*parts: bytes) -> str:
    """Name a key by its public parts, in 32 hexadecimal digits."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(len(part).to_bytes(8, "little") + part)
    return digest.hexdigest()[:32]


_Name = Annotated[str, pydantic.Field(pattern=r"^[a-z][a-z0-9_ -]{0,63}$")]
_Size = Annotated[int, pydantic.Field(ge=0, lt=1 << 32)]


class _Strict(pydantic.BaseModel, strict=True, extra="forbid"):
    pass


class _Integers(_Strict):
    count: _Size
    limbs: Annotated[_Size, pydantic.Field(ge=1)]

    @property
    def size(self) -> int:
        return self.count * self.limbs * _LIMB_BYTES


class _Array(_Strict):
    type: Literal["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float64"]
    shape: Annotated[list[_Size], pydantic.Field(max_length=8)]

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self.type).newbyteorder("<")

    @property
    def size(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize


class _Header(_Strict):
    scheme: _Name
    kind: _Name
    parameters: dict[_Name, Parameter]
    key: Annotated[str, pydantic.Field(pattern=r"^[0-9a-f]{32}$")]
    integers: dict[_Name, _Integers]
    arrays: dict[_Name, _Array]


def write(path: Location, record: Record, *, overwrite: bool = False) -> None:
    with reserve(path, record.kind, overwrite=overwrite) as store:
        store(record)


@contextmanager
def reserve(path: Location, kind: str, *, overwrite: bool = False) -> Iterator[Callable[[Record], None]]:
    """Claim a place before long work. Yields a function that takes the record; the file appears last."""
    with reserve_bytes(path, kind, kind_at, overwrite=overwrite) as store:
        yield lambda record: store(encode(record))


@contextmanager
def reserve_bytes(
    path: Location, kind: str, kind_held: Callable[[Path], str], *, overwrite: bool = False
) -> Iterator[Callable[[Iterable[bytes]], None]]:
    """``reserve`` for any format. ``kind_held`` tells what a file that is in the way holds.

    Without ``overwrite``, a key replaces no file, and no file replaces a key. Parameters count as a key.
    A file object is its owner's business: it is written as soon as the bytes are known.
    """
    target = locations.resolve(path, "write")
    if not isinstance(target, Path):
        yield lambda pieces: locations.append(target, pieces)
        return

    def check_vacant() -> None:
        if overwrite or not target.is_file():
            return
        if kind.endswith(_KEPT):
            noun = "a key" if kind.endswith("key") else f"a {kind}"
            raise FileExistsError(f"{path}: already exists, and {noun} replaces no file unasked")
        if (held := kind_held(target)).endswith(_KEPT):
            raise FileExistsError(f"{path}: holds a {held}, which a {kind} must not replace")

    check_vacant()
    with output_file(target, mode=0o600 if kind == "secret key" else 0o666, overwrite=overwrite) as draft:
        yield lambda pieces: _store(draft, pieces)
        check_vacant()  # the work may have taken minutes


def encode(record: Record) -> Iterator[bytes]:
    """The pieces of a record's file."""
    checksum = hashlib.sha256()
    for piece in _pieces(_describe(record), record):
        checksum.update(piece)
        yield piece
    yield checksum.digest()


def read(path: Location, scheme: str, *kinds: str) -> Record:
    """Read a file of this scheme and one of these kinds. The scheme must still check the values."""
    return decode(path, io.BytesIO(locations.contents(path)), scheme, *kinds)


def decode(path: Location, file: BinaryIO, scheme: str, *kinds: str) -> Record:
    """``read`` from a file that is open."""
    prefix, header_bytes, body_bytes = _read_prefix(path, file)
    rest = memoryview(file.read())  # as much as there is, never as much as is claimed
    found, claimed = len(prefix) + len(rest), len(prefix) + header_bytes + body_bytes + CHECKSUM_BYTES
    if found != claimed:
        fault = "truncated" if found < claimed else "altered"
        raise FileError(path, f"{fault}: it has {found:,} bytes and should have {claimed:,}")
    checksum = hashlib.sha256(prefix)
    checksum.update(rest[:-CHECKSUM_BYTES])
    if checksum.digest() != rest[-CHECKSUM_BYTES:]:
        raise FileError(path, "altered or damaged: the checksum does not match")

    header = _parse_header(path, bytes(rest[:header_bytes]))
    if header.scheme != scheme:
        raise FileError(path, f"belongs to the scheme {header.scheme}, not to {scheme}")
    if header.kind not in kinds:
        raise FileError(path, f"holds a {header.kind}, not a {' or a '.join(kinds)}")
    return _unpack(path, header, rest[header_bytes:-CHECKSUM_BYTES])


def kind_at(path: str | os.PathLike[str]) -> str:
    """The kind that a file's header names, or nothing if it has none that this release can read."""
    try:
        with Path(path).open("rb") as file:
            _, header_bytes, _ = _read_prefix(path, file)
            return _parse_header(path, file.read(header_bytes)).kind
    except FileError:
        return ""


def _store(path: Path, pieces: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(pieces)
        file.flush()
        if path.is_file():  # a pipe cannot be synchronised
            os.fsync(file.fileno())


def _describe(record: Record) -> _Header:
    def limbs(values: Sequence[mpz]) -> int:  # with room for the sign
        return max((int(value.bit_length()) for value in values), default=0) // (8 * _LIMB_BYTES) + 1

    return _Header(
        scheme=record.scheme,
        kind=record.kind,
        parameters=dict(record.parameters),
        key=record.key,
        integers={name: _Integers(count=len(row), limbs=limbs(row)) for name, row in record.integers.items()},
        arrays={
            name: _Array.model_validate({"type": array.dtype.name, "shape": list(array.shape)})
            for name, array in record.arrays.items()
        },
    )


def _pieces(header: _Header, record: Record) -> Iterator[bytes]:
    text = header.model_dump_json().encode()
    yield PREFIX.pack(MAGIC, VERSION, len(text), _body_bytes(header))
    yield text
    for name, integers in sorted(header.integers.items()):
        for value in record.integers[name]:
            yield int(value).to_bytes(integers.limbs * _LIMB_BYTES, "little", signed=True)
    for name, array in sorted(header.arrays.items()):
        yield record.arrays[name].astype(array.dtype, copy=False).tobytes()


def _body_bytes(header: _Header) -> int:
    return sum(entry.size for entry in header.integers.values()) + sum(a.size for a in header.arrays.values())


def _read_prefix(path: Location, file: BinaryIO) -> tuple[bytes, int, int]:
    prefix = file.read(PREFIX.size)
    if not prefix:
        raise FileError(path, "the file is empty")
    if not MAGIC.startswith(prefix[: len(MAGIC)]):
        if MAGIC[1:8] in prefix:
            raise FileError(path, "damaged, as if it had been copied as text; it is a binary file")
        raise FileError(path, "not a megamul key or ciphertext")
    if len(prefix) < PREFIX.size:
        raise FileError(path, f"truncated: it has only {len(prefix)} bytes")
    _, version, header_bytes, body_bytes = PREFIX.unpack(prefix)
    if version > VERSION:
        raise FileError(
            path, f"has format version {version}, newer than {VERSION}: upgrade megamul to read it"
        )
    if version < 1 or header_bytes > _MAX_HEADER_BYTES:
        raise FileError(path, "altered or damaged: its first bytes make no sense")
    return prefix, header_bytes, body_bytes


def _parse_header(path: Location, text: bytes) -> _Header:
    try:
        return _Header.model_validate_json(text)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise FileError(path, f"malformed header at {place!r}: {first['msg']}") from None


def _unpack(path: Location, header: _Header, body: memoryview) -> Record:
    if (claimed := _body_bytes(header)) != len(body):
        raise FileError(
            path, f"malformed: its header describes {claimed:,} bytes of values, not {len(body):,}"
        )
    integers, arrays = {}, {}
    for name, entry in sorted(header.integers.items()):
        width = entry.limbs * _LIMB_BYTES
        values = (body[start : start + width] for start in range(0, entry.size, width))
        integers[name] = [mpz(int.from_bytes(value, "little", signed=True)) for value in values]
        body = body[entry.size :]
    for name, array in sorted(header.arrays.items()):
        arrays[name] = np.frombuffer(body[: array.size], array.dtype).reshape(array.shape)
        body = body[array.size :]
    return Record(
        scheme=header.scheme,
        kind=header.kind,
        parameters=header.parameters,
        key=header.key,
        integers=integers,
        arrays=arrays,
    )
