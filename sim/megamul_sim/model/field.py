"""Compiled arithmetic modulo p = 2^64 - 2^32 + 1. Operands and results lie in [0, p).

Every constant is a ``uint64``, because Numba turns a mix of signed and unsigned integers into a float.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from megamul_rtl.solinas import P
from megamul_sim.layout import Words

Word = np.uint64
_Function = TypeVar("_Function", bound=Callable[..., Any])

ZERO = Word(0)
MODULUS = Word(P)
_WRAP = Word(2**64 - P)
"""2^64 modulo p, which is also the mask of a word's lower half."""
_HALF = Word(32)


def kernel(function: _Function) -> _Function:
    """Compile on first use, and keep the machine code on disk."""
    return cast(_Function, numba.njit(cache=True, nogil=True)(function))


@intrinsic  # type: ignore[untyped-decorator]
def _wide_product(typing_context: Any, a: Any, b: Any) -> Any:
    """The upper and lower words of a 128-bit product: one instruction, which Numba has no name for."""

    def generate(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        word, wide = ir.IntType(64), ir.IntType(128)
        product = builder.mul(*(builder.zext(operand, wide) for operand in operands))
        halves = builder.lshr(product, wide(64)), product
        return context.make_tuple(builder, signature.return_type, [builder.trunc(h, word) for h in halves])

    return numba.types.UniTuple(numba.uint64, 2)(numba.uint64, numba.uint64), generate


@kernel
def subtract(a: Word, b: Word) -> Word:
    """Also right, but not always reduced, for any ``a``; and right for ``b`` = p."""
    return a - b + (MODULUS if a < b else ZERO)


@kernel
def add(a: Word, b: Word) -> Word:
    return subtract(a, MODULUS - b)


@kernel
def reduce(a: Word) -> Word:
    """Any 64-bit word, modulo p."""
    return min(a, a - MODULUS)


@kernel
def multiply(a: Word, b: Word) -> Word:
    high, low = _wide_product(a, b)
    # 2^96 = -1 and 2^64 = 2^32 - 1. The second term is at most (2^32 - 1)^2 < p.
    return add(reduce(subtract(low, high >> _HALF)), (high & _WRAP) * _WRAP)


@kernel
def _fill_powers(result: Words, base: Word) -> None:
    power = Word(1)
    for i in range(result.size):
        result[i] = power
        power = multiply(power, base)


def powers(base: int, count: int) -> Words:
    """1, ``base``, ``base``², …"""
    result = np.empty(count, np.uint64)
    _fill_powers(result, Word(base))
    return result
