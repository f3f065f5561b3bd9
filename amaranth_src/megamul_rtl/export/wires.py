"""Names for a module's ports and wires that mean something to its reader."""

import re
from typing import NamedTuple


def unique(wanted: str, taken: set[str]) -> str:
    """Take a plain identifier like ``wanted``, numbered from 2 if need be."""
    stem = re.sub(r"\W+", "_", re.sub(r"\$\d+$", "", wanted)).replace("__", "_").strip("_") or "net"
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem}_{number}"
    taken.add(name)
    return name


class NamedCell(NamedTuple):
    """Cells are known by their numbers."""

    name: str | None
    """Its instance's, or that of the signal that holds its output."""
    sources: set[int]
    stored: int | None
    """For a register, the cell that makes its next value."""


class WireNames:
    """Names each value that a module drives: after its signal, or else after the signal that it feeds.

    A value is a tuple of nets. ``outputs`` names those of instances by their first net, and ``exact`` those
    that are whole signals.
    """

    def __init__(
        self,
        cells: dict[int, NamedCell],
        outputs: dict[int, str],
        exact: dict[tuple[int, ...], str],
        taken: set[str],
    ) -> None:
        self._outputs, self._exact, self._taken = outputs, exact, taken
        self._stems = stems = {index: cell.name for index, cell in cells.items() if cell.name is not None}
        for index, cell in cells.items():
            if cell.stored is not None:
                stems.setdefault(cell.stored, f"{stems.get(index, 'net')}_next")

        # Cells come after their operands, so one backward sweep hands each name to all that feed it.
        for index, cell in reversed(cells.items()):
            stem = stems.setdefault(index, "net").removesuffix("_t").removesuffix("_next")
            for source in cell.sources:
                stems.setdefault(source, f"{stem}_t")

    def take(self, value: tuple[int, ...], cell: int | None) -> str:
        """A fresh name for the wire that carries ``value``, which ``cell`` drives unless it is empty."""
        if cell is None:
            return unique("empty", self._taken)
        wanted = self._outputs.get(value[0]) or self._exact.get(value) or self._stems.get(cell, "net")
        return unique(wanted, self._taken)
