"""The cache as the commands on lines see it, and where a transform leaves its values."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.layout import bit_reversal

REGIONS = 2
MIN_DEPTH = 2
"""A column has at least 2^2 words, so that it fills the four banks."""


@dataclass(frozen=True)
class Geometry:
    """Two regions of 2^``depth`` lines. A line has 2·2^``row_bits`` rows, or if *triple* 3·2^``row_bits``."""

    lane_bits: int
    depth: int
    row_bits: int

    @property
    def lanes(self) -> int:
        return 1 << self.lane_bits

    @property
    def region_lines(self) -> int:
        return 1 << self.depth

    def rows(self, triple: bool) -> int:
        return 2 + triple << self.row_bits

    def line_words(self, triple: bool) -> int:
        return self.rows(triple) * self.lanes

    @property
    def tail_digits(self) -> int:
        """The digits after a number's last coefficient, which take what it carries out."""
        return 4 * self.lanes


@lru_cache(maxsize=256)
def geometry_of(config: ChipConfig) -> Geometry:
    """As square as can be, but a line takes at least a cycle for each tile, to hand out their twiddles."""
    bits = (config.cache_words // (3 * REGIONS * config.lanes)).bit_length() - 1
    row_bits = max(2, config.lane_bits, (bits - 1) // 2)
    return Geometry(config.lane_bits, bits - row_bits, row_bits)


@lru_cache(maxsize=64)
def frequencies(geometry: Geometry, triple: bool) -> NDArray[np.intp]:
    """For each word of a transformed line, its number K in ``TransformLines``.

    Rows k and k + W/2 cross the tiles together, where k is the one whose bit at W's highest power of two,
    halved, is clear. Crossing trades the choice of row for the top bit of the tile's number.
    """
    rows, half = geometry.rows(triple), geometry.lanes // 2
    row, tile = np.divmod(np.arange(geometry.line_words(triple)), geometry.lanes)
    second = (row & (rows & -rows) // 2 != 0).astype(np.intp)
    across = bit_reversal(geometry.lane_bits - 1)[tile % half] + half * second
    within = (row + second * rows // 2) % rows + tile // half * rows // 2
    return np.asarray((within + rows * across) % geometry.line_words(triple))
