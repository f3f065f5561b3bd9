"""Finds ciphertexts that any key decrypts, because the part that the secret multiplies is zero or small.

``a - a`` gives zero. Two ways to one result, such as ``a * b`` and ``b * a``, differ by a little rounding.
"""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from megamul._ring.residues import Domain, Residues
from megamul._ring.ring import ResidueRing
from megamul._ring.rows import in_domain
from megamul_rtl.isa.layout import Words

_SAMPLES = 32
_BITS_OF_CERTAINTY = 64


def is_transparent(ring: ResidueRing, polynomials: Sequence[Residues], t: int) -> bool:
    return all(_is_small(ring, part, t) for part in polynomials[1:])


def _is_small(ring: ResidueRing, a: Residues, t: int) -> bool:
    """Whether its product with a secret would pass for noise. A random one seldom passes the first sample."""
    q, shares = _shares(a.primes)
    samples = min(ring.degree, _SAMPLES)
    limit = q // (2 * max(t * math.isqrt(ring.degree), 2 ** (_BITS_OF_CERTAINTY // samples)))

    def is_small(residues: Iterable[int]) -> bool:
        return (sum(map(math.prod, zip(residues, shares, strict=True))) + limit) % q <= 2 * limit

    if Domain.COEFFICIENTS not in a.domains:
        mean = q - (q - 1) // ring.degree  # 1/n, as the values' mean is the constant term
        if not is_small(total * mean for total in map(_sum, a.any_spectrum(), a.primes)):
            return False
        a = ring.on_host().run(in_domain, a, Domain.COEFFICIENTS)
    return all(is_small(int(row[i]) for row in a.coefficients) for i in range(samples))


def _sum(words: Words, bound: int) -> int:
    if len(words) * bound < 2**64:
        return int(np.add.reduce(words))
    high = int((words >> 32).sum()) << 32
    return high + (int(words.sum()) - high) % 2**64


@lru_cache(maxsize=128)
def _shares(primes: tuple[int, ...]) -> tuple[int, list[int]]:
    q = math.prod(primes)
    return q, [q // prime * pow(q // prime, -1, prime) for prime in primes]
