"""The keys of the scheme before bootstrapping: a principal ideal (v) of Z[x]/(x^n + 1).

The ring modulo v is the integers modulo d, the resultant of v and x^n + 1, with x becoming r. The secret is
one odd coefficient w of the polynomial d/v.
"""

from dataclasses import dataclass

import gmpy2
from flint import fmpz_poly
from gmpy2 import mpz

from megamul._numbers.randomness import Randomness
from megamul.gh._parameters import Parameters


@dataclass(frozen=True, repr=False)
class Lattice:
    generator: list[int]
    """The coefficients of v."""
    modulus: mpz
    root: mpz
    secret: mpz
    """w, in (−d/2, d/2)."""


def draw_lattice(parameters: Parameters, randomness: Randomness) -> Lattice:
    n, t = parameters.dimension, parameters.coefficient_bits
    while True:
        v = [int(randomness.bits(t)) - (1 << t - 1) for _ in range(n)]
        v[0] ^= 1 - sum(v) % 2  # an odd sum makes d odd
        d, w0, w1 = _invert(v)
        if gmpy2.gcd(w1, d) == 1:
            break
    root = w0 * gmpy2.invert(w1, d) % d
    w = w0
    while w % 2 == 0:  # each step gives another coefficient, up to its sign
        w = (w * root + d // 2) % d - d // 2
    return Lattice(v, d, root, w)


def _invert(v: list[int]) -> tuple[mpz, mpz, mpz]:
    """d and the two lowest coefficients of d/v, which are the constant terms of d/v and d/(x·v).

    Multiplying a fraction above and below by v(−x) leaves a denominator in x². The numerator's odd half then
    has no part in the constant term, so each round halves the dimension.
    """
    size = len(v)
    polynomials = [fmpz_poly(v), fmpz_poly([1]), fmpz_poly([0] * (size - 1) + [-1])]
    while size > 1:
        size //= 2
        halves = [(fmpz_poly(p.coeffs()[::2]), fmpz_poly(p.coeffs()[1::2])) for p in polynomials]
        v_even, v_odd = halves[0]
        products = (even * v_even - (odd * v_odd).left_shift(1) for even, odd in halves)
        polynomials = [p.truncate(size) - p.right_shift(size) for p in products]
    d, w0, w1 = (mpz(int(p[0])) for p in polynomials)
    return d, w0, w1
