"""What OpenRAM builds at 16 × 8 as it is shipped."""

import hashlib
import re

from megamul_sram.macro import Macro

MACRO = Macro(16, 8, 1)
DIGEST = "75bcd912b14df522e73a8bd22d532853fbc533844549c9d27512f70c3477339f"


def digest(gds):
    """A hash of every byte of a GDS file but its BGNLIB and BGNSTR records, which hold the time of day."""
    return hashlib.sha256(re.sub(rb"(?s)\x00\x1c[\x01\x05]\x02.{24}", b"", gds.read_bytes())).hexdigest()
