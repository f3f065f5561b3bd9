"""The distributions of ring learning with errors. None of the samplers runs in constant time.

A seed must keep giving the same keys, so key generation stays with the samplers that spend a word a value.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from megamul._numbers.randomness import Randomness
from megamul._ring.residues import Residues
from megamul._ring.rows import Polynomial, ResidueRow
from megamul_rtl.isa.layout import Words

_TAIL = 9
"""Deviations past which a Gaussian has less weight than a word can resolve."""

_TRITS = np.array(list(np.ndindex(3, 3, 3, 3, 3)), np.uint64)


def uniform(randomness: Randomness, primes: Sequence[int], degree: int) -> Words:
    return np.stack([_below(randomness, prime, degree) for prime in primes])


def ternary(randomness: Randomness, degree: int) -> NDArray[np.int8]:
    """Uniform in {−1, 0, 1}."""
    return _below(randomness, 3, degree).astype(np.int8) - 1


def gaussian(randomness: Randomness, degree: int, deviation: float) -> NDArray[np.int64]:
    """The discrete Gaussian, by a table of its tail in double precision."""
    return _gaussian_of(randomness.words(degree), deviation)


def binary_mask(randomness: Randomness, degree: int) -> Words:
    """Uniform in {0, 1}, but never all 0: in a toy ring that is likely, and hides nothing."""
    bits = randomness.words(degree) & np.uint64(1)
    return bits if bits.any() else binary_mask(randomness, degree)


def small_ternary(randomness: Randomness, degree: int) -> Residues:
    """``ternary`` from a fortieth of the randomness, as an operand for ``centre``. It too is never all 0."""
    trits = np.empty(0, np.uint64)
    while len(trits) < degree:
        octets = np.frombuffer(randomness.octets(degree // 4 + 8), np.uint8)
        trits = np.concatenate([trits, _TRITS.take(octets[octets < len(_TRITS)], axis=0).ravel()])
    return (
        Residues([3], [trits[:degree]]) if (trits[:degree] != 1).any() else small_ternary(randomness, degree)
    )


def small_gaussian(randomness: Randomness, degree: int, deviation: float) -> Residues:
    """``gaussian`` from a quarter of the randomness, as an operand for ``centre``.

    Of each word it draws the sign and the top 15 bits, and the rest only if those leave the result open.
    """
    table, bound = _gaussian_table(deviation), math.ceil(_TAIL * deviation)
    leading = np.frombuffer(randomness.octets(2 * degree), "<u2")
    drawn = table.take(leading)
    (unsure,) = np.nonzero(drawn < 0)
    words = _words_from(leading[unsure], randomness.words(len(unsure)))
    drawn[unsure] = _gaussian_of(words, deviation) + bound
    return Residues([2 * bound + 1], [drawn.astype(np.uint64)])


def centre(small: Polynomial, prime: int) -> ResidueRow:
    """A small polynomial modulo a prime. It comes with half its own modulus added, so as to have no signs."""
    ((modulus, row),) = small.items()
    return row.modulo(prime) - modulus // 2


def _gaussian_of(words: Words, deviation: float) -> NDArray[np.int64]:
    sizes, thresholds = _tail(deviation)
    drawn = sizes[np.searchsorted(thresholds, words >> 1, side="right")]
    return np.where(words & 1, -drawn, drawn)


@lru_cache(maxsize=8)
def _tail(deviation: float) -> tuple[NDArray[np.int64], Words]:
    sizes = np.arange(math.ceil(_TAIL * deviation), -1, -1)
    weights = np.exp(-((sizes / deviation) ** 2) / 2) * np.where(sizes, 2, 1)
    # Summed from the far end, so that small weights are not lost beside large ones.
    return sizes, (np.cumsum(weights)[:-1] / weights.sum() * 2.0**63).astype(np.uint64)


@lru_cache(maxsize=8)
def _gaussian_table(deviation: float) -> NDArray[np.int16]:
    """For 16 leading bits the result plus its bound, or −1 if that depends on the other bits."""
    leading = np.arange(1 << 16, dtype=np.uint16)
    low, high = (_gaussian_of(_words_from(leading, np.uint64(rest)), deviation) for rest in (0, 2**64 - 1))
    return np.where(low == high, low + math.ceil(_TAIL * deviation), -1).astype(np.int16)


def _words_from(leading: NDArray[np.uint16], rest: Words | np.uint64) -> Words:
    bits = leading.astype(np.uint64)
    return np.asarray(bits >> 1 << 49 | rest >> 16 << 1 | bits & 1)


def _below(randomness: Randomness, bound: int, count: int) -> Words:
    """By rejection."""
    kept = np.empty(0, np.uint64)
    while len(kept) < count:
        words = randomness.words(count - len(kept)) >> 64 - bound.bit_length()
        kept = np.concatenate([kept, words[words < bound]])
    return kept
