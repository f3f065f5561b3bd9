"""The Lucas–Lehmer test for 2^e − 1, with its squarings on the coprocessor."""

from collections.abc import Iterator

from gmpy2 import mpz

from megamul import Coprocessor
from megamul._chip.simulated import device_of
from megamul._integers.moduli import NearPowerOfTwo


def residues(chip: Coprocessor, exponent: int) -> Iterator[int]:
    """s = 4, then s² − 2 again and again, each in [0, 2^exponent − 1).

    For an exponent of 3 or more, 2^exponent − 1 is prime exactly if term number exponent − 2 is zero.
    """
    device = device_of(chip)
    mersenne, s = NearPowerOfTwo(device, exponent, -1), mpz(4)
    while True:
        yield s
        with device.operation():
            s = mersenne.reduce(mersenne.multiply(s, s) - 2)
