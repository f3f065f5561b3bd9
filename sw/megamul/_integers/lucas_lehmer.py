"""The Lucas–Lehmer test for 2^e − 1, with its squarings on the coprocessor."""

from collections.abc import Iterator

from gmpy2 import mpz

from megamul import Coprocessor


def residues(chip: Coprocessor, exponent: int) -> Iterator[int]:
    """s = 4, then s² − 2 again and again, each in [0, 2^exponent − 1).

    For an exponent of 3 or more, 2^exponent − 1 is prime exactly if term number exponent − 2 is zero.
    """
    mersenne = (mpz(1) << exponent) - 1
    s = mpz(4)
    while True:
        yield s
        square = chip.multiply(s, s)
        # 2^exponent is 1, so the halves add up. The quotient that is left is −1, 0 or 1.
        s = ((square & mersenne) + (square >> exponent) - 2) % mersenne
