"""Algebra on rows of words. It computes nothing, and records the operations that would."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from megamul._driver.program import padded
from megamul._ring.cyclotomic import Cyclotomic
from megamul._ring.residues import Domain
from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.layout import Words


@dataclass(eq=False, slots=True)
class Value:
    """``words`` words below ``bound``, which an operation makes unless they are ``given`` by the host."""

    number: int
    words: int
    bound: int
    given: bool


class Accumulate(NamedTuple):
    """``result`` = ``addend`` + ``source``·``multiplier``."""

    result: Value
    modulus: int
    source: Value
    multiplier: Value | int
    addend: Value | None

    @property
    def operands(self) -> list[Value]:
        return [each for each in (self.addend, self.source, self.multiplier) if isinstance(each, Value)]


class ChangeDomain(NamedTuple):
    """A transform. In the cache, an inverse one leaves a factor N."""

    result: Value
    modulus: int
    source: Value
    negacyclic: bool
    inverse: bool

    @property
    def operands(self) -> list[Value]:
        return [self.source]


Operation: TypeAlias = Accumulate | ChangeDomain


@dataclass
class Passage:
    """Consecutive operations. If ``columnwise``, they may run on one strip of columns after another."""

    columnwise: bool = False
    operations: list[Operation] = field(default_factory=list)


class Trace:
    """The operations of one algorithm in one ring, in the order in which the chip will run them."""

    def __init__(self, ring: Cyclotomic, config: ChipConfig) -> None:
        self.ring = ring
        self.config = config
        self.passages = [Passage()]
        self.values = 0
        self.constants: dict[Value, Words] = {}
        self.transforms_fit = config.pair_words <= ring.length <= config.cache_words // 2

    def words(self, domain: Domain) -> int:
        count = self.ring.length if domain else self.ring.degree
        return count + -count % self.config.pair_words

    def value(self, words: int, bound: int, *, given: bool = False) -> Value:
        self.values += 1
        return Value(self.values - 1, words, bound, given)

    def constant(self, words: Words, modulus: int, domain: Domain) -> "ResidueRow":
        value = self.value(self.words(domain), modulus, given=True)
        self.constants[value] = padded(words, value.words)
        return ResidueRow(self, modulus, domain, {value: 1})

    @cached_property
    def ones(self) -> "ResidueRow":
        return self.constant(np.ones(self.ring.degree, np.uint64), 2, Domain.COEFFICIENTS)

    def record(self, operation: Operation) -> Value:
        self.passages[-1].operations.append(operation)
        return operation.result

    @contextmanager
    def columnwise(self) -> Iterator[None]:
        """For work without transforms that needs more rows at once than the cache may hold."""
        self.passages.append(Passage(columnwise=True))
        yield
        self.passages.append(Passage())


class ResidueRow:
    """A polynomial modulo one number, as a sum of values times scalars.

    Sums and multiples only rewrite that sum, so scalars merge for nothing. It costs one command a term when
    it is *settled*, which happens at the latest when it is transformed, multiplied by a row, or returned.
    """

    def __init__(self, trace: Trace, modulus: int, domain: Domain, terms: dict[Value, int]) -> None:
        self.trace = trace
        self.modulus = modulus
        self.domain = domain
        self.terms = terms
        self.domains = {domain: self}
        """The same polynomial in each domain that costs nothing more."""

    def __add__(self, other: "ResidueRow | int") -> "ResidueRow":
        """An integer is added to every coefficient."""
        if not isinstance(other, int):
            return total([self, other])
        return total([self, self.trace.ones.modulo(self.modulus) * other] if other else [self])

    def __sub__(self, other: "ResidueRow | int") -> "ResidueRow":
        return self + other * -1

    def __mul__(self, scalar: int) -> "ResidueRow":
        return self._with({value: each * scalar % self.modulus for value, each in self.terms.items()})

    def __truediv__(self, scalar: int) -> "ResidueRow":
        return self * pow(scalar, -1, self.modulus)

    def settle(self) -> "ResidueRow":
        """Compute it now, once for all its uses."""
        self.terms = {self._value(): 1}
        return self

    def modulo(self, modulus: int) -> "ResidueRow":
        """The coefficients, as numbers from 0 up, under another modulus."""
        if modulus == self.modulus:
            return self
        return ResidueRow(
            self.trace, modulus, Domain.COEFFICIENTS, self.to(Domain.COEFFICIENTS).settle().terms
        )

    def to(self, domain: Domain, *, whole: bool = False) -> "ResidueRow":
        """With ``whole``, all N coefficients of a spectrum, where otherwise n are all that it has."""
        if domain not in self.domains:
            trace, (source, factor) = self.trace, self._factored()
            result = trace.value(trace.words(Domain.SPECTRUM if whole else domain), self.modulus)
            negacyclic, inverse = Domain.SPECTRUM in (domain, self.domain), domain == Domain.COEFFICIENTS
            trace.record(ChangeDomain(result, self.modulus, source, negacyclic, inverse))
            row = ResidueRow(trace, self.modulus, domain, {result: factor})
            self.also(row / trace.ring.length if inverse and trace.transforms_fit else row)
        return self.domains[domain]

    def also(self, other: "ResidueRow") -> None:
        """``other`` is the same polynomial in another domain."""
        self.domains[other.domain], other.domains = other, self.domains

    def times(self, other: "ResidueRow", plus: "ResidueRow | None" = None) -> "ResidueRow":
        """``plus`` + the product of two spectra."""
        (a, first), (b, second) = self._factored(), other._factored()
        factor = first * second % self.modulus
        addend = None if plus is None else (plus / factor)._value()
        result = self.trace.value(a.words, self.modulus)
        return self._with({self.trace.record(Accumulate(result, self.modulus, a, b, addend)): factor})

    def _with(self, terms: dict[Value, int]) -> "ResidueRow":
        return ResidueRow(self.trace, self.modulus, self.domain, terms)

    def _factored(self) -> tuple[Value, int]:
        """A reduced value, and the unit that makes this row of it."""
        (value, scalar), *others = self.terms.items()
        return (self._value(), 1) if others or not scalar or value.bound > self.modulus else (value, scalar)

    def _value(self) -> Value:
        trace, modulus = self.trace, self.modulus
        free = next((v for v, scalar in self.terms.items() if scalar == 1 and v.bound <= modulus), None)
        result = free
        for value, scalar in self.terms.items():
            if value is not free:
                result = trace.record(
                    Accumulate(trace.value(value.words, modulus), modulus, value, scalar, result)
                )
        assert result
        return result


Polynomial: TypeAlias = dict[int, ResidueRow]
"""By prime."""


def total(rows: Iterable[ResidueRow]) -> ResidueRow:
    """The sum of rows that have one modulus, in the domain of the first."""
    first, *others = rows
    terms = dict(first.terms)
    for row in others:
        for value, scalar in row.to(first.domain).terms.items():
            terms[value] = (terms.get(value, 0) + scalar) % first.modulus
    return first._with(terms)


def trace_of(polynomial: Polynomial) -> Trace:
    return next(iter(polynomial.values())).trace


def in_domain(polynomial: Polynomial, domain: Domain) -> Polynomial:
    return {prime: row.to(domain).settle() for prime, row in polynomial.items()}
