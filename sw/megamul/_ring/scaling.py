"""Scaling with rounding between the ring's modulus q and a plain modulus t, which is coprime to it."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from megamul._numbers.primes import MAX_BITS, primes_of_size
from megamul._ring.conversion import convert, divide
from megamul._ring.ring import Ring, Term
from megamul_rtl.isa.layout import Words

_SPARE_BITS = 8
"""By so much the auxiliary modulus exceeds q, which keeps its rounding below any ciphertext's noise."""


def lift(ring: Ring, message: Words, t: int) -> Words:
    """The polynomial with these coefficients modulo t, taken from (−t/2, t/2]."""
    return convert(ring.device, message[None], (t,), ring.primes)


def scale_up(ring: Ring, message: Words, t: int, plus: Words | None = None) -> Words:
    """``plus`` + round(q·``message``/t)."""
    return divide(ring.device, message[None], (t,), ring.primes, numerator=ring.modulus, plus=plus)


def scale_down(ring: Ring, a: Words, t: int) -> Words:
    """The coefficients of round(t·``a``/q) modulo t."""
    return divide(ring.device, a, ring.primes, (t,), numerator=t).ravel()


def noise_budget(ring: Ring, a: Words, t: int) -> float:
    """How often the distance of t·``a``/q from whole numbers could double before it reaches 1/2."""
    largest = int(max(map(abs, ring.integers(ring.combine(a, t)))))
    return math.log2(ring.modulus) - math.log2(2 * max(largest, 1))


def scaled_product(
    ring: Ring, a: Sequence[Words], b: Sequence[Words], t: int, *, slack_bits: int = 0
) -> list[Words]:
    """t/q times the product of two polynomials in a second variable, rounded, and divided by the ring's unit.

    As in OpenFHE's HPSPOVERQ, first scale ``b`` from q to an auxiliary modulus P. The product is then
    needed only modulo q·P, however large it grows, and dividing by P leaves it modulo q at once.

    The result is that for a ``b`` whose coefficients, taken from (−q/2, q/2], are each lowered by less than
    k·q/P for k primes in q; and it is rounded down by less than the number of primes in P. A caller
    that adds far more noise than that anyway can give P ``slack_bits`` fewer bits, and save cycles.
    """
    device, q = ring.device, ring.primes
    p = auxiliary_primes(ring.cyclotomic.length, q, slack_bits)
    # Side by side, the polynomials share each conversion's commands.
    a_q = np.hstack(a)
    b_p = divide(device, np.hstack(b), q, p, numerator=math.prod(p), centred=False)
    left = np.hsplit(np.concatenate([a_q, convert(device, a_q, q, p)]), len(a))
    right = np.hsplit(np.concatenate([convert(device, b_p, p, q), b_p]), len(b))
    # In this order, two polynomials by two never have more than four spectra in the cache.
    terms = [Term(i + j, x, y) for i, x in enumerate(left) for j, y in enumerate(right)]
    product_q, product_p = np.split(np.hstack(ring.over(q + p).sums(terms)), [len(q)])
    scaled = divide(device, product_p, p, q, numerator=t, centred=False, known=product_q)
    return np.hsplit(scaled, len(a) + len(b) - 1)


@lru_cache(maxsize=32)
def auxiliary_primes(length: int, primes: tuple[int, ...], slack_bits: int) -> tuple[int, ...]:
    fresh = (prime for prime in primes_of_size(MAX_BITS, length) if prime not in primes)
    chosen = [next(fresh)]
    while math.prod(chosen) << slack_bits < math.prod(primes) << _SPARE_BITS:
        chosen.append(next(fresh))
    return tuple(chosen)
