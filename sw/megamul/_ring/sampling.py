"""The distributions of ring learning with errors. None of the samplers runs in constant time."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from megamul._numbers.randomness import Randomness
from megamul_rtl.isa.layout import Words

_TAIL = 9
"""Deviations past which a Gaussian has less weight than a word can resolve."""


def uniform(randomness: Randomness, primes: Sequence[int], degree: int) -> Words:
    return np.stack([_below(randomness, prime, degree) for prime in primes])


def ternary(randomness: Randomness, degree: int) -> NDArray[np.int8]:
    """Uniform in {−1, 0, 1}."""
    return _below(randomness, 3, degree).astype(np.int8) - 1


def gaussian(randomness: Randomness, degree: int, deviation: float) -> NDArray[np.int64]:
    """The discrete Gaussian, by a table of its tail in double precision."""
    sizes = np.arange(math.ceil(_TAIL * deviation), -1, -1)
    weights = np.exp(-((sizes / deviation) ** 2) / 2) * np.where(sizes, 2, 1)
    # Summed from the far end, so that small weights are not lost beside large ones.
    thresholds = (np.cumsum(weights)[:-1] / weights.sum() * 2.0**63).astype(np.uint64)
    words = randomness.words(degree)
    drawn = sizes[np.searchsorted(thresholds, words >> 1, side="right")]
    return np.where(words & 1, -drawn, drawn)


def _below(randomness: Randomness, bound: int, count: int) -> Words:
    """By rejection."""
    kept = np.empty(0, np.uint64)
    while len(kept) < count:
        words = randomness.words(count - len(kept)) >> 64 - bound.bit_length()
        kept = np.concatenate([kept, words[words < bound]])
    return kept
