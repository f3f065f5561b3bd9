"""A number that knows its range, and how it was come by."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum


class Basis(IntEnum):
    """From the strongest to the weakest."""

    MEASURED = 0
    PUBLISHED = 1
    SCALED = 2
    ASSUMED = 3

    def __str__(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class Figure:
    """``0 <= low <= value <= high``. A product or a quotient has the widest range and the weakest basis."""

    value: float
    low: float
    high: float
    basis: Basis

    @classmethod
    def exactly(cls, value: float, basis: Basis) -> "Figure":
        return cls(value, value, value, basis)

    def __mul__(self, other: "Figure | float") -> "Figure":
        by = _figure(other)
        return Figure(
            self.value * by.value, self.low * by.low, self.high * by.high, max(self.basis, by.basis)
        )

    def __truediv__(self, other: "Figure | float") -> "Figure":
        by = _figure(other)
        return Figure(
            self.value / by.value, self.low / by.high, self.high / by.low, max(self.basis, by.basis)
        )

    def marked(self, basis: Basis) -> "Figure":
        return replace(self, basis=basis)

    def at_best(self, basis: Basis) -> "Figure":
        return self.marked(max(self.basis, basis))


def measured(value: float) -> Figure:
    return Figure.exactly(value, Basis.MEASURED)


def published(value: float) -> Figure:
    return Figure.exactly(value, Basis.PUBLISHED)


def scaled(value: float) -> Figure:
    return Figure.exactly(value, Basis.SCALED)


def assumed(value: float) -> Figure:
    return Figure.exactly(value, Basis.ASSUMED)


def total(figures: Iterable[Figure]) -> Figure:
    """The sum. It counts as assumed once assumed terms make up a third of it, and as scaled below that."""
    terms = list(figures)
    value = sum(term.value for term in terms)
    basis = max(term.basis for term in terms)
    if 3 * sum(term.value for term in terms if term.basis == Basis.ASSUMED) < value:
        basis = min(basis, Basis.SCALED)
    return Figure(value, sum(term.low for term in terms), sum(term.high for term in terms), basis)


def _figure(number: Figure | float) -> Figure:
    return number if isinstance(number, Figure) else measured(number)
