"""Knows a secret key by its first bytes, so that no output takes its place.

It is more lenient than the readers: a key that is truncated, or from a later release, is still someone's key.
"""

import io
import re
import struct
import zlib
from pathlib import Path

import zstandard

from megamul._files.framing import MAGIC, SEAL_HEADER, SEAL_MAGIC

_OUR_KIND = re.compile(rb'"kind"\s*:\s*"secret key"')
_OPENING_BYTES = 1 << 18  # holds a whole zstd block, the least that can be expanded
_MOST_SEAL_OBJECTS = 64

# A key is a plaintext in NTT form: a level's hash, a word count, the scale 1, and an array with a header.
_SEAL_PLAINTEXT = struct.Struct("<32sQd3s")


def protect(path: Path) -> None:
    """Raise ``FileExistsError`` if the file holds a secret key, in our format or SEAL's."""
    try:
        if not path.is_file():
            return
        with path.open("rb") as file:
            is_secret = _is_ours(file) or _is_seals(file)
    except PermissionError:  # then it is no key that this user has
        return
    if is_secret:
        raise FileExistsError(f"{path}: holds a secret key, which nothing replaces unasked")


def _is_ours(file: io.BufferedReader) -> bool:
    opening = file.read(_OPENING_BYTES)
    return opening.startswith(MAGIC[:8]) and bool(_OUR_KIND.search(opening))


def _is_seals(file: io.BufferedReader) -> bool:
    """SEAL's programs often save the parameters and the keys into one stream."""
    start, end = 0, file.seek(0, io.SEEK_END)
    for _ in range(_MOST_SEAL_OBJECTS):
        if start + SEAL_HEADER.size > end:
            break
        file.seek(start)
        magic, _, _, compression, _, size = SEAL_HEADER.unpack(file.read(SEAL_HEADER.size))
        if magic != SEAL_MAGIC:
            break
        members = _expand(file.read(_OPENING_BYTES), compression, _SEAL_PLAINTEXT.size)
        if len(members) == _SEAL_PLAINTEXT.size:
            level, _, scale, inner_magic = _SEAL_PLAINTEXT.unpack(members)
            if any(level) and scale == 1 and inner_magic == SEAL_MAGIC:
                return True
        start += size
    return False


def _expand(packed: bytes, compression: int, size: int) -> bytes:
    """SEAL numbers its modes: none, zlib, zstd."""
    try:
        if compression == 1:
            return zlib.decompressobj().decompress(packed, size)
        if compression == 2:
            return zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True).read(size)
    except (zlib.error, zstandard.ZstdError):
        return b""
    return packed[:size]
