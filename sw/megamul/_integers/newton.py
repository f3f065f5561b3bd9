"""Quotients and square roots by Newton's method, with every product on the chip.

Each step doubles the precision, and cuts its operands to the bits that matter. The host adds and shifts, and
starts the iteration with ``SHORT_BITS`` bits.
"""

import gmpy2
from gmpy2 import mpz

from megamul._driver.device import Device
from megamul._integers import product
from megamul._integers.shape import SHORT_BITS

_GUARD_BITS = 8
"""Far more than the few units by which any truncated product is off."""
_ROOT_PLACES = 32
"""A root is computed to so many places, so that it seldom needs squaring to round it."""


def divide(device: Device, a: mpz, b: mpz) -> tuple[mpz, mpz]:
    """``divmod(a, b)``, for b other than 0. Half a reciprocal gives the quotient in two halves."""
    divisor, bits = abs(b), b.bit_length()
    quotient, remainder = mpz(0), a if b > 0 else -a
    quotient_bits = a.bit_length() - bits + 1
    if min(bits, quotient_bits) > SHORT_BITS:
        half = quotient_bits // 2
        places = quotient_bits - half + _GUARD_BITS
        inverse = reciprocal(device, divisor, places)
        for shift in (half, 0):
            top = remainder >> bits + shift - _GUARD_BITS
            part = _times(device, top, inverse) >> places + _GUARD_BITS
            remainder -= _times(device, part, divisor) << shift
            quotient += part << shift
    last, remainder = divmod(remainder, divisor)  # a short quotient, or a short divisor
    return quotient + last, remainder if b > 0 else -remainder


def reciprocal(device: Device, b: mpz, places: int) -> mpz:
    """2^(n + ``places``) / b, for b > 0 of n bits, to within 2."""
    kept = min(b.bit_length(), places + _GUARD_BITS)
    top = b >> b.bit_length() - kept
    if places <= SHORT_BITS:
        return (mpz(1) << kept + places) // top
    known = places // 2 + _GUARD_BITS
    y = reciprocal(device, top, known)
    error = (mpz(1) << kept + known) - _times(device, top, y)
    return (y << places - known) + _scaled(device, error, y, kept + 2 * known - places)


def square_root(device: Device, a: mpz) -> mpz:
    """``math.isqrt(a)``, for a >= 0. The last step works on the root itself, as Karp and Markstein do."""
    if a.bit_length() <= SHORT_BITS:
        return gmpy2.isqrt(a)
    scaled = a << 2 * _ROOT_PLACES
    bits = (scaled.bit_length() + 1) // 2
    known = bits // 2 + _GUARD_BITS
    y = _inverse_root(device, scaled, known)
    upper = _scaled(device, scaled, y, 2 * bits)
    error = scaled - (_times(device, upper, upper) << 2 * (bits - known))
    estimate = (upper << bits - known) + _scaled(device, error, y, bits + known + 1)

    least, most = ((estimate + (sign << _GUARD_BITS)) >> _ROOT_PLACES for sign in (-1, 1))
    return most if least == most or _times(device, most, most) <= a else least


def _inverse_root(device: Device, a: mpz, places: int) -> mpz:
    """2^(n + ``places``) / √a, for a of 2n or 2n − 1 bits, to within 2."""
    half = (a.bit_length() + 1) // 2
    kept = min(half, places // 2 + _GUARD_BITS)
    top = a >> 2 * (half - kept)
    if places <= SHORT_BITS:
        return gmpy2.isqrt((mpz(1) << 2 * (kept + places)) // top)
    known = places // 2 + _GUARD_BITS
    y = _inverse_root(device, top, known)
    error = (mpz(1) << 2 * (kept + known)) - _times(device, top, _times(device, y, y))
    return (y << places - known) + _scaled(device, error, y, 2 * kept + 3 * known - places + 1)


def _scaled(device: Device, x: mpz, y: mpz, shift: int) -> mpz:
    """x·y / 2^``shift``, to within 1.1. The low bits of x cannot reach it."""
    dropped = max(0, shift - y.bit_length() - _GUARD_BITS)
    return _times(device, x >> dropped, y) >> shift - dropped


def _times(device: Device, x: mpz, y: mpz) -> mpz:
    """For x of either sign."""
    magnitude = product.multiply(device, abs(x), y)
    return -magnitude if x < 0 else magnitude
