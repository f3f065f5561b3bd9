"""Polynomials modulo p and x^n ± 1, for n = 2^k or 3·2^k.

One that is shorter than four lines runs as a polynomial in a power of x, whose spectrum repeats its own.
"""

import numpy as np

from megamul._driver.device import Device
from megamul._driver.lines.long import LongTransform, long_transform
from megamul._driver.lines.program import shapes_of
from megamul._driver.program import Vector
from megamul_rtl.isa.layout import Words


class LinePolynomials:
    def __init__(self, device: Device, length: int, *, negacyclic: bool) -> None:
        shortest = next(shape for shape in shapes_of(device.config) if shape.triple == (length % 3 == 0))
        self._device, self._length = device, length
        self._stride = max(1, shortest.length // length)
        self._transform: LongTransform = long_transform(device.config, length * self._stride, negacyclic)

    def values(self, coefficients: Vector) -> Words:
        """At the roots, in natural order."""
        return self._transform.spectrum(self._device, self._spread(coefficients))[: self._length]

    def coefficients(self, values: Words) -> Words:
        return self._transform.coefficients(self._device, np.tile(values, self._stride))[:: self._stride]

    def product(self, a: Vector, b: Vector) -> Words:
        operands = [self._spread(each) for each in ((a,) if b is a else (a, b))]
        return self._transform.convolve(self._device, operands)[:: self._stride]

    def _spread(self, coefficients: Vector) -> Words:
        count = len(coefficients) * self._stride
        words = np.zeros(count + -count % self._transform.granule, np.uint64)
        words[: count : self._stride] = coefficients
        return words
