"""How an object begins, in our format and in SEAL's, and where it therefore ends."""

import struct

MAGIC = b"\x89megamul\r\n\x1a\n"  # as in PNG, a transfer as text spoils it
PREFIX = struct.Struct("<12sIQQ")  # magic, version, bytes of the header, bytes of the body
CHECKSUM_BYTES = 32

SEAL_MAGIC = b"\x5e\xa1\x10"  # 0xA15E, and the header's size
SEAL_HEADER = struct.Struct("<3sBBBHQ")  # magic, major, minor, compression, 0, bytes with the header


def claimed_bytes(opening: bytes) -> int:
    """The size of the object that opens with these ``PREFIX.size`` bytes, or 0 if there is none."""
    if len(opening) == PREFIX.size and opening.startswith(MAGIC):
        return int(PREFIX.size + sum(PREFIX.unpack(opening)[2:]) + CHECKSUM_BYTES)
    if len(opening) == PREFIX.size and opening.startswith(SEAL_MAGIC):
        return int(SEAL_HEADER.unpack_from(opening)[-1])
    return 0
