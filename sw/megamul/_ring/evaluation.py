"""Polynomials modulo x^n + 1 and their values, in SEAL's order; and the maps that permute the values.

Value i is that at ψ^(2·bitrev(i) + 1), where ψ is the smallest root of order 2n modulo the prime.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from megamul._driver.device import Device
from megamul._ring import tracing
from megamul._ring.cyclotomic import cyclotomic
from megamul._ring.residues import Domain, Residues, places, scattered
from megamul._ring.rows import in_domain
from megamul_rtl.isa.layout import Words, bit_reversal


def to_values(device: Device, polynomials: Words, primes: Sequence[int]) -> Words:
    """``polynomials`` has any shape that ends in (primes, n)."""
    degree, result = polynomials.shape[-1], np.empty(polynomials.shape, np.uint64)
    for index in np.ndindex(polynomials.shape[:-2]):
        operand = Residues(primes, polynomials[index])
        spectra = tracing.run(
            device, cyclotomic(2 * degree), in_domain, operand, Domain.SPECTRUM
        ).any_spectrum()
        result[index] = [row[places(degree, device.config.lanes)] for row in spectra]
    return result


def from_values(device: Device, values: Words, primes: Sequence[int]) -> Words:
    """The inverse of ``to_values``."""
    degree, lanes, result = values.shape[-1], device.config.lanes, np.empty(values.shape, np.uint64)
    for index in np.ndindex(values.shape[:-2]):
        spectra = [scattered(row, places(degree, lanes), lanes) for row in values[index]]
        operand = Residues(primes).learn(Domain.SPECTRUM, lanes, spectra)
        result[index] = tracing.run(
            device, cyclotomic(2 * degree), in_domain, operand, Domain.COEFFICIENTS
        ).coefficients
    return result


def substitute(a: Residues, element: int, domain: Domain, degree: int, lanes: int) -> Residues:
    """a(x^``element``) for an odd element, in a domain that ``a`` has. The host moves the words."""
    rows = a.by_domain(degree, lanes)[domain]
    if domain == Domain.SPECTRUM:
        sources = _spectrum_sources(element, degree, lanes)
        return Residues(a.primes).learn(domain, lanes, [row.take(sources, mode="wrap") for row in rows])
    sources, wraps = _coefficient_sources(element, degree)
    signs, moved = 1 - 2 * wraps, []
    for row, prime in zip(rows, map(np.uint64, a.primes), strict=True):
        words = row.take(sources, mode="wrap")
        words *= signs  # modulo 2^64, where a negative word is larger than itself plus the prime
        moved.append(np.minimum(words, words + prime, out=words))
    return Residues(a.primes, moved)


@lru_cache(maxsize=256)
def _spectrum_sources(element: int, degree: int, lanes: int) -> NDArray[np.intp]:
    reverse, where = bit_reversal(degree.bit_length() - 1), places(degree, lanes)
    sources = np.arange(max(degree, 2 * lanes))
    sources[where] = where[reverse[(2 * reverse + 1) * element % (2 * degree) // 2]]
    return sources


@lru_cache(maxsize=64)
def _coefficient_sources(element: int, degree: int) -> tuple[NDArray[np.intp], Words]:
    """Where each coefficient comes from, and 1 if it is negated."""
    wraps, sources = np.divmod(np.arange(degree) * pow(element, -1, 2 * degree) % (2 * degree), degree)
    return sources, wraps.astype(np.uint64)
