"""From one set of primes to another, coefficient by coefficient."""

import math
from collections.abc import Iterable
from functools import cached_property

from megamul._ring.residues import Domain
from megamul._ring.rows import Polynomial, ResidueRow, total

_GUARD = 2**61 - 1
"""The modulus in which a lift finds its excess. It is a prime that no transform can use."""


class Lift:
    """The whole numbers [x] that have given residues x modulo k ``moduli``, whose product is S.

    [x] lies in (−S/2, S/2], but for k > 1 one within k·S/2^61 above −S/2 may come out S too high. Unless
    ``centred``, which takes about 2/k more cycles, it lies anywhere in [0, k·S).

    The sum of y_i·S/q_i, where y_i = x·(S/q_i)^−1 mod q_i, is x and up to k − 1 times S. To shed these, take
    that sum z for G·x instead, where G is the guard. With r = −z/S mod G, centred, (z + r·S)/G is whole,
    congruent to x, and at most S/2 + k·S/G in size.
    """

    def __init__(self, moduli: Iterable[int], *, centred: bool = True) -> None:
        self._moduli = tuple(moduli)
        self._whole = math.prod(self._moduli)
        self._centred = centred
        self._guard = _GUARD if centred and len(self._moduli) > 1 else 1
        # The chip's words are never negative. So one of them, r or the only y_i, is kept too high by this.
        self._bias = ((self._whole if self._guard == 1 else _GUARD) - 1) // 2 * centred
        self._shares: Polynomial = {}

    @classmethod
    def of(cls, polynomial: Polynomial, times: int = 1, *, centred: bool = True) -> "Lift":
        lift = cls(polynomial, centred=centred)
        for row in polynomial.values():
            lift.take(row.to(Domain.COEFFICIENTS) * times)
        return lift

    def take(self, residue: ResidueRow) -> ResidueRow:
        """Give it one of the residues. Returns the same, in terms of its share y_i."""
        share = residue.to(Domain.COEFFICIENTS) * self._guard / (self._whole // residue.modulus)
        share = self._shares[residue.modulus] = share + self._bias if self._is_biased_share else share
        if self._is_biased_share:
            share.settle()
            return residue
        if not all(value.given for value in share.terms):  # while it is still in the cache
            share.settle()
        return share * (self._whole // residue.modulus) / self._guard

    def modulo(self, modulus: int) -> ResidueRow:
        """[x] under any modulus."""
        terms = [self._shares[q].settle().modulo(modulus) * (self._whole // q) for q in self._moduli]
        if self._guard == 1:
            return total(terms) - self._bias
        return (total(terms) + (self.fraction.modulo(modulus) - self._bias) * self._whole) / _GUARD

    def quotient(self, x: ResidueRow) -> ResidueRow:
        """(x − [x])/S, for x under a further modulus. That is x/S rounded, or unless centred up to k less."""
        remainder = self.modulo(x.modulus).to(x.domain)
        return (remainder - x) / -self._whole  # x last, so that it streams in while the result goes out

    @cached_property
    def fraction(self) -> ResidueRow:
        """Of a centred lift: 1/2 + [x]/S, in units of one over this row's modulus."""
        if self._is_biased_share:
            return self._shares[self._whole]
        excess = total(self._shares[q].modulo(_GUARD) / -q for q in self._moduli)
        return (excess + self._bias).settle()

    @property
    def _is_biased_share(self) -> bool:
        return self._centred and self._guard == 1
