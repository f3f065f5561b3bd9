"""How rules of legality are written. The same code judges numbers in the model and builds the decoder.

So it uses only operators that mean the same on Python's integers and Amaranth's values: no ``not``, ``~``,
``and``, ``or`` or ``if`` on a field. ``hold(value, bits)`` marks a place for a register, and
``choose(condition, a, b)`` is a multiplexer.
"""

from collections.abc import Iterable, Mapping
from functools import reduce
from operator import or_
from typing import Any

from megamul_rtl.isa.registers import Error

Term = Any
"""An integer, a truth value or an Amaranth value."""

HOLD_DEPTH = 5
"""No verdict lies behind more ``hold`` calls than this."""


def any_of(terms: Iterable[Term]) -> Term:
    return reduce(or_, terms, False)


def hold_number(value: int, bits: int) -> int:
    return value & (1 << bits) - 1


def choose_number(condition: int, a: int, b: int) -> int:
    return a if condition else b


def lowest_error(broken: Mapping[Error, Term]) -> Error:
    return min((error for error, term in broken.items() if term), default=Error.NONE)
