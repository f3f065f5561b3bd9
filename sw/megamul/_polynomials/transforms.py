"""Polynomials modulo x^n ± 1 and a prime that has the roots of unity for their transform."""

import gmpy2
import numpy as np

from megamul._driver.convolution import Convolver, Spectrum
from megamul._driver.device import Device
from megamul._driver.field import field_with_root
from megamul._driver.lines.polynomials import LinePolynomials
from megamul._driver.lines.program import works_on_lines
from megamul._driver.program import Vector
from megamul._numbers.primes import primes_of_size
from megamul._polynomials.coefficients import MAX_LENGTH, Coefficients, reduced
from megamul_rtl.isa.field import RootedField
from megamul_rtl.isa.layout import VectorLayout, Words, bit_reversal
from megamul_rtl.isa.rows.constants import MODULUS_BITS
from megamul_rtl.solinas import P


class NaturalTransform:
    """Between a polynomial and its values at the roots of x^n ± 1, in their natural order."""

    def __init__(self, device: Device, length: int, modulus: int, *, negacyclic: bool) -> None:
        if not 2 <= length <= MAX_LENGTH or length.bit_count() != 1:
            raise ValueError(f"the length must be a power of two from 2 to {MAX_LENGTH:,}, not {length:,}")
        order = length << negacyclic
        if fault := modulus_fault(modulus, order):
            raise ValueError(f"{fault}; {_similar_prime(modulus, order)} would work")
        if modulus != P and not device.config.any_modulus:
            raise ValueError(
                f"this configuration transforms only modulo {P}; for {modulus} use the fhe preset"
            )
        self._modulus = modulus
        self._polynomials = (
            LinePolynomials(device, length, negacyclic=negacyclic)
            if works_on_lines(device.config)
            else _RowPolynomials(device, length, negacyclic, field_with_root(modulus, order))
        )

    def forward(self, coefficients: Coefficients) -> list[int]:
        return list(
            self._polynomials.values(np.array(reduced(coefficients, self._modulus), np.uint64)).tolist()
        )

    def inverse(self, values: Coefficients) -> list[int]:
        return list(
            self._polynomials.coefficients(np.array(reduced(values, self._modulus), np.uint64)).tolist()
        )


class _RowPolynomials:
    def __init__(self, device: Device, length: int, negacyclic: bool, field: RootedField) -> None:
        self._extent = VectorLayout(length, device.config.lanes).extent
        self._convolver = Convolver(device, length, negacyclic=negacyclic, field=field)
        self._places = self._convolver.places[bit_reversal(length.bit_length() - 1)]
        """Where the chip leaves each value."""

    def values(self, coefficients: Words) -> Vector:
        return self._convolver.spectrum(coefficients).words[self._places]

    def coefficients(self, values: Words) -> Vector:
        words = np.zeros(self._extent, np.uint64)
        words[self._places] = values
        return self._convolver.coefficients(Spectrum(words))


def modulus_fault(q: int, order: int) -> str | None:
    """Why no lane can transform modulo q with a root of unity of this order, if none can."""
    if q == P:
        return None
    if q.bit_length() > MODULUS_BITS:
        return f"a modulus other than 2^64 - 2^32 + 1 has at most {MODULUS_BITS} bits, not {q.bit_length()}"
    if q < 2 or not gmpy2.is_prime(q):
        return f"the modulus must be prime, and {q} is not"
    if q % order != 1:
        return f"for a root of unity of order {order} the modulus must be 1 modulo {order}, and {q} is not"
    return None


def _similar_prime(q: int, order: int) -> int:
    """One with a root of this order, and with as many bits as q, or as near to that as can be."""
    sizes = range(min(max(q.bit_length(), 2), MODULUS_BITS), MODULUS_BITS + 1)
    return next(prime for bits in sizes for prime in primes_of_size(bits, order // 2))
