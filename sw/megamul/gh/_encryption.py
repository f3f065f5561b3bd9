"""Encryption: c = m + 2·u(r) mod d, for a sparse polynomial u with coefficients ±1."""

from collections import defaultdict
from typing import TypeAlias

import numpy as np
from gmpy2 import mpz
from numpy.typing import NDArray

from megamul._numbers.randomness import Randomness
from megamul.gh._parameters import Parameters
from megamul.gh._rings import Factor, IntegerRing

Polynomial: TypeAlias = NDArray[np.int64]


def draw_noise_polynomial(parameters: Parameters, randomness: Randomness) -> Polynomial:
    """Each coefficient is nonzero with probability h/n. Never all are zero: that would hide nothing."""
    n = parameters.dimension
    while True:
        draws = (randomness.words(n) % (2 * n)).astype(np.int64)  # uniform, as n is a power of two
        u = np.where(draws < 2 * parameters.noise_terms, 1 - 2 * (draws % 2), 0)
        if 0 < np.count_nonzero(u) <= parameters.most_noise_terms:
            return u


class Encrypter:
    """Evaluates u by baby steps and giant steps. A power of r is made when first needed, and then kept.

    u is cut into runs of B coefficients. A run is a signed sum of the powers below r^B, and u(r) is one sum
    of products of the runs with the powers of r^B. B is near √(n·``bits``), for that many encryptions.
    """

    def __init__(self, ring: IntegerRing, root: mpz, dimension: int, bits: int = 1) -> None:
        self._ring = ring
        self._run = min(dimension, 1 << ((dimension * bits).bit_length() - 1) // 2)
        self._baby = _Powers(ring, root)
        self._giant: _Powers | None = None
        self._arguments = ring, root, dimension, bits

    def __reduce__(self) -> tuple[type, tuple[IntegerRing, mpz, int, int]]:
        """A pickled bit takes its evaluator along, and the powers that are known would betray its noise."""
        return Encrypter, self._arguments

    def encrypt(self, bit: int, u: Polynomial) -> mpz:
        self._giant = self._giant or _Powers(self._ring, self._baby.value(self._run))
        runs: dict[int, mpz] = defaultdict(mpz)
        for exponent in sorted(np.flatnonzero(u).tolist(), key=lambda exponent: exponent % self._run):
            giant, baby = divmod(exponent, self._run)
            runs[giant] += int(u[exponent]) * self._baby.value(baby)
        terms = [(runs[giant], self._giant.factor(giant)) for giant in sorted(runs) if giant]
        return (bit + 2 * (runs[0] + self._ring.sum_of_products(terms))) % self._ring.value


class _Powers:
    """Powers of one base. Asked for in rising order, most take one product of two that are known."""

    def __init__(self, ring: IntegerRing, base: mpz) -> None:
        self._ring = ring
        self._values = {0: mpz(1), 1: base}
        self._factors: dict[int, Factor] = {}

    def value(self, exponent: int) -> mpz:
        if exponent not in self._values:
            part = min(range(1, exponent // 2 + 1), key=lambda part: self._effort(part, exponent - part))
            terms = [(self.factor(part), self.factor(exponent - part))]
            self._values[exponent] = self._ring.sum_of_products(terms)
        return self._values[exponent]

    def factor(self, exponent: int) -> Factor:
        if exponent not in self._factors:
            self._factors[exponent] = self._ring.transform(self.value(exponent))
        return self._factors[exponent]

    def _effort(self, *exponents: int) -> tuple[int, int]:
        """Roughly what these factors still cost: products, as for a binary chain, and then transforms."""
        missing = {e for e in exponents if e not in self._values}
        products = sum(e.bit_length() + e.bit_count() for e in missing)
        return products, len({e for e in exponents if e not in self._factors})
