"""Polynomials modulo x^n ± 1 and a prime that has the roots of unity for their transform."""

import operator
from collections.abc import Collection
from typing import SupportsIndex

import gmpy2
import numpy as np
from numpy.typing import NDArray

from megamul._driver.convolution import Convolver, Spectrum
from megamul._driver.device import Device
from megamul._driver.field import field_with_root
from megamul._driver.program import Vector
from megamul._integers.product import multiply
from megamul._numbers.primes import primes_of_size
from megamul_rtl.isa.constants import MODULUS_BITS
from megamul_rtl.isa.layout import VectorLayout, bit_reversal
from megamul_rtl.solinas import P

MAX_LENGTH = 1 << 20

Coefficients = Collection[SupportsIndex]


class Ring:
    """Checks its length and modulus once. Coefficients may be any integers, the constant term first."""

    def __init__(self, device: Device, length: int, modulus: SupportsIndex, *, negacyclic: bool) -> None:
        if not 2 <= length <= MAX_LENGTH or length.bit_count() != 1:
            raise ValueError(f"the length must be a power of two from 2 to {MAX_LENGTH:,}, not {length:,}")
        self._device = device
        self._length = length
        self._negacyclic = negacyclic
        self._order = length << negacyclic
        self._modulus = operator.index(modulus)
        _check_modulus(self._modulus, self._order)
        self._native = self._modulus == P or device.config.any_modulus

    def multiply(self, f: Coefficients, g: Coefficients) -> list[int]:
        a, b = self._reduced(f), self._reduced(g)
        if not self._native:
            return self._multiply_as_integers(a, b)
        term = (a, a) if np.array_equal(a, b) else (a, b)
        return _as_list(self._convolver().convolve([term], self._length))

    def transform(self, coefficients: Coefficients) -> list[int]:
        """The values at the ring's roots, in natural order."""
        return _as_list(self._convolver().spectrum(self._reduced(coefficients)).words[self._places()])

    def inverse_transform(self, values: Coefficients) -> list[int]:
        words = np.zeros(VectorLayout(self._length, self._device.config.lanes).extent, np.uint64)
        words[self._places()] = self._reduced(values)
        return _as_list(self._convolver().coefficients(Spectrum(words)))

    def _convolver(self) -> Convolver:
        if not self._native:
            raise ValueError(
                f"this configuration transforms only modulo {P}; for {self._modulus} use the fhe preset"
            )
        field = field_with_root(self._modulus, self._order)
        return Convolver(self._device, self._length, negacyclic=self._negacyclic, field=field)

    def _reduced(self, coefficients: Coefficients) -> Vector:
        if len(coefficients) != self._length:
            raise ValueError(
                f"the polynomials must have the same length, not {self._length:,} and {len(coefficients):,}"
            )
        return np.array([operator.index(value) % self._modulus for value in coefficients], np.uint64)

    def _places(self) -> NDArray[np.intp]:
        """Where the chip leaves each value of the natural order."""
        return np.asarray(self._convolver().places[bit_reversal(self._length.bit_length() - 1)])

    def _multiply_as_integers(self, a: Vector, b: Vector) -> list[int]:
        """Kronecker substitution, for a chip that has only the Solinas prime: x becomes a power of two."""
        n, q = self._length, self._modulus
        bits = (n * (q - 1) ** 2).bit_length()
        product = multiply(self._device, gmpy2.pack(a.tolist(), bits), gmpy2.pack(b.tolist(), bits))
        full = gmpy2.unpack(product, bits)
        full += [0] * (2 * n - len(full))
        sign = -1 if self._negacyclic else 1
        return [int((full[i] + sign * full[n + i]) % q) for i in range(n)]


def _as_list(vector: Vector) -> list[int]:
    return list(vector.tolist())


def _check_modulus(q: int, order: int) -> None:
    if q == P:
        return
    if q.bit_length() > MODULUS_BITS:
        fault = f"a modulus other than 2^64 - 2^32 + 1 has at most {MODULUS_BITS} bits, not {q.bit_length()}"
    elif q < 2 or not gmpy2.is_prime(q):
        fault = f"the modulus must be prime, and {q} is not"
    elif q % order != 1:
        fault = f"for a root of unity of order {order} the modulus must be 1 modulo {order}, and {q} is not"
    else:
        return
    raise ValueError(f"{fault}; {_similar_prime(q, order)} would work")


def _similar_prime(q: int, order: int) -> int:
    """One with a root of this order, and with as many bits as q, or as near to that as can be."""
    sizes = range(min(max(q.bit_length(), 2), MODULUS_BITS), MODULUS_BITS + 1)
    return next(prime for bits in sizes for prime in primes_of_size(bits, order // 2))
