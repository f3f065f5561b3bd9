"""GMP's limbs as NumPy bytes. This costs a copy of memory; ``mpz.to_bytes`` goes a byte at a time.

Every supported host is little-endian, so a number's limbs are its bytes, the least significant first.
"""

import ctypes

import numpy as np
from gmpy2 import mpz, xmpz
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]

_LIMB_BYTES: int = xmpz.limb_size


def bytes_of(number: mpz, size: int) -> Bytes:
    """The lowest ``size`` bytes of the magnitude, with zeros above it."""
    source, data = xmpz(number), np.empty(size, np.uint8)
    used = min(size, source.num_limbs() * _LIMB_BYTES)
    data[:used] = _memory(source.limbs_read(), used)
    data[used:] = 0
    return data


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
