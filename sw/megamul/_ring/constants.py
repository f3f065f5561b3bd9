"""The spectra that reduction modulo a general Φ_m needs, which the host computes. ``products`` has why."""

import math
from functools import lru_cache

import flint
import numpy as np
from numpy.typing import NDArray

from megamul._driver.convolution import Convolver
from megamul._driver.field import field_with_root
from megamul._ring.cyclotomic import Cyclotomic
from megamul._ring.host import host_device
from megamul_rtl.isa.layout import Words


@lru_cache(maxsize=128)
def reduction_spectra(ring: Cyclotomic, prime: int, lanes: int) -> tuple[Words, Words]:
    """Those of −1/Φ_m modulo x^N + 1, and of Φ_m modulo x^N − 1."""
    negacyclic, cyclic = (
        _spectrum(sign * _folded(ring, sign), prime, lanes, negacyclic=sign < 0) for sign in (-1, 1)
    )
    # Φ_m has no root whose order is a power of two. Only the gaps in a short spectrum are zero.
    return _inverses(np.maximum(negacyclic, 1), prime), cyclic


@lru_cache(maxsize=128)
def unit_spectra(ring: Cyclotomic, prime: int, lanes: int, exponent: int) -> tuple[Words, Words]:
    """Those of M^``exponent`` modulo x^N + 1 and x^N − 1."""
    power = _unit_power(ring, exponent)
    return _spectrum(power, prime, lanes, negacyclic=True), _spectrum(power, prime, lanes, negacyclic=False)


def _spectrum(coefficients: NDArray[np.int64], prime: int, lanes: int, *, negacyclic: bool) -> Words:
    length = len(coefficients)
    field = field_with_root(prime, 2 * length)
    convolver = Convolver(host_device(lanes), length, negacyclic=negacyclic, field=field)
    return convolver.spectrum((coefficients % prime).astype(np.uint64)).words


@lru_cache(maxsize=16)
def _unit_power(ring: Cyclotomic, exponent: int) -> NDArray[np.int64]:
    coefficients = [0] * ring.index
    for k in range(exponent + 1):
        coefficients[k * ring.length % ring.index] += math.comb(exponent, k)
    return _coefficients(flint.fmpz_poly(coefficients) % ring.polynomial, ring.length)


@lru_cache(maxsize=16)
def _folded(ring: Cyclotomic, sign: int) -> NDArray[np.int64]:
    """Φ_m with ``sign`` in place of x^N."""
    coefficients = _coefficients(ring.polynomial, ring.length + 1)
    coefficients[0] += sign * coefficients[-1]
    return coefficients[:-1]


def _coefficients(polynomial: flint.fmpz_poly, count: int) -> NDArray[np.int64]:
    return np.pad([int(each) for each in polynomial.coeffs()], (0, count - polynomial.length()))


def _inverses(words: Words, prime: int) -> Words:
    """One inversion serves 2^k words: 1/a is b/ab."""
    from megamul_sim.model.field import field_of  # Numba is slow to import, and few programs need it
    from megamul_sim.model.passes import products

    if len(words) == 1:
        return np.array([pow(int(words[0]), -1, prime)], np.uint64)
    field, (a, b) = field_of(prime), words.reshape(2, -1)
    shared = _inverses(products(field, a, b), prime)
    return np.concatenate([products(field, shared, b), products(field, shared, a)])
