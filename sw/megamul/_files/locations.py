"""Where ``save`` and ``load`` find a key or a ciphertext: at a path, or in a binary file object."""

import io
import os
from collections.abc import Iterable
from pathlib import Path
from typing import IO, TypeAlias

from megamul._files.framing import PREFIX, claimed_bytes

Location: TypeAlias = str | os.PathLike[str] | IO[bytes]

_CHUNK_BYTES = 1 << 24


class FileError(ValueError):
    """A file that is not what was asked for, or no longer what was written."""

    def __init__(self, path: Location, cause: str) -> None:
        self._parts = name_of(path), cause
        super().__init__(": ".join(self._parts))

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        """A pool whose worker raises an error that cannot be unpickled hangs."""
        return type(self), self._parts


def name_of(location: Location) -> str:
    """For messages."""
    name = location if isinstance(location, str | os.PathLike) else getattr(location, "name", None)
    return os.fspath(name) if isinstance(name, str | os.PathLike) else "the file object"


def resolve(location: Location, method: str) -> Path | IO[bytes]:
    """The path, or else the file object, which must be binary and have this method."""
    if isinstance(location, str | os.PathLike):
        return Path(location)
    if isinstance(location, io.TextIOBase):
        raise TypeError(f"{name_of(location)} is open as text; keys and ciphertexts need mode 'rb' or 'wb'")
    if not hasattr(location, method):
        advice = "; wrap bytes in io.BytesIO" if isinstance(location, bytes | bytearray | memoryview) else ""
        raise TypeError(f"expected a path or a binary file object, not {type(location).__name__}{advice}")
    return location


def contents(location: Location) -> bytes:
    """A whole file, or the next object in a file object, which is left open just after it.

    Of what is in neither format, only the first bytes are read.
    """
    source = resolve(location, "read")
    if isinstance(source, Path):
        with source.open("rb") as file:
            opening = file.read(PREFIX.size)
            return opening + file.read() if claimed_bytes(opening) else opening
    opening = _read(source, PREFIX.size)
    if not opening:
        raise FileError(source, "empty, or already at its end; after a save, go back with seek(0)")
    return opening + _read(source, claimed_bytes(opening) - len(opening))


def append(file: IO[bytes], pieces: Iterable[bytes]) -> None:
    """Write all the pieces, and leave the file object open."""
    for piece in pieces:
        written = file.write(piece)
        while isinstance(file, io.RawIOBase) and written < len(piece):  # as to a socket without a buffer
            written += file.write(memoryview(piece)[written:])
    if hasattr(file, "flush"):
        file.flush()


def _read(file: IO[bytes], size: int) -> bytes:
    """In chunks, so that a size which is only claimed is never allocated."""
    chunks = []
    while size > 0 and (chunk := file.read(min(size, _CHUNK_BYTES))):
        chunks.append(chunk)
        size -= len(chunk)
    return b"".join(chunks)
