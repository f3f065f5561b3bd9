"""Primes for number-theoretic transforms, of any form or lightweight."""

import heapq
from collections.abc import Iterable, Iterator
from itertools import count

import gmpy2

from megamul_rtl.arithmetic.signed_binary import MAX_WEIGHT, MIN_WEIGHT, highest_shift, is_lightweight

MAX_BITS = 62


def primes_of_size(bits: int, length: int, weight: int | None = None) -> Iterator[int]:
    """The primes of exactly ``bits`` bits that allow a negacyclic transform of ``length``, largest first.

    With a ``weight``, only the lightweight ones that have at most so many terms.
    """
    if not 2 <= bits <= MAX_BITS:
        raise ValueError(f"a prime must have from 2 to {MAX_BITS} bits, not {bits}")
    _check(length, weight)
    yield from _primes(_beside(bits, -1, length, weight))
    if weight is not None:
        yield from reversed(list(_primes(_beside(bits - 1, +1, length, weight))))


def primes_near(exponent: int, length: int, weight: int | None = None) -> Iterator[int]:
    """Likewise for the primes of ``exponent`` or ``exponent + 1`` bits, nearest to ``2^exponent`` first.

    The lightweight ones are those whose leading term is ``2^exponent``.
    """
    if not 2 <= exponent < MAX_BITS:
        raise ValueError(f"primes can be near 2^2 to 2^{MAX_BITS - 1}, not 2^{exponent}")
    _check(length, weight)
    sides = (_primes(_beside(exponent, side, length, weight)) for side in (-1, +1))
    yield from heapq.merge(*sides, key=lambda prime: abs(prime - 2**exponent))


def negacyclic_root(prime: int, length: int) -> int:
    """A root of unity of order ``2 * length``: the power of the least base that gives one."""
    order = 2 * length
    roots = (pow(base, (prime - 1) // order, prime) for base in count(2))
    factors = [factor for factor in (2, 3) if order % factor == 0]
    return next(root for root in roots if all(pow(root, order // f, prime) != 1 for f in factors))


def _check(length: int, weight: int | None) -> None:
    if length < 1 or length // (length & -length) not in (1, 3):
        raise ValueError(f"a transform's length must be 2^k or 3*2^k, and {length} is neither")
    if weight is not None and not MIN_WEIGHT <= weight <= MAX_WEIGHT:
        raise ValueError(f"the weight must be from {MIN_WEIGHT} to {MAX_WEIGHT}, not {weight}")


def _primes(candidates: Iterable[int]) -> Iterator[int]:
    # GMP's test starts with Baillie-PSW, which no composite below 2^64 passes.
    return filter(gmpy2.is_prime, candidates)


def _beside(exponent: int, side: int, length: int, weight: int | None) -> Iterable[int]:
    """The candidates above (+1) or below (-1) ``2^exponent``, going outwards as far as the next power."""
    centre, order = 1 << exponent, 2 * length
    if weight is None:
        above = centre + 1 + -centre % order
        return range(above, 2 * centre, order) if side > 0 else range(above - order, centre // 2, -order)
    lowest_shift = max(2, (order & -order).bit_length() - 1)
    distances = _sparse(lowest_shift, highest_shift(exponent), weight - 2, signed=False)
    candidates = (centre + 1 + side * distance for distance in distances if distance or side > 0)
    return (
        candidate for candidate in candidates if candidate % order == 1 and is_lightweight(candidate, weight)
    )


def _sparse(lowest: int, highest: int, terms: int, *, signed: bool) -> Iterator[int]:
    """In ascending order, the non-adjacent forms of at most ``terms`` terms with shifts in this range."""
    shifts = range(lowest, highest + 1) if terms else range(0)
    for shift in reversed(shifts) if signed else ():
        yield from (rest - (1 << shift) for rest in _sparse(lowest, shift - 2, terms - 1, signed=True))
    yield 0
    for shift in shifts:
        yield from (rest + (1 << shift) for rest in _sparse(lowest, shift - 2, terms - 1, signed=True))
