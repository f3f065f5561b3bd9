"""The power mesh: rails on met1, upright straps on met4, and level ones on met5. Lengths are in nm.

met5 runs across the whole die, and the chip's straps lie exactly on those of its tiles. A chip is fed at its
left and right edges, or from above through bumps, for which the straps are wider.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from .frame import COLUMN, ROW, SITE, STOREY, Box, Frame

NETS = ("VGND", "VPWR")  # in the order of the rails

_RAIL, _UPRIGHT, _LEVEL, _BAR = 480, 1600, 9600, 3000  # widths
_UPRIGHT_PITCH = 150 * COLUMN
_LIFT = 170  # from a rail to the nearest met3 track, on which a stack of vias then blocks only that one

_LEAST_BUMP_PITCH = 180_000
_BUMP_COLUMN = 400_000  # a strap has a bump in every fourth
_BUMP_COLUMNS = (0, 2, 1, 3)  # of four straps in turn, so that the nearest bumps are four straps apart
_BUMP_MARGIN = 3000  # from a bump's opening to its strap's edge
_PAIRED_WIDTH, _PAIRED_PITCH = 33_600, 36_000


class LevelStraps(NamedTuple):
    """The middle of each strap on met5. The two nets take turns."""

    heights: Sequence[int]
    width: int


def narrow_straps(height: int) -> LevelStraps:
    return LevelStraps(range(STOREY // 4, height, STOREY // 2), _LEVEL)


def bump_straps(tile_height: int, tiles: int = 1) -> LevelStraps:
    """They cover 70% of met5, as the narrow ones do."""
    count = 2 * (tile_height // (_LEAST_BUMP_PITCH // 2))
    pitch = tile_height // count // 20 * 20
    heights = [tile * tile_height + pitch // 2 + n * pitch for tile in range(tiles) for n in range(count)]
    return LevelStraps(heights, pitch * 7 // 200 * 20)


def paired_bump_straps(tile_height: int, tiles: int = 1) -> LevelStraps:
    """A pair lies over each of a tile's channels, which may be too narrow for two straps at an even pitch."""
    span = tile_height - 2 * _PAIRED_PITCH
    gaps = 2 * (span // (2 * (_LEAST_BUMP_PITCH - 2 * _PAIRED_PITCH)))
    heights = [
        tile * tile_height + span * pair // gaps // 20 * 20 + _PAIRED_PITCH // 2 + net * _PAIRED_PITCH
        for tile in range(tiles)
        for pair in range(gaps + 1)
        for net in range(2)
    ]
    return LevelStraps(heights, _PAIRED_WIDTH)


def _cuts(layer: str, half: int, places: Sequence[tuple[int, int]]) -> list[tuple[str, Box]]:
    return [(layer, Box(x - half, y - half, x + half, y + half)) for x, y in places]


def _lifted(half_width: int, half_height: int) -> Box:
    return Box(-half_width, _LIFT - half_height, half_width, _LIFT + half_height)


_ON_RAIL, _ON_TRACK = ([(x, y) for x in (-SITE, 0, SITE)] for y in (0, _LIFT))
VIAS: dict[str, list[tuple[str, Box]]] = {
    "supply_12": [
        ("met1", Box(-620, -130, 620, 130)),
        *_cuts("via", 75, _ON_RAIL),
        ("met2", Box(-620, -160, 620, 160)),
    ],
    "supply_23": [("met2", _lifted(620, 185)), *_cuts("via2", 100, _ON_TRACK), ("met3", _lifted(650, 165))],
    "supply_34": [("met3", _lifted(650, 165)), *_cuts("via3", 100, _ON_TRACK), ("met4", _lifted(625, 165))],
    "supply_45": [
        ("met4", Box(-600, -3600, 600, 3600)),
        *_cuts("via4", 400, [(0, y) for y in (-3000, -1000, 1000, 3000)]),
        ("met5", Box(-800, -3800, 800, 3800)),
    ],
}


@dataclass
class SupplyNet:
    """One net's metal. ``ports`` are where the level above feeds it."""

    wires: list[tuple[str, Box]] = field(default_factory=list)
    vias: list[tuple[str, int, int]] = field(default_factory=list)
    ports: list[tuple[str, Box]] = field(default_factory=list)


def tile_mesh(frame: Frame, rings: Mapping[str, Sequence[Box]], straps: LevelStraps) -> dict[str, SupplyNet]:
    """``rings`` are the upright met4 sides of the macros' own supplies, by net."""
    mesh = {net: _draw(frame, net, rings[net], straps) for net in NETS}
    for supply in mesh.values():
        supply.ports = [wire for wire in supply.wires if wire[0] == "met5"]
    return mesh


def chip_mesh(frame: Frame, straps: LevelStraps) -> dict[str, SupplyNet]:
    """The chip is fed at a bar down its left edge and one down its right."""
    mesh = {}
    for net, inset in zip(NETS, (8000, 3000), strict=True):
        bars = [Box(x - _BAR // 2, 0, x + _BAR // 2, frame.height) for x in (inset, frame.width - inset)]
        supply = mesh[net] = _draw(frame, net, bars, straps)
        supply.ports = [("met4", bar) for bar in bars]
        supply.wires += supply.ports
    return mesh


def bumped_mesh(frame: Frame, straps: LevelStraps) -> dict[str, SupplyNet]:
    """The chip's ports are the squares on which its bumps stand."""
    mesh = {net: _draw(frame, net, (), straps) for net in NETS}
    half = straps.width // 2 - _BUMP_MARGIN
    columns = range(
        frame.width % _BUMP_COLUMN // 20 * 10 + _BUMP_COLUMN // 2,
        frame.width - _BUMP_COLUMN // 4,
        _BUMP_COLUMN,
    )
    for number, y in enumerate(straps.heights):
        places = columns[_BUMP_COLUMNS[number % 4] :: 4]
        mesh[NETS[number % 2]].ports += [
            ("met5", Box(x - half, y - half, x + half, y + half)) for x in places
        ]
    return mesh


def _draw(frame: Frame, net: str, others: Sequence[Box], straps: LevelStraps) -> SupplyNet:
    supply, parity = SupplyNet(), NETS.index(net)
    rails = {}
    for number in range(parity, max(frame.rows) + 2, 2):
        if beside := [frame.rows[row] for row in (number - 1, number) if row in frame.rows]:
            rails[number * ROW] = min(left for left, _ in beside), max(right for _, right in beside)
    supply.wires += [
        ("met1", Box(left, y - _RAIL // 2, right, y + _RAIL // 2)) for y, (left, right) in rails.items()
    ]

    uprights = list(others)
    for x, ys in _uprights(rails, parity):
        bottom = ROW // 2 if ys[0] <= 2 * ROW else ys[0] - 400  # far enough to meet the first level strap
        uprights.append(Box(x - _UPRIGHT // 2, bottom, x + _UPRIGHT // 2, ys[-1] + 400))
        supply.wires.append(("met4", uprights[-1]))
        supply.vias += [(via, x, y) for y in ys for via in ("supply_12", "supply_23", "supply_34")]

    half, spare = straps.width // 2, (straps.width // _LEVEL - 1) // 2
    for middle in straps.heights[parity::2]:
        supply.wires.append(("met5", Box(1000, middle - half, frame.width - 1000, middle + half)))
        for y in range(middle - spare * _LEVEL, middle + spare * _LEVEL + 1, _LEVEL):
            crossed = (box for box in uprights if box.bottom + 3600 <= y <= box.top - 3600)
            supply.vias += [("supply_45", (box.left + box.right) // 2, y) for box in crossed]
    return supply


def _uprights(rails: Mapping[int, tuple[int, int]], parity: int) -> Iterator[tuple[int, list[int]]]:
    """Each strap's place and the rails that it feeds. It lies midway between two met4 tracks."""
    left, right = min(left for left, _ in rails.values()), max(right for _, right in rails.values())
    for x in range(right - (40 + 4 * parity) * COLUMN + 3 * SITE // 2, left + COLUMN, -_UPRIGHT_PITCH):
        reached = {y: start + COLUMN < x for y, (start, _) in rails.items()}
        yield from ((x, list(ys)) for reaches, ys in groupby(reached, reached.get) if reaches)
