"""What a wire outside can touch of a library cell or a macro, and which pin that is."""

from klayout import db

from . import wires
from .layers import LI1, MET1, NWELL, STACK
from .rows import HEIGHT, SITE, Master, contact_at
from .windows import shapes

POWER, GROUND, WELL, SUBSTRATE = "power", "ground", "well", "substrate"


class CellPins:
    """The cell's wires by name. Four are known by their place, and the others are numbered."""

    def __init__(self, master: Master) -> None:
        cell, x = master.cell, SITE // 2
        named = wires.labels(cell)
        supplies = [
            (SUBSTRATE, wires.SUBSTRATE, x, 0),
            (WELL, NWELL, x, HEIGHT),
            (GROUND, MET1.layer, x, 0),
            (POWER, MET1.layer, x, HEIGHT),
        ]
        li1 = [polygon.dup() for polygon in master.li1.each()]
        metal = [
            _corner(layer, polygon)
            for layer in STACK[2::2]
            for polygon in shapes(cell, layer).merged().not_inside(master.rails).each()
        ]
        probes = [*supplies, *named, *metal, *(_corner(LI1, polygon) for polygon in li1)]
        found = wires.within(cell, probes)
        known = {wire: probe[0] for wire, probe in zip(found, supplies, strict=False)}
        self.is_tap = found[0] == found[2] and found[1] == found[3]
        names = (known.get(wire, wire) for wire in found[len(supplies) :])

        pins = {(label[0], next(names)) for label in named}
        self.metal = [(next(names), *probe[1:]) for probe in metal]
        self._li1 = [(next(names), db.Region(polygon)) for polygon in li1]
        labelled = {wire for _, wire in pins} | {POWER, GROUND}
        exposed = {probe[0] for probe in self.metal} - labelled
        self.buried = {wire for wire, _ in self._li1} - labelled - exposed  # these count only if landed on
        self.supplies = sorted(pin for pin in pins if pin[1] in known.values())
        self.signals = sorted(pins - set(self.supplies) | {(f"(inside {wire})", wire) for wire in exposed})
        self._touched: dict[tuple[int, int], set[str]] = {}

    def touched(self, x: int, y: int) -> set[str]:
        """The wires under an mcon."""
        if (x, y) not in self._touched:
            square = contact_at(x, y)
            self._touched[x, y] = {wire for wire, li1 in self._li1 if not li1.interacting(square).is_empty()}
        return self._touched[x, y]


def macro_pins(macro: db.Cell) -> list[wires.Probe]:
    """One point on each wire of a hollow macro. One with no label is named as the inside."""
    named = wires.labels(macro)
    corners = [_corner(layer, polygon) for layer in STACK[2::2] for polygon in shapes(macro, layer).each()]
    found = wires.within(macro, named + corners)
    pins = {(wire, probe[0]): probe for wire, probe in zip(found, named, strict=False)}
    labelled = set(found[: len(named)])
    inside = {
        wire: (f"(inside {wire})", *probe[1:])
        for wire, probe in zip(found[len(named) :], corners, strict=True)
        if wire not in labelled
    }
    return [*pins.values(), *inside.values()]


def _corner(layer: tuple[int, int], polygon: db.Polygon) -> wires.Probe:
    point = polygon.point_hull(0)
    return "", layer, point.x, point.y
