"""Reads a record in either format, which its first bytes tell apart, and writes the one that is asked for."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar

import pydantic

from megamul._files import locations
from megamul._files import storage as _storage
from megamul._files.storage import FileError, Location, Record
from megamul._inputs.spelling import unknown
from megamul.fv import _seal
from megamul.fv._records import PARAMETERS, SCHEME, Settings
from megamul.fv._seal import container, objects

FORMATS = ("megamul", "seal")

_Item = TypeVar("_Item")


class Opened(NamedTuple):
    path: Location
    record: Record
    format: str

    def restore(self, make: Callable[["Opened"], _Item]) -> _Item:
        """``make`` checks the values, and its complaints are put down to the file."""
        try:
            return make(self)
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            cause = f"the parameter {first['loc'][0]!r}: {first['msg']}"
        except ValueError as error:
            cause = str(error)
        raise FileError(self.path, cause if self.format == "seal" else f"malformed: {cause}")


def format_of(opening: bytes) -> str | None:
    """The format of a file that starts with these bytes, if it has one."""
    if opening.startswith(container.MAGIC[:2]):
        return "seal"
    return "megamul" if opening.startswith(_storage.MAGIC[:8]) else None


def read(path: Location, kinds: Sequence[str], parameters: Callable[[str], Settings] | None) -> Opened:
    """A file of one of these kinds.

    SEAL's keys and ciphertexts name their parameters only by a hash, so ``parameters(kind)`` gives them.
    """

    def settings(kind: str) -> Settings:
        if parameters is None:
            raise FileError(path, f"a SEAL {kind} does not hold its parameters; pass them to load")
        return parameters(kind)

    data = locations.contents(path)
    if len(data) >= 16 and format_of(data) is None and b"megamul" not in data[:16]:
        raise FileError(path, "neither in megamul's format nor in that of SEAL's own save()")
    if format_of(data) != "seal":
        own = [kind for kind in kinds if kind != "plaintext"]
        return Opened(path, _storage.decode(path, io.BytesIO(data), SCHEME, *own), "megamul")
    reader = container.Reader(path, data)
    kind = objects.kind(reader)
    if kind == "public key" and "ciphertext" in kinds and not _seal.is_key_level(reader, settings(kind)):
        kind = "ciphertext"  # in NTT form, as those of BGV are
    if kind not in kinds:
        raise FileError(path, f"holds a SEAL {kind}, not a {' or a '.join(kinds)}")
    record = _seal.read_parameters(reader) if kind == PARAMETERS else _seal.read(reader, kind, settings(kind))
    return Opened(path, record, "seal")


@contextmanager
def reserve(
    path: Location,
    kind: str,
    parameters: Settings,
    *,
    format: str,
    compression: str = "none",
    overwrite: bool = False,
) -> Iterator[Callable[[Record], None]]:
    """Claim a place, and refuse what the format cannot hold, before long work."""
    if format not in FORMATS:
        raise ValueError(unknown("format", format, FORMATS))
    if compression not in container.COMPRESSIONS:
        raise ValueError(unknown("compression", compression, container.COMPRESSIONS))
    if format == "seal":
        _seal.chain_of(parameters)
    elif compression != "none":
        raise ValueError("only SEAL's format can be compressed")

    def store(record: Record) -> None:
        is_seal = format == "seal"
        store_bytes(_seal.encode(record, parameters, compression) if is_seal else _storage.encode(record))

    with _storage.reserve_bytes(path, kind, kind_at, overwrite=overwrite) as store_bytes:
        yield store


def kind_at(path: str | Path) -> str:
    """The kind that a file in either format seems to hold, or nothing."""
    with Path(path).open("rb") as file:
        if format_of(file.peek()) != "seal":
            return _storage.kind_at(path)
        try:
            return objects.kind(container.Reader(path, file.read()))
        except FileError:
            return ""
