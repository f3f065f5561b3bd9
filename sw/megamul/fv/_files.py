"""Reads a file in either format, which its first bytes tell apart, and writes the one that is asked for."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

from megamul._files import locations
from megamul._files import storage as _storage
from megamul._files.storage import FileError, Location
from megamul._inputs.spelling import unknown
from megamul.fv import _records, _seal
from megamul.fv._ciphertext import Ciphertext
from megamul.fv._keys import Keyed, shared_identity
from megamul.fv._kinds import KINDS, Plaintext, Stored, parameters_of
from megamul.fv._parameters import Parameters
from megamul.fv._seal import container, objects

FORMATS = ("megamul", "seal")

_Item = TypeVar("_Item")


class Opened(NamedTuple):
    item: Stored
    format: str


def format_of(opening: bytes) -> str | None:
    """The format of a file that starts with these bytes, if it has one."""
    if opening.startswith(container.MAGIC[:2]):
        return "seal"
    return "megamul" if opening.startswith(_storage.MAGIC[:8]) else None


def read(path: Location, kinds: Sequence[str], parameters: Callable[[str], Parameters]) -> Opened:
    """A file of one of these kinds.

    SEAL's keys and ciphertexts name their parameters only by a hash, so ``parameters(kind)`` gives them.
    """
    with io.BytesIO(locations.contents(path)) as file:
        opening = file.getvalue()[:16]
        if len(opening) == 16 and format_of(opening) is None and b"megamul" not in opening:
            raise FileError(path, "neither in megamul's format nor in that of SEAL's own save()")
        if format_of(opening) != "seal":
            own = [kind for kind in kinds if kind != KINDS[Plaintext]]
            record = _storage.decode(path, file, _records.SCHEME, *own)
            return Opened(_records.from_record(path, record), "megamul")
        reader = container.Reader(path, file.read())
    kind = objects.kind(reader)
    if kind == "public key" and "ciphertext" in kinds and not _seal.is_key_level(reader, parameters(kind)):
        kind = "ciphertext"  # in NTT form, as those of BGV are
    if kind not in kinds:
        raise FileError(path, f"holds a SEAL {kind}, not a {' or a '.join(kinds)}")
    if kind == KINDS[Parameters]:
        return Opened(_seal.read_parameters(reader), "seal")
    return Opened(_seal.read(reader, kind, parameters(kind)), "seal")


def load(
    path: Location, wanted: type[_Item], parameters: Parameters | str | None = None
) -> tuple[_Item, str]:
    """An object of this class, and its file's format. It must have the ``parameters``, if they are given."""
    given = Parameters.named(parameters) if isinstance(parameters, str) else parameters

    def for_seal(kind: str) -> Parameters:
        if given is None:
            raise FileError(path, f"a SEAL {kind} does not hold its parameters; pass them to load")
        return given

    item, format = read(path, [KINDS[wanted]], for_seal)
    if given and isinstance(item, Keyed):
        shared_identity(f"the given set and {path}", given, None, item)
    return cast(_Item, item), format


def load_parameters(path: Location, *, insecure: bool, how: str = "insecure=True") -> Parameters:
    """A weak set from SEAL must be asked for. One in megamul's format was, when it was made."""
    parameters, format = load(path, Parameters)
    if format == "seal" and not parameters.security and not insecure:
        raise FileError(path, f"holds weak parameters ({parameters}); pass {how} to go on with them")
    return parameters


def write(path: Location, item: Stored, format: str, *, overwrite: bool) -> None:
    with reserve(path, KINDS[type(item)], format, parameters_of(item), overwrite=overwrite) as store:
        store(item)


@contextmanager
def reserve(
    path: Location, kind: str, format: str, parameters: Parameters, *, overwrite: bool = False
) -> Iterator[Callable[[Stored], None]]:
    """Claim a place, and refuse what the format cannot hold, before long work."""
    if format not in FORMATS:
        raise ValueError(unknown("format", format, FORMATS))
    if format == "seal":
        _seal.chain_of(parameters)

    def store(item: Stored) -> None:
        if isinstance(item, Ciphertext) and item._stands_in:
            raise ValueError("a circuit cannot save a ciphertext while it is being predicted")
        store_bytes(_seal.encode(item) if format == "seal" else _storage.encode(_records.to_record(item)))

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
