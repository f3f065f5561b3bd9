"""Key switching: a polynomial's digits, times a key, divided by the special prime."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from megamul._ring.conversion import convert, divide
from megamul._ring.ring import Digit, Ring, Term
from megamul_rtl.isa.layout import Words


@dataclass(frozen=True)
class Gadget:
    """A digit is the residue modulo ``digit_primes`` neighbouring primes. SEAL's are one prime each."""

    primes: tuple[int, ...]
    special_prime: int | None = None
    digit_primes: int = 1

    @property
    def key_primes(self) -> tuple[int, ...]:
        return (*self.primes, self.special_prime) if self.special_prime else self.primes

    @property
    def digits(self) -> list[slice]:
        starts = range(0, len(self.primes), self.digit_primes)
        return [slice(start, min(start + self.digit_primes, len(self.primes))) for start in starts]

    @property
    def switches(self) -> bool:
        """Whether it is of any use. A lone digit would be as large as the modulus, and its noise with it."""
        return bool(self.special_prime) or len(self.digits) > 1

    @property
    def factors(self) -> list[int]:
        """For each digit, the special prime modulo that digit's primes, and 0 modulo all others."""
        q = math.prod(self.primes)
        moduli = (math.prod(self.primes[digit]) for digit in self.digits)
        return [(self.special_prime or 1) * (q // each) * pow(q // each, -1, each) for each in moduli]


def drop_special_prime(
    ring: Ring, special: int, polynomials: Sequence[Words], plus: Sequence[Words | None]
) -> list[Words]:
    """``plus[i]`` + round(``polynomials[i]``/``special``), from the key's primes into the ring."""
    return [
        divide(ring.device, each[-1:], (special,), ring.primes, known=each[:-1], plus=addend)
        for each, addend in zip(polynomials, plus, strict=True)
    ]


class KeySwitch:
    """A ``key`` of shape (digits, columns, key primes, n), made ready for the ring's chip.

    With ``after_product`` it takes polynomials as ``scaled_product`` leaves them, and gives them their unit
    back as it goes.
    """

    def __init__(self, ring: Ring, gadget: Gadget, key: Words, *, after_product: bool = False) -> None:
        self._ring = ring
        self._gadget = gadget
        self._keyed = ring.over(gadget.key_primes)
        self._key = [[self._keyed.prepare(part, units=1 + after_product) for part in row] for row in key]
        self._restores = after_product and not ring.cyclotomic.negacyclic

    def apply(self, c: Words, plus: Sequence[Words | None] | None = None) -> list[Words]:
        """For each column j, ``plus[j]`` + round(Σ digit_i(``c``)·key[i, j] / special prime)."""
        ring, special = self._ring, self._gadget.special_prime
        addends = plus or [None] * len(self._key[0])
        digits = [self._digit(c, digit) for digit in self._gadget.digits]
        terms = [
            Term(column, digit, part)
            for digit, row in zip(digits, self._key, strict=True)
            for column, part in enumerate(row)
        ]
        if self._restores:  # the addends go through the same reduction, as one more digit each
            unit = self._keyed.unit(2)
            terms[:0] = [
                Term(j, self._raised(each), unit) for j, each in enumerate(addends) if each is not None
            ]
            addends = [None] * len(addends)
        if not special:
            return self._keyed.sums(terms, addends)
        return drop_special_prime(ring, special, self._keyed.sums(terms), addends)

    def _digit(self, c: Words, digit: slice) -> Words | Digit:
        """One of several primes may be too high by a few times their product, which the factors cancel."""
        primes = self._keyed.primes
        own, others = primes[digit], primes[: digit.start] + primes[digit.stop :]
        if len(own) == 1:
            return Digit(c[digit.start], own[0])
        rest = convert(self._ring.device, c[digit], own, others, centred=False) if others else c[:0]
        return np.concatenate([rest[: digit.start], c[digit], rest[digit.start :]])

    def _raised(self, a: Words) -> Words:
        """``a`` times the special prime, modulo the key's primes."""
        special = self._gadget.special_prime
        return np.concatenate([self._ring.combine(a, special), np.zeros_like(a[:1])]) if special else a
