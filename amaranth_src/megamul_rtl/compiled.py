"""Loops that are too slow in Python. Numba is slow to import, so few modules import this one."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile on first use, and keep the machine code on disk.

    Numba notices only changes to a kernel's own file: after editing one, touch those that call it.
    """
    return cast(_Function, numba.njit(cache=True, nogil=True)(function))
