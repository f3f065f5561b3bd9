"""Lightweight moduli, as plain numbers.

A modulus q = 2^k + d is lightweight if d is 1 give or take a few powers of two, and d^2 < q. Then 2^k - d is
2^2k / q rounded down, so both multiplying and dividing by q take only a few shifts.
"""

from typing import NamedTuple

MIN_WEIGHT, MAX_WEIGHT = 3, 7
"""The range of terms that a lightweight multiplier can be built for."""


class Term(NamedTuple):
    """``sign * 2^shift``."""

    sign: int
    shift: int


def signed_terms(number: int) -> list[Term]:
    """The non-adjacent form of a positive number, highest term first. No signed form has fewer terms."""
    terms = []
    while number:
        shift = (number & -number).bit_length() - 1
        sign = 2 - (number >> shift) % 4
        terms.append(Term(sign, shift))
        number -= sign << shift
    return terms[::-1]


def highest_shift(exponent: int) -> int:
    """No higher term can follow ``2^exponent`` in a lightweight modulus."""
    return min((exponent + 1) // 2, exponent - 2)


def is_lightweight(modulus: int, weight: int) -> bool:
    """Whether a modulus is lightweight with at most ``weight`` terms, its 2^k and its 1 among them."""
    if modulus < 5 or modulus % 4 != 1:
        return False
    terms = signed_terms(modulus)
    return len(terms) <= weight and (modulus - 2 ** terms[0].shift) ** 2 < modulus


def formula(number: int) -> str:
    """Such as ``2^61 - 2^26 + 1``."""
    terms = (
        f"{'+' if sign > 0 else '-'} {f'2^{shift}' if shift else 1}" for sign, shift in signed_terms(number)
    )
    return " ".join(terms).removeprefix("+ ")
