"""Reduction modulo a cyclotomic polynomial on the host, by additions of whole blocks."""

import math
from collections.abc import Sequence

import flint
import numpy as np
from numpy.typing import NDArray


def reduce_cyclotomic(coefficients: Sequence[int], index: int) -> NDArray[np.object_]:
    """The remainder modulo Φ_``index``.

    With r the product of the index's primes, Φ_m(x) = Φ_r(x^(m/r)), so m/r coefficients move as one block.
    Φ_m divides x^m − 1, which leaves only r − φ(r) blocks to cancel: 33 for m = 2783, each in 41 places.
    """
    radical = math.prod(int(prime) for prime, _ in flint.fmpz(index).factor())
    divisor = np.array([int(each) for each in flint.fmpz_poly.cyclotomic(radical).coeffs()], object)
    degree, (powers,) = len(divisor) - 1, np.nonzero(divisor)
    whole_turns = np.array([*coefficients, *[0] * (-len(coefficients) % index)], object)
    blocks = whole_turns.reshape(-1, radical, index // radical).sum(axis=0)
    for top in reversed(range(degree, radical)):
        blocks[top - degree + powers] -= np.outer(divisor[powers], blocks[top])
    return np.asarray(blocks[:degree].ravel())
