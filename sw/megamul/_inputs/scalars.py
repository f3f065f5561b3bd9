"""NumPy's scalars count as Python's."""

import operator
from typing import Any

import numpy as np
from gmpy2 import mpz


def native(value: Any) -> Any:
    """The ``int``, ``bool``, ``float`` or ``str`` that a value stands for. Anything else stays as it is."""
    if isinstance(value, np.generic | np.ndarray) and not value.ndim:
        return value.item()
    return int(value) if isinstance(value, mpz) else value


def as_index(value: Any) -> int:
    """``operator.index``, which takes Python's ``bool`` but not NumPy's."""
    return int(value) if isinstance(value, np.bool_) else operator.index(value)
