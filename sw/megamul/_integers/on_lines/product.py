"""Each way to multiply. Between the chip's products the host only adds and shifts."""

from collections.abc import Sequence

import numpy as np
from gmpy2 import bit_mask, f_mod_2exp, mpz, xmpz

from megamul._driver.device import Device
from megamul._driver.lines import products
from megamul._driver.lines.long import long_transform
from megamul._driver.lines.program import LineShape
from megamul._integers import limbs
from megamul._integers.digits import digit_count
from megamul._integers.on_lines.plans import LONG_DIGIT_BITS, Way, choose, low_bits, wrappings
from megamul_rtl.isa.lines.commands import RAISE_BITS


def multiply(device: Device, a: mpz, b: mpz) -> mpz:
    if not a or not b:
        return mpz(0)
    if a.bit_length() < b.bit_length():
        a, b = b, a
    _, way, size = choose(device.config, a.bit_length(), b.bit_length(), a == b)
    match way:
        case Way.CYCLIC:
            return wrapped(device, a, b, size)
        case Way.HALVES:
            product = wrapped(device, a, b, size)
            return product if a.bit_length() <= size // 2 else product % bit_mask(size)
        case Way.WRAPPED:
            return _wrapped_and_low(device, a, b, size)
        case Way.PIECES:
            return _in_pieces(device, a, b, size)
        case Way.KARATSUBA:
            return _karatsuba(device, a, b, size)
    return _through_host_memory(device, a, b, size)


def wrapping_bits(device: Device, least: int) -> int:
    """The least K >= ``least`` for which ``wrapped`` is quicker than the whole product, or else ``least``."""
    return next((bits for bits in wrappings(device.config) if bits >= least), least)


def wrapped(device: Device, a: mpz, b: mpz, bits: int) -> mpz:
    """A number, of either sign, that is a·b modulo 2^``bits`` − 1, for a and b of at most so many bits."""
    if not (wrapping := wrappings(device.config).get(bits)):
        return multiply(device, a, b)
    numbers = [a] if a == b else [a, b] if a < b else [b, a]
    if not wrapping.halves:
        return limbs.number_of(products.cyclic(device, wrapping.shape, list(map(limbs.view_of, numbers))))
    if numbers[-1].bit_length() > bits // 2:
        return _folded_halves(device, wrapping.shape, numbers, bits // 2)
    operands = list(map(limbs.view_of, numbers))
    return limbs.number_of(products.by_halves(device, wrapping.shape, operands, operands)[1:])


def _folded_halves(device: Device, shape: LineShape, numbers: Sequence[mpz], half: int) -> mpz:
    """An operand longer than a region goes in as its residues modulo 2^``half`` − 1 and 2^``half`` + 1.

    The second may be negative. 2^``half`` is 1 modulo the one and −1 modulo the other, so it restores the
    sign.
    """
    plus, minus = [], []
    for number in numbers:
        low, high = f_mod_2exp(number, half), number >> half
        total = low + high
        plus.append(total - bit_mask(half) if total.bit_length() > half else total)
        minus.append(low - high)
    joined = products.by_halves(device, shape, *([limbs.view_of(x) for x in each] for each in (plus, minus)))
    if (minus[0] < 0) == (minus[-1] < 0) and not joined[0] and joined[-1] < 0x80:
        return limbs.number_of(joined[1:])
    twice = (limbs.number_of(joined) - (mpz(int(joined[-1]) >> 7) << 8 * len(joined))) >> RAISE_BITS
    if (minus[0] < 0) != (minus[-1] < 0):
        twice = (twice >> half) + (f_mod_2exp(twice, half) << half)
    return (twice + bit_mask(2 * half) if twice.is_odd() else twice) >> 1


def _wrapped_and_low(device: Device, a: mpz, b: mpz, bits: int) -> mpz:
    """a·b is the wrapped product plus q·(2^``bits`` − 1). q is short, and the low bits of a·b tell it."""
    known = low_bits(a.bit_length() + b.bit_length() - bits)
    congruent = wrapped(device, a, b, bits)
    low = multiply(device, f_mod_2exp(a, known), f_mod_2exp(b, known))
    quotient = f_mod_2exp(f_mod_2exp(congruent, known) - low, known)
    if quotient.bit_length() == known:
        quotient -= mpz(1) << known
    product = xmpz(quotient)
    product <<= bits
    product += congruent
    product -= quotient
    return product.make_mpz()


def _in_pieces(device: Device, long: mpz, short: mpz, piece: int) -> mpz:
    """By halves of the count of pieces, so that no addition is longer than it must be."""
    if long.bit_length() <= piece:
        return multiply(device, long, short)
    cut = digit_count(long.bit_length(), piece) // 2 * piece
    low, high = (_in_pieces(device, part, short, piece) for part in (f_mod_2exp(long, cut), long >> cut))
    return low + (high << cut)


def _karatsuba(device: Device, a: mpz, b: mpz, cut: int) -> mpz:
    """With differences, which unlike sums have no bit more than the halves."""
    a_low, a_high, b_low, b_high = f_mod_2exp(a, cut), a >> cut, f_mod_2exp(b, cut), b >> cut
    low, high = multiply(device, a_low, b_low), multiply(device, a_high, b_high)
    cross = multiply(device, abs(a_low - a_high), abs(b_low - b_high))
    middle = low + high + cross if (a_low < a_high) != (b_low < b_high) else low + high - cross
    return low + ((middle + (high << cut)) << cut)


def _through_host_memory(device: Device, a: mpz, b: mpz, length: int) -> mpz:
    """The chip carries within each line. What lines carry out is one sparse number, which the host adds."""
    transform = long_transform(device.config, length, False)
    granule_bits = LONG_DIGIT_BITS * transform.granule
    operands = [
        limbs.bytes_of(number, digit_count(number.bit_length(), granule_bits) * granule_bits // 8).view(
            np.uint16
        )
        for number in ([a] if a == b else [a, b])
    ]
    lines = transform.carried_lines(device, operands)
    parts, strips, _ = lines.shape
    digits = transform.granule // strips
    body, tails, size = xmpz(), xmpz(), 2 * parts * transform.granule
    limbs.blank(body, size).view(np.uint16).reshape(parts, strips, digits)[...] = lines[..., :digits]
    later = limbs.blank(tails, size + 2 * digits).view(np.uint16)[digits:].reshape(parts, strips, digits)
    later[..., : lines.shape[2] - digits] = lines[..., digits:]
    limbs.finish(body, size)
    limbs.finish(tails, size + 2 * digits)
    body += tails
    return body.make_mpz()
