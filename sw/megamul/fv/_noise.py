"""Predicts noise budgets, which anyone can follow through a circuit without the secret key.

t/q·(c0 + c1·s) is the message, a multiple of t, and the noise. The *budget* is how often the noise's largest
coefficient could double before it reaches 1/2. Sizes below are the root mean square of a polynomial at the
complex roots of Φ_m, where products are taken point by point. n random coefficients of size r give r·√n.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import flint
import numpy as np
from numpy.typing import NDArray

from megamul._numbers.randomness import Randomness
from megamul._ring.cyclotomic import Cyclotomic
from megamul._ring.sampling import gaussian
from megamul._ring.scaling import auxiliary_primes
from megamul._ring.switching import Gadget

_MARGIN_BITS = 2
"""For keys and messages that are worse than the mean."""


def together(*budgets: float) -> float:
    """The budget of a sum. Its terms may be the same noise, so sizes add and not their squares."""
    least = min(budgets)
    return least - math.log2(sum(2 ** (least - budget) for budget in budgets))


class NoiseModel:
    """``fresh`` is the budget of an encryption. ``plain`` and ``switch`` are those of a step's noise."""

    def __init__(self, ring: Cyclotomic, gadget: Gadget, t: int, deviation: float) -> None:
        n, q, special = ring.degree, math.prod(gadget.primes), gadget.special_prime
        self._ring = ring
        ceiling = math.log2(q) - math.log2(2 * t * _peak(ring)) - _MARGIN_BITS

        def budget(size: float, times: int = 1) -> float:
            return ceiling - math.log2(size) - math.log2(times)

        secret, error, rounding = math.sqrt(2 * n / 3), deviation * math.sqrt(n), math.sqrt(n / 12)
        # Every level multiplies by the same secret, so the noise gathers at the root where that is largest.
        worst_secret = secret * math.sqrt(math.log(n) + 2)
        self._growth = math.log2(t * rounding * (1 + worst_secret))
        division = rounding * (1 + secret) if special else 0

        self.plain = budget(rounding)
        powers = 1 + secret, 1 + secret + secret * worst_secret
        self._rounded = [budget(rounding * each) for each in powers]
        self.fresh = budget(error * math.hypot(1, secret, secret) / (special or 1) + division + rounding)

        # A digit of k primes lies in [0, k times their product).
        digits = [gadget.primes[digit] for digit in gadget.digits]
        largest = max(len(digit) * math.prod(digit) for digit in digits)
        self.switch = budget(math.sqrt(len(digits) * n / 3) * error / (special or 1), largest)
        if special:
            self.switch = together(self.switch, budget(division))

        # A product first rounds one factor to an auxiliary modulus, which may be as coarse as the noise of
        # its relinearisation will hide.
        rescaled = budget(len(gadget.primes) * math.sqrt(n / 3) * (1 + secret))
        self.slack_bits = max(0, math.floor(rescaled - self._growth - self.switch)) * gadget.switches
        auxiliary = auxiliary_primes(ring.length, gadget.primes, self.slack_bits)
        self._rescaled = rescaled + math.log2(math.prod(auxiliary)) - math.log2(q)
        # A square rounds by as much, or else by too little to show beside what its operand brings.
        own = [budget(max(len(auxiliary), len(gadget.primes)) * math.sqrt(n / 3) * powers[1])]
        own += [self.switch] * gadget.switches
        self._product = together(*own) - (not ring.negacyclic)  # the ring's unit is at most 2 in size

    def rounded(self, polynomials: int) -> float:
        """The noise of a switch to this modulus."""
        return self._rounded[polynomials - 2]

    def product(self, pairs: Sequence[tuple[float, float]]) -> float:
        """A sum of products, with relinearisation where the parameters have it."""
        factors = together(*(each for a, b in pairs for each in (a, b, self._rescaled)))
        return together(factors - self._growth, self._product)

    def gain_bits(self, coefficients: NDArray[np.int64]) -> float:
        """What a product with a plaintext of these centred coefficients takes from the budget."""
        index = self._ring.index
        if self._ring.negacyclic:  # half of the roots are the others' conjugates
            values = np.empty(index // 4, complex)
            values.real, values.imag = coefficients.reshape(2, -1)
            values *= _twist(index)
            np.fft.fft(values, out=values)
        else:
            values = np.fft.rfft(coefficients.astype(float), index)[_coprime(index)]
        return math.log2(max(1, float(np.abs(values).max())))


@lru_cache(maxsize=8)
def _twist(index: int) -> NDArray[np.complex128]:
    return np.asarray(np.exp(2j * np.pi / index * np.arange(index // 4)))


@lru_cache(maxsize=8)
def _coprime(index: int) -> NDArray[np.intp]:
    return np.flatnonzero(np.gcd(np.arange(index // 2 + 1), index) == 1)


@lru_cache(maxsize=16)
def _peak(ring: Cyclotomic) -> float:
    """The largest coefficient of a random polynomial of size 1.

    Reduction modulo a general Φ_m magnifies some roots far more than others, so there it is found by trial.
    """
    if ring.negacyclic:
        return math.sqrt(2 * math.log(2 * ring.degree) / ring.degree)
    randomness, deviation = Randomness(0, "fv noise"), 100
    trials = (flint.fmpz_poly(gaussian(randomness, ring.index, deviation).tolist()) for _ in range(4))
    largest = max(abs(int(each)) for trial in trials for each in (trial % ring.polynomial).coeffs())
    return largest / (deviation * math.sqrt(ring.index))
