"""Bits side by side in one polynomial: slot i is its residue modulo the i-th factor of Φ_m modulo 2.

The factors are in rising order as binary numbers. Packing and unpacking take only exclusive ors.
"""

from functools import lru_cache

import flint
import numpy as np

from megamul._ring.cyclotomic import Cyclotomic
from megamul_rtl.isa.layout import Words


class BitSlots:
    def __init__(self, ring: Cyclotomic, slots: int) -> None:
        self._degree = ring.degree
        factors = _factors(ring, ring.degree // slots)
        self._tree = [factors]
        """The factors, their products in twos, and so on up to Φ_m."""
        while len(level := self._tree[-1]) > 1:
            products = [a * b for a, b in zip(level[::2], level[1::2], strict=False)]
            self._tree.append(products + level[2 * len(products) :])
        # Modulo a factor F, the inverse of Φ/F is F'/Φ'.
        slopes = self._residues(self._tree[-1][0].derivative())
        self._weights = [
            f.derivative() * slope.xgcd(f)[1] % f for f, slope in zip(factors, slopes, strict=True)
        ]

    def pack(self, bits: Words) -> Words:
        sums = [weight * bit for weight, bit in zip(self._weights, bits.tolist(), strict=True)]
        for level in self._tree[:-1]:
            joined = [sums[i] * level[i + 1] + sums[i + 1] * level[i] for i in range(0, len(level) - 1, 2)]
            sums = joined + sums[2 * len(joined) :]
        coefficients = np.zeros(self._degree, np.uint64)
        coefficients[: sums[0].length()] = [int(each) for each in sums[0].coeffs()]
        return coefficients

    def unpack(self, coefficients: Words) -> Words:
        residues = self._residues(flint.nmod_poly(coefficients.tolist(), 2))
        return np.array([int(residue[0]) for residue in residues], np.uint64)

    def _residues(self, polynomial: flint.nmod_poly) -> list[flint.nmod_poly]:
        residues = [polynomial]
        for level in reversed(self._tree):
            residues = [residues[i // 2] % modulus for i, modulus in enumerate(level)]
        return residues


@lru_cache(maxsize=8)
def bit_slots(ring: Cyclotomic, slots: int) -> BitSlots:
    return BitSlots(ring, slots)


def _factors(ring: Cyclotomic, degree: int) -> list[flint.nmod_poly]:
    """All have this ``degree``. FLINT's own factoring takes seconds for Φ_65535.

    If x is a root of one factor, each other is the minimal polynomial of some x^j, and so of the sequence of
    the constant terms of x^(j·k).
    """
    m, cosets = ring.index, _cosets(ring.index)
    factor = flint.nmod_poly(ring.polynomial.coeffs(), 2)
    for coset in cosets:
        if factor.degree() == degree:
            break
        # A coset's sum of powers is its own square, so modulo each factor it is 0 or 1.
        part = factor.gcd(flint.nmod_poly(np.bincount(coset).tolist(), 2))
        if 0 < part.degree() < factor.degree():
            factor = min(part, factor // part, key=flint.nmod_poly.degree)

    number, power, constant_terms = _as_number(factor), 1, []
    for _ in range(m):
        constant_terms.append(power & 1)
        power = min(power << 1, power << 1 ^ number)
    context = flint.fmpz_mod_poly_ctx(2)
    sequences = (
        [constant_terms[j * k % m] for k in range(2 * degree)] for j, *_ in cosets if np.gcd(j, m) == 1
    )
    factors = (
        flint.nmod_poly([int(each) for each in context.minpoly(terms).coeffs()], 2) for terms in sequences
    )
    return sorted(factors, key=_as_number)


def _cosets(index: int) -> list[list[int]]:
    """The orbits of the numbers from 1 to m − 1 under doubling modulo m."""
    cosets, seen = [], set()
    for power in range(1, index):
        coset = []
        while power not in seen:
            seen.add(power)
            coset.append(power)
            power = 2 * power % index
        cosets += [coset] * bool(coset)
    return cosets


def _as_number(polynomial: flint.nmod_poly) -> int:
    return sum(int(bit) << place for place, bit in enumerate(polynomial.coeffs()))
