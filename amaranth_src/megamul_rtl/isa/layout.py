"""Where a transform's words lie in the cache, and the order in which its passes visit them."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint64]


@dataclass(frozen=True)
class VectorLayout:
    """A vector of 2^k or 3·2^k words, as ``commands.Transform`` lays it out."""

    length: int
    lanes: int

    @cached_property
    def triple(self) -> bool:
        """Whether the length has a factor 3, so that stage 0 is the radix-3 pass."""
        return self.length % 3 == 0

    @cached_property
    def depths(self) -> int:
        """k, the number of radix-2 stages."""
        return (self.length & -self.length).bit_length() - 1

    @cached_property
    def stages(self) -> int:
        return self.triple + self.depths

    @cached_property
    def stride(self) -> int:
        """The distance between neighbouring words: 1, unless the length is short."""
        return max(1, 2 * self.lanes >> self.depths)

    @cached_property
    def extent(self) -> int:
        """The words of cache that the vector takes."""
        return self.length * self.stride

    def block_words(self, depth: int) -> int:
        """The words of cache that each block of this depth spans."""
        return self.stride << self.depths - depth

    def shuffles(self, depth: int) -> int:
        """How many shuffles come before this depth."""
        return max(0, (2 * self.lanes).bit_length() - self.block_words(depth).bit_length())

    @cached_property
    def first_shuffled(self) -> int:
        """The first depth that has a shuffle before it."""
        return next(depth for depth in range(self.depths + 1) if self.shuffles(depth))

    def row_order(self, stage: int) -> NDArray[np.intp]:
        """The vector's rows, in the order in which this stage's pass handles them."""
        return _row_order(self, stage)


@lru_cache(maxsize=64)
def _row_order(layout: VectorLayout, stage: int) -> NDArray[np.intp]:
    rows = np.arange(layout.extent // layout.lanes)
    depth = stage - layout.triple
    if depth < 0:
        return rows.reshape(3, -1, 2).transpose(1, 0, 2).ravel()
    distance = max(1, layout.block_words(depth) // (2 * layout.lanes))
    return rows.reshape(-1, 2, distance).transpose(0, 2, 1).ravel()


def bit_reversal(bits: int) -> NDArray[np.intp]:
    """The numbers below 2^``bits``, each with its bits reversed."""
    return np.arange(1 << bits).reshape((2,) * bits).transpose().ravel()
