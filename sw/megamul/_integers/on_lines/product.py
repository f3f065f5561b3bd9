"""Each way to multiply. Between the chip's products the host only adds and shifts."""

from collections.abc import Sequence

import numpy as np
from gmpy2 import bit_mask, f_mod_2exp, mpz, xmpz

from megamul._driver.device import Device
from megamul._driver.lines import products
from megamul._driver.lines.long import long_transform
from megamul._integers import limbs
from megamul._integers.digits import digit_count
from megamul._integers.limbs import Bytes
from megamul._integers.on_lines.plans import LONG_DIGIT_BITS, Way, Wrapping, choose, low_bits, wrappings

_NOTHING = np.empty(0, np.uint8)


def multiply(device: Device, a: mpz, b: mpz) -> mpz:
    if not a or not b:
        return mpz(0)
    if a.bit_length() < b.bit_length():
        a, b = b, a
    _, way, size = choose(device.config, a.bit_length(), b.bit_length(), _same(a, b))
    match way:
        case Way.WHOLE:
            return _whole(device, a, b, size)
        case Way.WRAPPED:
            return _wrapped_and_low(device, a, b, size)
        case Way.PIECES:
            return _in_pieces(device, a, b, size)
    return _karatsuba(device, a, b, size)


def wrapping_bits(device: Device, least: int) -> int:
    """The least K >= ``least`` for which ``wrapped`` is quicker than the whole product, or else ``least``."""
    return next((bits for bits in wrappings(device.config) if bits >= least), least)


def wrapped(device: Device, a: mpz, b: mpz, bits: int) -> mpz:
    """A number, of either sign, that is a·b modulo 2^``bits`` − 1, for a and b of at most so many bits."""
    if not (wrapping := wrappings(device.config).get(bits)):
        return multiply(device, a, b)
    if not (raw := _raw(device, wrapping, a, b)).size:
        return _around_minus_one(device, a, b, bits // 2)
    if not wrapping.halves:
        return limbs.number_of(raw).make_mpz()
    # The lowest byte stands for a fraction, and 2^bits is 1.
    return limbs.number_of(raw[1 : bits // 8], raw[:1]).make_mpz() + (_signed(raw[bits // 8 :]) << bits - 8)


def _same(a: mpz, b: mpz) -> bool:
    """GMP would read a number to its end to find it equal to itself."""
    return a is b or a == b


def _whole(device: Device, a: mpz, b: mpz, bits: int) -> mpz:
    """For a product of at most so many bits."""
    wrapping = wrappings(device.config)[bits]
    if a.bit_length() > bits >> wrapping.halves:
        return wrapped(device, a, b, bits) % bit_mask(bits)
    return limbs.number_of(_raw(device, wrapping, a, b)[wrapping.halves :]).make_mpz()


def _raw(device: Device, wrapping: Wrapping, a: mpz, b: mpz) -> Bytes:
    """What the chip sends: in two's complement, a number that is a·b modulo 2^K − 1, or by halves 256·a·b.

    It is empty if an operand has no residue that fits a region.
    """
    numbers, half = [a] if _same(a, b) else [a, b] if a < b else [b, a], wrapping.bits // 2
    if not wrapping.shape:
        return _through_host_memory(device, numbers, wrapping.bits // LONG_DIGIT_BITS)
    if wrapping.halves and numbers[-1].bit_length() > half:
        plus, minus = ([_folded(number, half, sign) for number in numbers] for sign in (1, -1))
        return products.by_halves(device, wrapping.shape, plus, minus) if all(minus) else _NOTHING
    operands = [[limbs.view_of(number)] for number in numbers]
    if wrapping.halves:
        return products.by_halves(device, wrapping.shape, operands, operands)
    return products.cyclic(device, wrapping.shape, operands)


def _folded(number: mpz, bits: int, sign: int) -> list[Bytes]:
    """The residue modulo 2^``bits`` − ``sign``, or nothing if that is 2^``bits``.

    The upper part is often short. Adding it then changes only the lowest bytes, and the rest stay a view.
    """
    high = number >> bits
    head = min(bits, high.bit_length() // 8 * 8 + 64)
    changed = f_mod_2exp(number, head) + sign * high
    if changed < 0 or changed.bit_length() > head:
        head, changed = bits, (f_mod_2exp(number, bits) + sign * high) % ((mpz(1) << bits) - sign)
    if changed.bit_length() > head:
        return []
    return [limbs.bytes_of(changed, head // 8), limbs.view_of(number)[head // 8 : bits // 8]]


def _around_minus_one(device: Device, a: mpz, b: mpz, half: int) -> mpz:
    """An operand is −1 modulo 2^``half`` + 1, which has a bit too many. Its two parts have not."""
    awkward, other = (b, a) if _folded(a, half, -1) else (a, b)
    return _in_pieces(device, awkward, other, half)


def _wrapped_and_low(device: Device, a: mpz, b: mpz, bits: int) -> mpz:
    """a·b is the wrapped product plus q·(2^``bits`` − 1). q is short, and the low bits of a·b tell it.

    So only the two ends of the chip's bytes change.
    """
    wrapping = wrappings(device.config)[bits]
    if not (raw := _raw(device, wrapping, a, b)).size:
        return _around_minus_one(device, a, b, bits // 2)
    known, scale = low_bits(a.bit_length() + b.bit_length() - bits), 8 * wrapping.halves
    low = multiply(device, f_mod_2exp(a, known), f_mod_2exp(b, known)) << scale
    known += scale
    quotient = f_mod_2exp(limbs.number_of(raw[: known // 8 + 1]).make_mpz() - low, known)
    if quotient.bit_length() == known:
        quotient -= mpz(1) << known
    top = _signed(raw[bits // 8 :]) + quotient
    product = limbs.number_of(raw[scale // 8 : bits // 8], limbs.view_of(top))
    if top < 0:
        product += top << bits - scale + 1
    product += (int(raw[0]) * wrapping.halves - quotient) >> scale
    return product.make_mpz()


def _signed(data: Bytes) -> mpz:
    return mpz(int.from_bytes(data.data, "little", signed=True))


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


def _through_host_memory(device: Device, numbers: Sequence[mpz], length: int) -> Bytes:
    """The chip carries within each line. What lines carry out is one sparse number, which the host adds."""
    transform = long_transform(device.config, length, False)
    granule_bytes = 2 * transform.granule
    sizes = (
        max(1, digit_count(number.bit_length(), 8 * granule_bytes)) * granule_bytes for number in numbers
    )
    lines = transform.carried_lines(
        device, [each.view(np.uint16) for each in map(limbs.bytes_of, numbers, sizes)]
    )
    parts, strips, _ = lines.shape
    digits = transform.granule // strips
    body, tails, size = xmpz(), xmpz(), parts * granule_bytes
    limbs.blank(body, size).view(np.uint16).reshape(parts, strips, digits)[...] = lines[..., :digits]
    later = limbs.blank(tails, size + 2 * digits).view(np.uint16)[digits:].reshape(parts, strips, digits)
    later[..., : lines.shape[2] - digits] = lines[..., digits:]
    limbs.finish(body, size)
    limbs.finish(tails, size + 2 * digits)
    body += tails
    return limbs.bytes_of(body.make_mpz(), 2 * (length + digits))
