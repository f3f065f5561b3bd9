"""Key switching: a polynomial's digits, times a key, divided by the special prime.

A *raised* polynomial is one before that division: modulo the key's primes, and too large by the special one.
Sums and plain products of raised polynomials share one division.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from megamul._ring.conversion import Lift
from megamul._ring.products import Summand, sums, unit
from megamul._ring.residues import Domain
from megamul._ring.rows import Polynomial, ResidueRow, total, trace_of

Key: TypeAlias = Sequence[Sequence[Polynomial]]
"""By digit and column. It may have more digits and primes than the polynomial that it switches."""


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

    def first(self, count: int) -> "Gadget":
        """For a polynomial that has only so many primes left. The same keys serve."""
        return Gadget(self.primes[:count], self.special_prime, self.digit_primes)


def lowered(
    gadget: Gadget,
    raised: Callable[[int], Iterable[tuple[int, ResidueRow]]],
    domain: Domain,
    plus: Sequence[Polynomial | None] = (),
) -> list[Polynomial]:
    """``plus[j]`` + round(raised_j / special prime). ``raised(prime)`` gives each j with its row.

    It may leave out a row that is zero modulo the special prime.
    """
    special, addends = gadget.special_prime, dict(enumerate(plus))
    lifts = {j: Lift.of({special: row}) for j, row in raised(special)} if special else {}
    results: dict[int, Polynomial] = {}
    for prime in gadget.primes:
        for j, row in raised(prime):
            rows = [lifts[j].quotient(row.to(domain)) if j in lifts else row.to(domain) / (special or 1)]
            if addend := addends.get(j):
                rows.append(addend[prime])
            results.setdefault(j, {})[prime] = total(rows).settle()
    return [results[j] for j in sorted(results)]


def switch_key(
    gadget: Gadget,
    c: Polynomial,
    key: Key,
    plus: Sequence[Polynomial | None] = (),
    domain: Domain = Domain.COEFFICIENTS,
    after_product: bool = False,
    spectra: Sequence[Polynomial] = (),
) -> list[Polynomial]:
    """For each column j, ``plus[j]`` + round(Σ digit_i(``c``)·key[i][j] / special prime).

    With ``after_product`` it takes polynomials as ``scaled_products`` leaves them, and a key with two units.
    ``spectra`` are added as ``plus`` is, but before the inverse transforms.
    """
    digits = Digits(gadget, c)
    restores = after_product and not trace_of(c).ring.negacyclic

    def raised(prime: int) -> Iterator[tuple[int, ResidueRow]]:
        terms, special = digits.terms(key, prime), gadget.special_prime or 1
        if restores and prime in c:  # the addends go through the same reduction, as one more digit each
            square = unit(c[prime], 2)
            terms[:0] = [Summand(j, each[prime], square, special) for j, each in enumerate(plus) if each]
        for j, row in sums(terms):
            yield j, row + spectra[j][prime] * special if spectra and prime in c else row

    return lowered(gadget, raised, domain, () if restores else plus)


def switch_keys(
    gadget: Gadget, c0: Polynomial, c1: Polynomial, keys: Sequence[Key]
) -> list[list[Polynomial]]:
    """(``c0``, 0) + ``c1`` switched, raised, for each key; and last (``c0``, ``c1``) itself, raised.

    They are spectra modulo x^n + 1, and share the transforms of the digits.
    """
    digits, special = Digits(gadget, c1), gadget.special_prime or 1
    results = [[Polynomial(), Polynomial()] for _ in range(len(keys) + 1)]
    for prime in gadget.key_primes:
        if prime in c0:
            for same, c in zip(results[-1], (c0, c1), strict=True):
                same[prime] = (c[prime].to(Domain.SPECTRUM) * special).settle()
        spectra = [row.to(Domain.SPECTRUM) for row in digits.modulo(prime)] if keys else []
        with trace_of(c0).columnwise():
            for key, result in zip(keys, results, strict=False):
                for j, row in enumerate((results[-1][0].get(prime), None)):
                    for digit, parts in zip(spectra, key, strict=False):
                        row = digit.times(parts[j][prime], plus=row)
                    assert row
                    result[j][prime] = row.settle()
    return results


class Digits:
    """A digit of several primes may be too high by a few times their product, which the factors cancel."""

    def __init__(self, gadget: Gadget, c: Polynomial) -> None:
        self._digits: list[Polynomial] = []
        for digit in gadget.digits:
            own = {prime: c[prime] for prime in gadget.primes[digit]}
            if len(own) > 1:
                lift = Lift.of(own, centred=False)
                with trace_of(c).columnwise():
                    own |= {p: lift.modulo(p).settle() for p in gadget.key_primes if p not in own}
            self._digits.append(own)

    def modulo(self, prime: int) -> list[ResidueRow]:
        return [digit.get(prime) or next(iter(digit.values())).modulo(prime) for digit in self._digits]

    def terms(self, key: Key, prime: int) -> list[Summand]:
        pairs = zip(self.modulo(prime), key, strict=False)
        return [Summand(j, digit, part[prime]) for digit, parts in pairs for j, part in enumerate(parts)]
