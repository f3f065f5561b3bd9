"""The supplies of a bank and of the wrapper. Lengths are in nm.

Caravel's rings lie outside the wrapper's outline. The mesh joins the innermost two on all four sides. It only
touches the ends of a bank's straps, since Magic checks again, flat, whatever lies under a parent's wire.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product

from ..hierarchy import mesh
from ..hierarchy.frame import COLUMN, ROW, SITE, Box, Frame
from ..hierarchy.mesh import SupplyNet

POWER_NETS, GROUND_NETS = ("vccd1", "vccd2", "vdda1", "vdda2"), ("vssd1", "vssd2", "vssa1", "vssa2")
"""The first of each feeds the cells."""

PITCH = 150 * COLUMN
"""Of the pairs of upright straps among cells."""

_RAIL, _UPRIGHT, _STRAP = 480, 1600, 9600  # widths
_STRAP_HEIGHTS = (22 * ROW, 48 * ROW)  # above a bank's foot: ground, then power
_OVERLAP = 3000  # of the wrapper's straps with a bank's outline


def _ring_via(half_width: int, columns: Sequence[int]) -> list[tuple[str, Box]]:
    cuts = [("via4", Box(x - 400, y - 400, x + 400, y + 400)) for x, y in product(columns, (-800, 800))]
    metal = Box(-half_width, -1550, half_width, 1550)
    return [("met4", metal), *cuts, ("met5", metal)]


VIAS = mesh.VIAS | {"ring_corner": _ring_via(1550, (-800, 800)), "ring_foot": _ring_via(800, (0,))}


def bank_mesh(frame: Frame) -> dict[str, SupplyNet]:
    pairs = range(40 * COLUMN, frame.width - 20 * COLUMN, PITCH)
    supplies = {}
    for parity, net in enumerate(mesh.NETS):
        supply = supplies[net] = _feed_rails(frame, parity, pairs, ROW // 2, frame.height - ROW // 2)
        _add_strap(supply, 1000, frame.width - 1000, _STRAP_HEIGHTS[parity])
        supply.ports = [supply.wires[-1]]
    return supplies


def wrapper_mesh(
    frame: Frame, bank_width: int, pairs: Sequence[int], rings: Mapping[str, Sequence[tuple[str, Box]]]
) -> dict[str, SupplyNet]:
    """``pairs`` are where upright straps may run, and ``rings`` the four sides of each of Caravel's."""
    supplies = {net: SupplyNet() for net in rings}
    left, right = sorted({bank.x for bank in frame.macros.values()})
    for parity, net in enumerate((GROUND_NETS[0], POWER_NETS[0])):
        west, east = sorted(box for layer, box in rings[net] if layer == "met4")
        south, north = sorted(box for layer, box in rings[net] if layer == "met5")
        supply = supplies[net] = _feed_rails(frame, parity, pairs, south.bottom, north.top)
        feet = product((_middle(box)[0] for layer, box in supply.wires if layer == "met4"), (south, north))
        supply.vias += [("ring_foot", x, _middle(side)[1]) for x, side in feet]
        supply.wires += rings[net]
        ends = [west.left, left + _OVERLAP, left + bank_width - _OVERLAP]
        ends += [right + _OVERLAP, right + bank_width - _OVERLAP, east.right]
        for y, start in product(sorted({bank.y for bank in frame.macros.values()}), (0, 2, 4)):
            _add_strap(supply, ends[start], ends[start + 1], y + _STRAP_HEIGHTS[parity])
    for net, sides in rings.items():
        supply = supplies[net]
        supply.ports = list(sides)
        supply.wires += [side for side in sides if side not in supply.wires]
        xs, ys = ([_middle(box)[axis] for on, box in sides if on == f"met{4 + axis}"] for axis in range(2))
        supply.vias += [("ring_corner", x, y) for x, y in product(xs, ys)]
    return supplies


def _feed_rails(frame: Frame, parity: int, pairs: Iterable[int], bottom: int, top: int) -> SupplyNet:
    """Every other rail, and an upright from ``bottom`` to ``top`` at each pair, midway between two tracks."""
    supply, rails = SupplyNet(), {}
    for number in range(parity, max(frame.rows) + 2, 2):
        if beside := [frame.rows[row] for row in (number - 1, number) if row in frame.rows]:
            rails[number * ROW] = min(left for left, _ in beside), max(right for _, right in beside)
    for y, (left, right) in rails.items():
        supply.wires.append(("met1", Box(left, y - _RAIL // 2, right, y + _RAIL // 2)))
    for x in (pair + 4 * parity * COLUMN + 3 * SITE // 2 for pair in pairs):
        supply.wires.append(("met4", Box(x - _UPRIGHT // 2, bottom, x + _UPRIGHT // 2, top)))
        crossed = (y for y, (left, right) in rails.items() if left + COLUMN < x < right - COLUMN)
        supply.vias += [(via, x, y) for y in crossed for via in ("supply_12", "supply_23", "supply_34")]
    return supply


def _add_strap(supply: SupplyNet, left: int, right: int, y: int) -> None:
    uprights = (box for layer, box in supply.wires if layer == "met4")
    supply.vias += [
        ("supply_45", _middle(box)[0], y) for box in uprights if left <= box.left < box.right <= right
    ]
    supply.wires.append(("met5", Box(left, y - _STRAP // 2, right, y + _STRAP // 2)))


def _middle(box: Box) -> tuple[int, int]:
    return (box.left + box.right) // 2, (box.bottom + box.top) // 2
