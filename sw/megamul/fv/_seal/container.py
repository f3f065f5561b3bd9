"""What every SEAL object is wrapped in: a 16-byte header, and at the outermost level zlib or zstd."""

import io
import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

import zstandard

from megamul._files.storage import FileError, Location

MAGIC = b"\x5e\xa1\x10"  # 0xA15E, and the header's size

OLDEST_VERSION = (3, 6)
"""Also the version that is written: every SEAL since reads it, whereas 4.3 refuses files of 4.1."""
_NEWEST_MAJOR = 4

_HEADER = struct.Struct("<3sBBBHQ")  # magic, major, minor, compression, 0, bytes with the header
_NONE, _ZLIB, _ZSTD = range(3)
COMPRESSIONS = ("none", "zlib", "zstd")
_OPENING_BYTES = 96
_CHUNK_BYTES = 1 << 16


class _Source(Protocol):
    def read(self, size: int, /) -> bytes: ...


class _Inflater:
    """Expands no more of a zlib stream than is asked for."""

    def __init__(self, packed: _Source) -> None:
        self._packed = packed
        self._zlib = zlib.decompressobj()

    def read(self, size: int, /) -> bytes:
        while not self._zlib.eof:
            packed = self._zlib.unconsumed_tail or self._packed.read(_CHUNK_BYTES)
            if data := self._zlib.decompress(packed, size):
                return data
            if not packed and not self._zlib.eof:
                raise zlib.error("the stream has no end")
        return b""


class Reader:
    """The members of a file's object, in order.

    Nothing is expanded before it is asked for, and callers ask only for sizes that the parameters imply.
    So a size that the file claims is compared, and never allocated.
    """

    def __init__(self, path: Location, data: bytes) -> None:
        self.path = path
        self.file_bytes = len(data)
        if len(data) < _HEADER.size:
            raise FileError(path, f"truncated: it has only {len(data)} bytes")
        magic, major, minor, compression, _, claimed = _HEADER.unpack_from(data)
        if not magic[-1]:  # before 3.5 the header had no size and no version
            raise FileError(path, "saved by SEAL 3.4, and only 3.6 to 4.x can be read")
        self.version = major, minor
        if self.version < OLDEST_VERSION or major > _NEWEST_MAJOR:
            raise FileError(path, f"saved by SEAL {major}.{minor}, and only 3.6 to 4.x can be read")
        if claimed > len(data):
            raise FileError(path, f"truncated or damaged: it has {len(data):,} bytes and claims {claimed:,}")
        if claimed < len(data):
            cause = "holds several SEAL objects; save each to a file of its own"
            if not data.startswith(MAGIC, max(claimed, 1)):
                cause = f"damaged: it has {len(data):,} bytes and claims {claimed:,}"
            raise FileError(path, cause)

        packed = io.BytesIO(data)
        packed.seek(_HEADER.size)
        self._source: _Source
        if compression == _NONE:
            self._source = packed
        elif compression == _ZLIB:
            self._source = _Inflater(packed)
        elif compression == _ZSTD:
            self._source = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
        else:
            raise FileError(path, f"has compression mode {compression}; save it with zstd, zlib or none")
        self._position = 0
        self.opening = self._pull(_OPENING_BYTES)
        """The first members, from which the kind of object can be told."""

    def damaged(self, cause: str) -> FileError:
        return FileError(self.path, f"damaged: {cause}")

    def unsupported(self, cause: str) -> FileError:
        return FileError(self.path, f"not supported: {cause}")

    def take(self, size: int) -> bytes:
        data = self.opening[self._position : self._position + size]
        data += self._pull(size - len(data))
        if len(data) < size:
            raise self.damaged("its contents end early")
        self._position += size
        return data

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def number(self, what: str, *allowed: int) -> int:
        """A 64-bit count, which must be one of ``allowed``."""
        value = int.from_bytes(self.take(8), "little")
        if value not in allowed:
            raise self.damaged(f"it claims {value:,} {what}, not {' or '.join(f'{n:,}' for n in allowed)}")
        return value

    @contextmanager
    def nested(self) -> Iterator[None]:
        """An object inside another. SEAL never compresses those."""
        start = self._position
        magic, _, _, compression, _, claimed = _HEADER.unpack(self.take(_HEADER.size))
        if magic != MAGIC or compression != _NONE:
            raise self.damaged("a part of it has no valid header")
        yield
        if claimed != self._position - start:
            raise self.damaged(f"a part of {self._position - start:,} bytes claims {claimed:,}")

    def finish(self) -> None:
        """Reach the end, which is where zlib and zstd check their sums."""
        if self._position < len(self.opening) or self._pull(1):
            raise self.damaged("its contents go on after the object's end")

    def _pull(self, size: int) -> bytes:
        pieces = []
        try:
            while size and (piece := self._source.read(size)):
                pieces.append(piece)
                size -= len(piece)
        except (zlib.error, zstandard.ZstdError) as error:
            raise self.damaged(f"it does not decompress: {str(error).rpartition(': ')[2].lower()}") from None
        return b"".join(pieces)


def nest(*members: bytes) -> bytes:
    """An object inside another."""
    return b"".join([_header(_NONE, members), *members])


def wrap(members: Iterable[bytes], compression: str) -> list[bytes]:
    """The pieces of a file. SEAL's own zstd frames have no checksum, but it verifies one that is there."""
    mode = COMPRESSIONS.index(compression)
    if mode == _NONE:
        pieces = list(members)
    else:
        zstd = zstandard.ZstdCompressor(write_checksum=True)
        compressor = zlib.compressobj() if mode == _ZLIB else zstd.compressobj()
        pieces = [*map(compressor.compress, members), compressor.flush()]
    return [_header(mode, pieces), *pieces]


def _header(compression: int, pieces: Iterable[bytes]) -> bytes:
    return _HEADER.pack(MAGIC, *OLDEST_VERSION, compression, 0, _HEADER.size + sum(map(len, pieces)))
