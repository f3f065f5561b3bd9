"""GMP's limbs as NumPy bytes. ``mpz.to_bytes`` would go a byte at a time.

Every supported host is little-endian, so a number's limbs are its bytes, the least significant first.
"""

import ctypes

import numpy as np
from gmpy2 import mpz, xmpz
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]

_LIMB_BYTES: int = xmpz.limb_size


class _Limbs(ctypes.Structure):
    """GMP's ``mpz_t``, which gmpy2's C header puts straight after Python's own header of an ``mpz``."""

    _fields_ = (("allocated", ctypes.c_int), ("count", ctypes.c_int), ("address", ctypes.c_void_p))


def view_of(number: mpz) -> Bytes:
    """The magnitude's own bytes, in whole limbs. Only to be read, and only while ``number`` lives."""
    limbs = _Limbs.from_address(id(number) + object.__basicsize__)
    return _memory(limbs.address, abs(limbs.count) * _LIMB_BYTES) if limbs.count else np.empty(0, np.uint8)


def bytes_of(number: mpz, size: int) -> Bytes:
    """The lowest ``size`` bytes of the magnitude, with zeros above it."""
    own, data = view_of(number)[:size], np.empty(size, np.uint8)
    data[: len(own)] = own
    data[len(own) :] = 0
    return data


def number_of(*pieces: Bytes) -> xmpz:
    """The number with these bytes, one piece after another. ``make_mpz`` freezes it without a copy."""
    number, count, start = xmpz(), _limbs(sum(map(len, pieces))), 0
    data = _memory(number.limbs_write(count), count * _LIMB_BYTES)
    for piece in pieces:
        data[start : start + len(piece)] = piece
        start += len(piece)
    data[start:] = 0
    number.limbs_finish(count)
    return number


def blank(number: xmpz, size: int) -> Bytes:
    """Make ``number`` ``size`` zero bytes, and return them. They are to be written, up to ``finish``."""
    limbs = _limbs(size)
    data = _memory(number.limbs_write(limbs), limbs * _LIMB_BYTES)
    data[:] = 0
    return data[:size]


def finish(number: xmpz, size: int) -> None:
    """What ``blank`` returned must not be touched after this."""
    number.limbs_finish(_limbs(size))


def _limbs(size: int) -> int:
    return size // _LIMB_BYTES + 1


def _memory(address: int, size: int) -> Bytes:
    """ctypes keeps a class for each size of array that it has seen, so all sizes share the largest."""
    return np.frombuffer(memoryview(_AnyBytes.from_address(address)), np.uint8, size)


_AnyBytes = ctypes.c_uint8 * (1 << 40)
