"""What one corner's timing run found, and the shortest period that follows from it."""

import csv
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

Table = dict[str, list[list[str]]]
"""The rows of a ``figures.tsv``, by their first field."""

_EDGES = {"rise", "fall"}


def read_rows(path: Path) -> Table:
    rows: Table = defaultdict(list)
    with path.open() as lines:
        for kind, *fields in csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            rows[kind].append(fields)
    return rows


@dataclass(frozen=True)
class Group:
    """Paths between clock edges, ports or tiles that have ``span`` of a period, and their worst slack."""

    start: str
    end: str
    span: float
    slack: float

    @property
    def edges(self) -> tuple[str, str]:
        """Those of the chip's clock, for a bank's too."""
        return self.start.removeprefix("bank_"), self.end.removeprefix("bank_")

    @property
    def inner(self) -> bool:
        return set(self.edges) <= _EDGES


def groups(rows: Table, check: str) -> list[Group]:
    return [Group(start, end, float(span), float(slack)) for start, end, span, slack in rows[check]]


def pulses(rows: Table) -> list[Group]:
    """A limit on a phase of the clock behaves like a path from one edge to the next."""
    edges = {"high": ("rise", "fall"), "low": ("fall", "rise"), "cycle": ("rise", "rise")}
    return [Group(*edges[phase], float(span), float(slack)) for phase, slack, span in rows["pulse"]]


def shortest_period(limits: Collection[Group], period: float) -> float:
    """Exact, since no delay depends on the ``period`` at which the slacks were found."""
    return max((period - limit.slack / limit.span for limit in limits), default=0.0)


def shortest_phases(limits: Collection[Group], period: float) -> tuple[float, float, float]:
    """The high phase, low phase and whole cycle that the inner paths need at the clock's pin."""

    def between(*edges: tuple[str, str]) -> float:
        return shortest_period([limit for limit in limits if limit.edges in edges], period)

    cycle = between(("rise", "rise"), ("fall", "fall"))
    return between(("rise", "fall")) / 2, between(("fall", "rise")) / 2, cycle
