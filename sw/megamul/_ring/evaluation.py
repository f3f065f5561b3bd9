"""Polynomials modulo x^n + 1 and their values, in SEAL's order; and the maps that permute the values.

Value i is that at ψ^(2·bitrev(i) + 1), where ψ is the smallest root of order 2n modulo the prime.
"""

from collections.abc import Callable, Sequence

import numpy as np

from megamul._driver.convolution import Convolver, Spectrum
from megamul._driver.device import Device
from megamul._driver.field import field_with_root
from megamul._driver.program import Vector
from megamul_rtl.isa.layout import VectorLayout, Words


def to_values(device: Device, polynomials: Words, primes: Sequence[int]) -> Words:
    """``polynomials`` has any shape that ends in (primes, n)."""
    return _each_row(
        device, polynomials, primes, lambda convolver, row: convolver.spectrum(row).words[convolver.places]
    )


def from_values(device: Device, values: Words, primes: Sequence[int]) -> Words:
    """The inverse of ``to_values``."""
    degree = values.shape[-1]

    def coefficients(convolver: Convolver, row: Words) -> Vector:
        words = np.zeros(VectorLayout(degree, device.config.lanes).extent, np.uint64)
        words[convolver.places] = row
        return convolver.coefficients(Spectrum(words))

    return _each_row(device, values, primes, coefficients)


def substitute(a: Words, primes: Sequence[int], element: int) -> Words:
    """a(x^``element``), for an odd element. The host moves each coefficient, and negates those that wrap."""
    degree = a.shape[-1]
    wraps, places = np.divmod(np.arange(degree) * element % (2 * degree), degree)
    moved = np.empty_like(a)
    moved[..., places] = np.where((wraps == 1) & (a != 0), np.array(primes, np.uint64)[:, None] - a, a)
    return moved


def _each_row(
    device: Device, array: Words, primes: Sequence[int], change: Callable[[Convolver, Words], Vector]
) -> Words:
    degree, result = array.shape[-1], np.empty(array.shape, np.uint64)
    for index in np.ndindex(array.shape[:-1]):
        field = field_with_root(primes[index[-1]], 2 * degree)
        result[index] = change(Convolver(device, degree, negacyclic=True, field=field), array[index])
    return result
