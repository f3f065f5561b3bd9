"""Holds a solved supply's mean currents against the technology's limits for electromigration."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from .mesh import Mesh


class Via(NamedTuple):
    lower: str
    upper: str
    cut: str
    cuts: int
    ohms: float
    x: float
    y: float


class Stress(NamedTuple):
    share: float
    """Of the limit."""
    layer: str
    amperes: float
    x: float
    y: float

    def __str__(self) -> str:
        place = f"{self.layer} at {self.x:.1f} {self.y:.1f}"
        return f"{place} carries {1000 * self.amperes:.2f} mA, {self.share:.0%} of its limit"


def limits(technology_lef: str) -> dict[str, float]:
    """Amperes for each µm of a metal's width, or for each cut."""
    layers = re.findall(r"^LAYER (\w+)(.*?)^END \1", technology_lef, re.MULTILINE | re.DOTALL)
    found = ((name, re.search(r"DCCURRENTDENSITY AVERAGE ([\d.]+)", body)) for name, body in layers)
    return {name: float(limit[1]) / 1000 for name, limit in found if limit}


def stresses(grid: Mesh, vias: Sequence[Via], most: Mapping[str, float]) -> Iterator[Stress]:
    """``vias`` are those of ``grid``, in its order."""
    for via, (amperes, _) in zip(vias, grid.via_currents(), strict=True):
        yield Stress(abs(amperes) / (via.cuts * most[via.cut]), via.cut, abs(amperes), via.x, via.y)
    for wire, amperes, position in grid.wire_currents():
        place = [wire.box.left, wire.box.bottom]
        place[wire.axis] = position
        yield Stress(amperes / (wire.width * most[wire.layer]), wire.layer, amperes, *place)
