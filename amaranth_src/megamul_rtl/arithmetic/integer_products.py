"""Whole, lower-half and upper-half products of unsigned integers of up to about 64 bits.

Each has one register, in its tree, and leaves its result for the caller to register. The multiplicand comes
with its triple, worked out a cycle earlier; a modulus that stands still needs that only once.
"""

from collections.abc import Iterable
from typing import NamedTuple, Self

from amaranth import Const, Module, Value

from .carry_save import Row, compress, compress_rows
from .partial_products import complemented_products, triple
from .pipeline import delay, wire
from .prefix import add_with_carry

_TREE_LEVELS = 6
"""The full adders that fit in a cycle after the partial products. They take 42 rows down to four."""


class Multiplicand(NamedTuple):
    single: Value
    triple: Value

    @classmethod
    def register(cls, m: Module, value: Value, name: str) -> Self:
        """``value`` and its triple, one cycle later."""
        return cls(delay(m, value, 1, name=name), delay(m, triple(m, value), 1, name=f"triple_{name}"))


def add_rows(m: Module, rows: Iterable[Row], width: int, *, levels: int, name: str) -> Value:
    """The sum of ``rows`` modulo ``2^width``, one cycle later. The register follows ``levels`` adders."""
    partial = [
        Row(delay(m, row.bits, 1, name=f"{name}_row{i}"), row.start)
        for i, row in enumerate(compress_rows(m, rows, width, levels=levels))
    ]
    start = min(row.start for row in partial)
    u, v = compress(m, partial, width)
    return add_with_carry(m, u[start:], v[start:])[0].shift_left(start)


def _constant_row(value: int, start: int, stop: int) -> Row:
    return Row(Const(value % (1 << stop) >> start, stop - start), start)


def _columns_of_product(m: Module, a: Multiplicand, b: Value, start: int, stop: int, name: str) -> Value:
    """``a * b`` modulo ``2^stop``, without the partial-product bits below column ``start``."""
    rows, bias = complemented_products(m, *a, b, range(start, stop))
    # The rows are complements, and bias - sum = ~(sum + ~bias).
    rows.append(_constant_row(~bias, start, stop))
    total = add_rows(m, rows, stop, levels=_TREE_LEVELS, name=name)
    return wire(m, ~total[start:], name).shift_left(start)


def product(m: Module, a: Multiplicand, b: Value, width: int, *, name: str) -> Value:
    """``a * b`` modulo ``2^width``, one cycle later. No gate is spent on the columns above."""
    return _columns_of_product(m, a, b, 0, width, name)


def upper_product(m: Module, a: Multiplicand, b: Value, shift: int, width: int, *, name: str) -> Value:
    """``floor(a * b / 2^shift - e)`` for some ``0 <= e < 1/4``, one cycle later. It must fit ``width``.

    That error pays for leaving out all but the last few columns below ``shift``.
    """
    rows = (len(b) + 1) // 2
    start = max(0, shift - 2 - (rows - 1).bit_length())
    return _columns_of_product(m, a, b, start, shift + width, name)[shift:]


def subtract_product(m: Module, minuend: Value, a: Multiplicand, b: Value, *, name: str) -> Value:
    """``minuend - a * b``, wrapped to the minuend's width, one cycle later."""
    rows, bias = complemented_products(m, *a, b, range(len(minuend)))
    rows += [Row(minuend), _constant_row(-bias, 0, len(minuend))]
    return add_rows(m, rows, len(minuend), levels=_TREE_LEVELS, name=name)
