"""Cuts a transform into epochs whose batches fit the cache. Pure geometry: it holds for any modulus.

An epoch is a run of consecutive stages. When it begins, the vector has fallen into independent *blocks*.
Seen as a matrix, a block has its butterflies inside columns, so a strip of columns makes a *batch* that the
chip can take through all of the epoch's stages alone. A transform that fits is one epoch of one batch.

The stages are those of one long transform, so the spectrum's order does not depend on the plan.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np

from megamul._driver.program import Vector, padded
from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.layout import VectorLayout
from megamul_rtl.isa.rows.constants import reverse_bits


@dataclass(frozen=True)
class Epoch:
    """``blocks`` matrices of ``rows`` × ``columns`` words, taken ``width`` columns at a time."""

    blocks: int
    rows: int
    columns: int
    width: int
    negacyclic: bool

    @property
    def batch_words(self) -> int:
        return self.rows * self.width

    @property
    def stages(self) -> int:
        return VectorLayout(self.rows, lanes=1).stages

    @property
    def strips(self) -> int:
        """Batches in each block."""
        return self.columns // self.width

    def turn(self, batch: int) -> Fraction:
        """The batch's block is a polynomial modulo x^n − θ, where θ turns by this much of a circle."""
        depth = VectorLayout(self.blocks, lanes=1).depths
        third, block = divmod(batch // self.strips, 1 << depth)
        offset = Fraction(1, 2) if self.negacyclic else Fraction(third, 3)
        return (offset + reverse_bits(block, depth)) / (1 << depth)

    def gather(self, vector: Vector) -> Vector:
        """One batch in each row. In a first epoch, a vector that ends early gives batches that do."""
        matrices = padded(vector, self.columns).reshape(self.blocks, -1, self.strips, self.width)
        return matrices.swapaxes(1, 2).reshape(self.blocks * self.strips, -1)

    def scatter(self, batches: list[Vector]) -> Vector:
        """The inverse of ``gather``."""
        if len(batches) == 1:
            return batches[0]
        shape = self.blocks, len(batches[0]) // self.width, self.strips, self.width
        matrices = np.empty(shape, batches[0].dtype)
        for batch, values in enumerate(batches):
            matrices[batch // self.strips, :, batch % self.strips] = values.reshape(-1, self.width)
        return matrices.ravel()


@lru_cache(maxsize=256)
def plan_epochs(length: int, config: ChipConfig, *, negacyclic: bool = False) -> tuple[Epoch, ...]:
    """The fewest epochs for a transform of ``length`` = 2^k or 3·2^k words."""
    if length <= config.cache_words:
        return (Epoch(1, length, 1, 1, negacyclic),)
    longest = 1 << config.max_log_length
    whole, halved = (_plan(length, last, config, negacyclic) for last in (longest, longest // 2))
    # With room for two last batches, a product spills neither. That matters if a spill waits for the port.
    port_is_slow = config.port_bits < 64 * config.pair_words
    return halved if port_is_slow and len(halved) == len(whole) else whole


def _plan(length: int, last_rows: int, config: ChipConfig, negacyclic: bool) -> tuple[Epoch, ...]:
    """Earlier epochs keep their strips at least a row wide, so that only the last one shuffles."""
    # The radix-3 pass cannot end on the port, so the first epoch always has a radix-2 stage too.
    last_rows = min(last_rows, (length & -length) // 2)
    epochs = []
    size = length
    while size > last_rows:
        odd = size // (size & -size)
        batch_words = min(size, odd << (config.cache_words // odd).bit_length() - 1)
        rows = min(size // last_rows, batch_words // config.lanes)
        epochs.append(Epoch(length // size, rows, size // rows, batch_words // rows, negacyclic))
        size //= rows
    return (*epochs, Epoch(length // size, size, 1, 1, negacyclic))
