"""The uniform polynomial that SEAL leaves out of a "seeded" key or ciphertext, made again from its seed."""

import hashlib
import math
from collections.abc import Callable, Iterator, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint64]

_PAGE_BYTES = 4096  # SEAL's generators make this much for each value of their counter
_PAGE_WORDS = _PAGE_BYTES // 8
_PAGES_AT_ONCE = 32  # few enough for BLAKE2b's state to stay in the processor's cache

# BLAKE2b, RFC 7693: the fractions of the first eight primes' square roots, and the message schedule.
_IV = np.array([math.isqrt(p << 128) % 2**64 for p in (2, 3, 5, 7, 11, 13, 17, 19)], np.uint64)
_SIGMA = [
    [int(digit, 16) for digit in row]
    for row in (
        "0123456789abcdef", "ea489fd61c02b753", "b8c052fdae367194", "7931dcbe265a40f8", "905724afe1bc683d",
        "2c6a0b834d75fe19", "c51fed4a0763928b", "db7ec13950f4862a", "6fe9b308c2d714a5", "a2847615fb9e3cd0",
    )
]  # fmt: skip


def _blake2xb(seed: bytes, counters: range) -> Words:
    """BLAKE2Xb of each counter, keyed with the seed.

    A page is 64 hashes of one root hash. Those have a tree depth of 0, which hashlib refuses.
    """
    roots = b"".join(
        hashlib.blake2b(counter.to_bytes(8, "little"), key=seed, node_offset=_PAGE_BYTES << 32).digest()
        for counter in counters
    )
    leaves = _PAGE_BYTES // 64
    message = np.zeros((16, len(counters) * leaves), np.uint64)
    message[:8] = np.frombuffer(roots, "<u8").reshape(-1, 8).repeat(leaves, axis=0).T
    settings = np.zeros_like(message[:8])
    settings[0] = 64 | 64 << 32  # the lengths of the digest and of a leaf
    settings[1] = np.tile(np.arange(leaves), len(counters)) | _PAGE_BYTES << 32
    settings[2] = 64 << 8  # the inner length
    return _hash_one_block(_IV[:, None] ^ settings, message, length=64).T.ravel()


def _hash_one_block(state: Words, message: Words, length: int) -> Words:
    """BLAKE2b's compression of a first and last block, with one hash in each column."""
    tail = _IV ^ np.array([0, 0, 0, 0, length, 0, 2**64 - 1, 0], np.uint64)
    a, b, c, d = np.split(np.vstack([state, np.broadcast_to(tail[:, None], state.shape)]), 4)
    for sigma in _SIGMA + _SIGMA[:2]:
        for order, turn in ((sigma[:8], -1), (sigma[8:], 1)):  # the columns, then the diagonals
            for words, first, second in ((order[0::2], 32, 24), (order[1::2], 16, 63)):
                a += b + message[words]
                d = _rotate_right(d ^ a, first)
                c += d
                b = _rotate_right(b ^ c, second)
            b, c, d = np.roll(b, turn, 0), np.roll(c, 2, 0), np.roll(d, -turn, 0)
    return np.asarray(state ^ np.vstack([a ^ c, b ^ d]))


def _rotate_right(words: Words, bits: int) -> Words:
    return words >> np.uint64(bits) | words << np.uint64(64 - bits)


def _shake256(seed: bytes, counters: range) -> Words:
    pages = (hashlib.shake_256(seed + each.to_bytes(8, "little")).digest(_PAGE_BYTES) for each in counters)
    return np.frombuffer(b"".join(pages), "<u8")


Generator = Callable[[bytes, range], Words]

GENERATORS: dict[int, Generator] = {1: _blake2xb, 2: _shake256}
"""By SEAL's ``prng_type``. Each gives the pages of a range of counters."""


def expand(generator: Generator, seed: bytes, degree: int, primes: Sequence[int]) -> Words:
    """A row of residues for each prime.

    The stream fills all rows first. Then each word that would bias its residue gives way to the next spare.
    """
    size = degree * len(primes)
    pages = range(-(-size // _PAGE_WORDS))
    stream = np.concatenate([generator(seed, pages[i : i + _PAGES_AT_ONCE]) for i in pages[::_PAGES_AT_ONCE]])

    def spare_words() -> Iterator[int]:
        yield from stream[size:].tolist()
        for first in count(len(pages), _PAGES_AT_ONCE):
            yield from generator(seed, range(first, first + _PAGES_AT_ONCE)).tolist()

    spares = spare_words()
    rows = stream[:size].reshape(len(primes), degree)
    for row, prime in zip(rows, primes, strict=True):
        limit = (2**64 - 1) // prime * prime - 1
        biased = np.flatnonzero(row >= limit)
        row[biased] = [next(word for word in spares if word < limit) for _ in biased]
        row %= prime
    return rows
