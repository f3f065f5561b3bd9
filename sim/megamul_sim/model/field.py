"""Compiled arithmetic modulo any number from 2 to 2^64 − 1, the Solinas prime included.

Operands and results lie below the modulus. The reduction is Möller and Granlund's division by an invariant
word, which shares nothing with the hardware's. Every constant is a ``uint64``, because Numba turns a mix of
signed and unsigned integers into a float.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from megamul_rtl.compiled import kernel
from megamul_rtl.isa.layout import Words

Word = np.uint64


class Field(NamedTuple):
    """Numba's cache on disk names this class, and fails to load if it is renamed or moved."""

    modulus: Word
    shift: Word
    """How far left the modulus must move to fill a word."""
    reciprocal: Word
    """(2^128 − 1) div that word, less 2^64."""


@lru_cache(maxsize=1024)
def field_of(modulus: int) -> Field:
    shift = 64 - modulus.bit_length()
    return Field(Word(modulus), Word(shift), Word((2**128 - 1) // (modulus << shift) - 2**64))


@intrinsic  # type: ignore[untyped-decorator]
def _wide_multiply_add(typing_context: Any, a: Any, b: Any, high: Any, low: Any) -> Any:
    """The upper and lower words of a·b + high·2^64 + low. Numba has no integers of 128 bits, but LLVM has."""

    def generate(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        word, wide = ir.IntType(64), ir.IntType(128)
        a, b, high, low = (builder.zext(operand, wide) for operand in operands)
        total = builder.add(builder.mul(a, b), builder.or_(builder.shl(high, wide(64)), low))
        halves = [builder.trunc(half, word) for half in (builder.lshr(total, wide(64)), total)]
        return context.make_tuple(builder, signature.return_type, halves)

    return numba.types.UniTuple(numba.uint64, 2)(*[numba.uint64] * 4), generate


@intrinsic  # type: ignore[untyped-decorator]
def _select(typing_context: Any, condition: Any, a: Any, b: Any) -> Any:
    """``a if condition else b``, marked so that LLVM does not make a branch of a coin toss."""

    def generate(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        choice = builder.select(*operands)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return numba.uint64(numba.boolean, numba.uint64, numba.uint64), generate


@kernel
def subtract(field: Field, a: Word, b: Word) -> Word:
    """``b`` may also equal the modulus."""
    return Word(_select(a < b, a - b + field.modulus, a - b))


@kernel
def add(field: Field, a: Word, b: Word) -> Word:
    return subtract(field, a, field.modulus - b)


@kernel
def multiply(field: Field, a: Word, b: Word) -> Word:
    """``a`` may be any word."""
    divisor = field.modulus << field.shift
    high, low = _wide_multiply_add(a, b << field.shift, Word(0), Word(0))
    quotient, fraction = _wide_multiply_add(high, field.reciprocal, high + Word(1), low)
    rest = low - quotient * divisor
    rest = _select(rest > fraction, rest + divisor, rest)
    return Word(min(rest, rest - divisor) >> field.shift)


@kernel
def _fill_powers(field: Field, result: Words, base: Word) -> None:
    power = Word(1)
    for i in range(result.size):
        result[i] = power
        power = multiply(field, power, base)


def powers(modulus: int, base: int, count: int) -> Words:
    """1, ``base``, ``base``², …"""
    result = np.empty(count, np.uint64)
    _fill_powers(field_of(modulus), result, Word(base))
    return result
