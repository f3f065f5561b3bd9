"""A report before it has a format. Every string in it is plain text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from megamul._report.figure import Figure

_PREFIXES = {-4: "p", -3: "n", -2: "µ", -1: "m", 0: ""}
_CURRENCIES = {"USD": "$", "EUR": "€"}
_RATIOS = {"speed-up": ("faster", "slower"), "saving": ("fewer", "more")}


@dataclass(frozen=True)
class Quantity:
    """Seconds, joules and watts are shown with a prefix, a ``share`` in per cent, and a count in full."""

    figure: Figure
    unit: str = ""

    def __str__(self) -> str:
        return spell(self.figure.value, self.unit)

    @property
    def span(self) -> str:
        """The range, or nothing if it is too narrow to show."""
        low, high = (spell(end, self.unit) for end in (self.figure.low, self.figure.high))
        return f"{low} to {high}" if low != high else ""

    @property
    def loses(self) -> bool:
        return self.unit in _RATIOS and self.figure.value < 1


Cell = str | Quantity


@dataclass(frozen=True)
class Table:
    """A row's first cell names it. ``stressed`` holds the names of those that stand out."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    stressed: Sequence[str] = ()


@dataclass(frozen=True)
class Chart:
    """Only the page shows charts, so each repeats what a table says."""

    title: str
    svg: Markup


Item = str | Table | Chart


@dataclass(frozen=True)
class Section:
    """The page sets the items of each group side by side."""

    title: str
    groups: Sequence[Sequence[Item]]

    @property
    def items(self) -> list[Item]:
        return [item for group in self.groups for item in group]


@dataclass(frozen=True)
class Highlight:
    label: str
    quantity: Quantity
    remark: str


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    highlights: Sequence[Highlight]
    findings: Sequence[str]
    warnings: Sequence[str]
    sections: Sequence[Section]


def spell(value: float, unit: str) -> str:
    if unit in ("s", "J", "W"):
        value = float(f"{value:.3g}")
        step = max(-4, min(0, math.floor(math.log10(value) / 3))) if value else 0
        return f"{_digits(value / 1000**step)} {_PREFIXES[step]}{unit}"
    if unit in _CURRENCIES:
        return _CURRENCIES[unit] + (f"{value:.2f}" if 0.1 <= value < 100 else _digits(value))
    if unit in _RATIOS:
        return f"{_digits(max(value, 1 / value), 2)}× {_RATIOS[unit][value < 1]}"
    if unit == "share":
        return f"{100 * value:,.{0 if value >= 0.0995 or not value else 1}f}%"
    if unit == "error":
        return f"{value:+.1%}"
    if unit == "GE":
        return f"{_digits(value / 1e6)} M" if value >= 1e6 else f"{_digits(value / 1e3)} k"
    return f"{_digits(value)} {unit}" if unit else f"{value:,.0f}"


def _digits(value: float, count: int = 3) -> str:
    """At least ``count`` significant digits, and no exponent."""
    rounded = float(f"{value:.{count}g}")
    places = count - 1 - math.floor(math.log10(rounded)) if rounded else 0
    return f"{value:,.{max(0, places)}f}"
