"""Scaling with rounding between the ring's modulus q and a plain modulus t, which is coprime to it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from megamul._numbers.primes import MAX_BITS, primes_of_size
from megamul._ring.conversion import Lift
from megamul._ring.products import Summand, sums
from megamul._ring.residues import Domain, Residues
from megamul._ring.rows import Passage, Polynomial, ResidueRow, trace_of

_SPARE_BITS = 8
"""By so much the auxiliary modulus exceeds q, which keeps its rounding below any ciphertext's noise."""

_NARROWEST_STRIP = 128
"""Pairs. On narrower strips, two conversions lose more to latency than to a trip through the host."""


def scale_up(message: Polynomial, primes: Iterable[int]) -> Polynomial:
    """round(q·``message``/t), not yet settled."""
    (t,), primes = message, tuple(primes)
    lift = Lift.of(message, math.prod(primes))
    return {prime: lift.modulo(prime) / -t for prime in primes}


def scale_down(phase: Iterable[ResidueRow], primes: Sequence[int], t: int) -> tuple[ResidueRow, ResidueRow]:
    """round(t·``phase``/q) modulo t, and the ``Lift.fraction`` that the rounding took away."""
    lift = Lift(primes)
    for row in phase:
        lift.take(row * t)
    with row.trace.columnwise():
        return (lift.modulo(t) / -math.prod(primes)).settle(), lift.fraction


def budget_of(fraction: Residues) -> float:
    """How often what ``scale_down`` rounded away could double before it reaches 1/2. It reads up to 50."""
    (modulus,), (words,) = fraction.primes, fraction.coefficients
    largest = max(int(np.max(words)) - (modulus - 1) // 2, (modulus - 1) // 2 - int(np.min(words)), 1)
    return min(50, math.log2(modulus / (2 * largest)))


def drop_primes(polynomials: Sequence[Polynomial], kept: int) -> list[Polynomial]:
    """Each divided by all but its first primes, and rounded."""
    results = []
    for polynomial in polynomials:
        primes = list(polynomial)
        lift = Lift.of({prime: polynomial[prime] for prime in primes[kept:]})
        results.append(
            {p: lift.quotient(polynomial[p].to(Domain.COEFFICIENTS)).settle() for p in primes[:kept]}
        )
    return results


def scaled_products(
    pairs: Sequence[Sequence[Sequence[Polynomial]]], t: int, slack_bits: int = 0, unfinished: int = 0
) -> tuple[list[Polynomial], list[Polynomial]]:
    """t/q times a sum of products a·b of polynomials in a second variable, rounded, over the ring's unit.

    As in OpenFHE's HPSPOVERQ, first scale b from q to an auxiliary modulus P. The product is then needed only
    modulo q·P, however large it grows, and dividing by P leaves it modulo q at once.

    The result is that for a b whose coefficients, taken from (−q/2, q/2], are each lowered by less than
    k·q/P for k primes in q; and it is rounded down by less than the number of primes in P. A caller
    that adds far more noise than that anyway can give P ``slack_bits`` fewer bits, and save cycles.

    Modulo x^n + 1, the first ``unfinished`` polynomials each lack a term, which comes as a spectrum in the
    second list. A key switch can add it to its own sums, and so spare its inverse transform.
    """
    first = pairs[0][0][0]
    q, trace = tuple(first), trace_of(first)
    p = auxiliary_primes(trace.ring.length, q, slack_bits)
    left = {id(x): x for a, _ in pairs for x in a}
    right = {id(y): y for _, b in pairs for y in b}
    left = {name: _extended(x, p) for name, x in left.items()}
    right = {name: _rescaled(y, p) for name, y in right.items()}

    def product_modulo(prime: int) -> Iterator[tuple[int, ResidueRow]]:
        # In this order, two polynomials by two never have more than four spectra in the cache.
        parts = ((i + j, x, y) for a, b in pairs for i, x in enumerate(a) for j, y in enumerate(b))
        return sums([Summand(n, left[id(x)][prime], right[id(y)][prime]) for n, x, y in parts])

    count = sum(map(len, pairs[0])) - 1
    lifts, known = [Lift(p, centred=False) for _ in range(count)], [Polynomial() for _ in range(count)]
    for prime in p + q:
        for number, row in product_modulo(prime):
            if prime in p:
                lifts[number].take(row * t)
            else:
                known[number][prime] = (row if number < unfinished else row.to(Domain.COEFFICIENTS)) * t
    results, divisor = [], math.prod(p)
    for number, (lift, rows) in enumerate(zip(lifts, known, strict=True)):
        with trace.columnwise():
            if number < unfinished:
                results.append({prime: (lift.modulo(prime) / -divisor).settle() for prime in q})
            else:
                results.append({prime: lift.quotient(row).settle() for prime, row in rows.items()})
    return results, [{prime: row / divisor for prime, row in rows.items()} for rows in known[:unfinished]]


def scaled_square(a: Sequence[Polynomial], t: int) -> list[Polynomial]:
    """t/q times the square of a polynomial in a second variable, modulo x^n + 1.

    The square is exact modulo q·P, so each polynomial is extended and transformed only once. Dividing by q
    leaves it modulo P. It is rounded down by less than k, or k·t if ``_square_primes`` leaves t for last.
    """
    q, trace = tuple(a[0]), trace_of(a[0])
    p, t_last = _square_primes(trace.ring.length, q, t)
    before, after = (1, t) if t_last else (t, 1)
    extended, count = [_extended(x, p) for x in a], 2 * len(a) - 1
    lifts, known = [Lift(q, centred=False) for _ in range(count)], [Polynomial() for _ in range(count)]
    for prime in q + p:
        rows = [x[prime] for x in extended]
        parts = ((i, j) for j in range(len(a)) for i in range(j + 1))
        for number, row in sums([Summand(i + j, rows[i], rows[j], 1 + (i < j)) for i, j in parts]):
            if prime in q:
                lifts[number].take(row * before)
            else:
                known[number][prime] = row.to(Domain.COEFFICIENTS) * before
    results = []
    for lift, residues in zip(lifts, known, strict=True):
        with trace.columnwise():
            back = Lift(p)
            for row in residues.values():
                back.take(lift.quotient(row))
            results.append({prime: (back.modulo(prime) * after).settle() for prime in q})
    return results


@lru_cache(maxsize=128)
def auxiliary_primes(length: int, primes: tuple[int, ...], slack_bits: int) -> tuple[int, ...]:
    return _primes_above(length, primes, math.prod(primes) << _SPARE_BITS >> slack_bits)


@lru_cache(maxsize=128)
def _square_primes(degree: int, primes: tuple[int, ...], t: int) -> tuple[tuple[int, ...], bool]:
    """P for a square, and whether t multiplies only the rounded quotient, which may spare P a prime.

    A coefficient of the square is a sum of n terms, each at most q²/2. A ciphertext's are as good as random,
    so by Hoeffding's inequality it exceeds 6·√n·q² with a probability below 2^−100.
    """
    bound = math.prod(primes) * math.ceil(12 * math.sqrt(degree))
    small, large = (_primes_above(degree, primes, bound * factor) for factor in (1, t))
    hidden = 48 * len(primes) ** 2 <= degree  # by the noise that any product has
    return (small, True) if hidden and len(small) < len(large) else (large, False)


def _primes_above(length: int, taken: tuple[int, ...], bound: int) -> tuple[int, ...]:
    fresh = (prime for prime in primes_of_size(MAX_BITS, length) if prime not in taken)
    chosen = [next(fresh)]
    while math.prod(chosen) < bound:
        chosen.append(next(fresh))
    return tuple(chosen)


def _extended(a: Polynomial, p: Sequence[int]) -> Polynomial:
    """The same centred coefficients modulo q·P."""
    lift = Lift.of(a)
    with trace_of(a).columnwise():
        return a | {prime: lift.modulo(prime).settle() for prime in p}


def _rescaled(b: Polynomial, p: Sequence[int]) -> Polynomial:
    """P/q·b, rounded down and centred, modulo q·P."""
    lift, back = Lift.of(b, math.prod(p), centred=False), Lift(p)
    with (trace := trace_of(b)).columnwise():
        scaled = {prime: back.take(lift.modulo(prime) / -math.prod(b)) for prime in p}
        if (len(b) + len(p)) * _NARROWEST_STRIP * trace.config.pair_words > trace.config.cache_words:
            trace.passages.append(Passage(columnwise=True))
        return scaled | {prime: back.modulo(prime).settle() for prime in b}
