"""Where keys and encryptions get their randomness."""

import hashlib
import itertools
import os
from typing import Any

import numpy as np
from gmpy2 import mpz
from numpy.typing import NDArray

from megamul._inputs.scalars import as_index


class Randomness:
    """The operating system's generator or, given a seed, a SHAKE-256 stream that is the same everywhere.

    Streams with one seed and different ``purpose`` are independent, so that a seed that made a key can also
    encrypt without replaying the key's bits.
    """

    def __init__(self, seed: int | None, purpose: str) -> None:
        self._label = None if seed is None else f"megamul {purpose} {as_index(seed):x}"
        self._draws = itertools.count()

    def bound_to(self, *context: Any) -> "Randomness":
        """The stream for one encryption. ``context`` is its key, its message and all else that it depends on.

        Two encryptions that share their randomness show the difference of their messages, or of their keys.
        So with a seed, the stream depends on every byte of the context, and on the draws before it. Each
        part is ``bytes`` or a contiguous array.
        """
        bound = Randomness(None, "")
        if self._label is not None:
            digests = (hashlib.blake2b(part).hexdigest() for part in context)
            bound._label = f"{self._label} {next(self._draws)} for {' '.join(digests)}:"
        return bound

    def octets(self, count: int) -> bytes:
        if self._label is None:
            return os.urandom(count)
        return hashlib.shake_256(f"{self._label} {next(self._draws)}".encode()).digest(count)

    def words(self, count: int) -> NDArray[np.uint64]:
        """Uniform 64-bit words, to sample vectors from."""
        return np.frombuffer(self.octets(8 * count), "<u8")

    def bits(self, count: int) -> mpz:
        """Uniform in [0, 2^``count``)."""
        return mpz.from_bytes(self.octets(-(-count // 8)), "little") >> -count % 8

    def below(self, bound: int | mpz) -> mpz:
        """Uniform in [0, ``bound``), by rejection."""
        if bound < 1:
            raise ValueError(f"no natural number lies below {bound}")
        while (value := self.bits((bound - 1).bit_length())) >= bound:
            pass
        return value
