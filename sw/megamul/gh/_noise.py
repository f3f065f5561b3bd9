"""Bounds on a ciphertext's noise, which anyone can follow through a circuit without the secret key.

A ciphertext c is a(r) mod d for a small polynomial a, and adds and multiplies as a does. Decryption sees
[c·w] / d, which is one coefficient of a/v. A coefficient is at most the mean size of the polynomial at the
complex roots of x^n + 1, and there products are taken point by point.
"""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Noise:
    """``peak`` bounds |a| at every root. ``share`` bounds the mean of |a/v|, and hence |[c·w]| / d."""

    peak: float
    share: float

    def __add__(self, other: "Noise") -> "Noise":
        return Noise(self.peak + other.peak, self.share + other.share)

    def __mul__(self, other: "Noise") -> "Noise":
        return Noise(self.peak * other.peak, min(self.share * other.peak, other.share * self.peak))

    def times(self, factor: float) -> "Noise":
        return Noise(self.peak * factor, self.share * factor)

    @property
    def level(self) -> float:
        return math.log2(self.share)

    def sustains(self, limit: float) -> bool:
        """Whether the noisiest gate, a + b + a·b, on two bits with this noise stays below the limit."""
        return (self + self + self * self).share < limit
