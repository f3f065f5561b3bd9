"""The ring Z[x]/Φ_m, before any modulus is chosen."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice

import flint

from megamul._numbers.primes import MAX_BITS, primes_of_size


@dataclass(frozen=True)
class Cyclotomic:
    index: int
    """m, at least 3."""

    @cached_property
    def degree(self) -> int:
        """n = φ(m)."""
        return int(flint.fmpz(self.index).euler_phi())

    @cached_property
    def polynomial(self) -> flint.fmpz_poly:
        return flint.fmpz_poly.cyclotomic(self.index)

    @property
    def negacyclic(self) -> bool:
        """Whether Φ_m is x^n + 1."""
        return self.index.bit_count() == 1

    @cached_property
    def length(self) -> int:
        """N, the length of the ring's transforms. Its primes are 1 modulo 2N."""
        return 1 << (self.degree - 1).bit_length()

    def primes(self, bits: int) -> tuple[int, ...]:
        """The fewest primes, of near-equal sizes, whose product has this many bits."""
        count = -(-bits // MAX_BITS)
        size, longer = divmod(bits, count)
        primes = (
            *islice(primes_of_size(size, self.length), count - longer),
            *islice(primes_of_size(size + 1, self.length), longer),
        )
        if len(primes) < count or math.prod(primes).bit_length() != bits:
            raise ValueError(f"a ring of degree {self.degree:,} has no modulus of only {bits} bits")
        return primes


@lru_cache(maxsize=32)
def cyclotomic(index: int) -> Cyclotomic:
    return Cyclotomic(index)
