"""Polynomials as users give them: any integers, the constant term first."""

from collections.abc import Collection
from typing import SupportsIndex

import numpy as np

from megamul._inputs.scalars import as_index

MAX_LENGTH = 1 << 20

Coefficients = Collection[SupportsIndex]


def reduced(coefficients: Coefficients, modulus: int) -> list[int]:
    values = coefficients.tolist() if isinstance(coefficients, np.ndarray) else coefficients
    return [(value if type(value) is int else as_index(value)) % modulus for value in values]
