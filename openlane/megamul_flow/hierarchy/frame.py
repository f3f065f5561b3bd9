"""Where the macros, rows and ports of a tile and of a chip lie. Lengths are in nm.

::

    tile:  ───────── write data ─────────┬───────┐     chip:  tile ─┤       ├─ tile
           [macro 2] [macro 1] [macro 0] │       ├            tile ─┤ spine ├─ tile
           ───────── read data ──────────  logic ├ ports      tile ─┤       ├─ tile
           [macro 2] [macro 1] [macro 0] │       ├
           ───────── write data ─────────┴───────┘

All free space is a rectangle or a straight channel off one. The placer and the repeaters take no notice of
macros, and so they need not.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

SITE, ROW = 460, 2720
COLUMN = 2 * SITE  # met4's pitch, to which every width is rounded
STOREY = 10 * ROW  # the pitch of met5's supplies, to which every height is rounded
SUPPLY_RIM = 15 * COLUMN  # at the chip's left and right edges

_HALO = 2 * ROW  # between a macro and the rows
_SLOT = 27 * COLUMN  # between two macros, for their address pins
_LEAST_STRIP = 90 * COLUMN  # beside a tile's ports
_CHANNEL_FILL, SPINE_FILL, _HUB_FILL = 0.19, 0.21, 0.19  # shares of the rows that synthesised cells take
_LINKS_SHARE = 0.14  # of a hypercube's spine, on each side of the hub


class Style(NamedTuple):
    """What a datapath's wires need."""

    write_rows: int  # of each outer channel
    read_rows: int  # of the middle one
    fill: float  # of the tile's logic
    spine_per_lane: int
    is_hypercube: bool = False
    """Its tiles stand in order. The hub and all ports are at the foot, since the head is a cycle away."""


RADIX_2 = Style(18, 26, 0.4, 132_000)  # a lane sends some 170 wires past the hub, beside the hub's own
ANY_MODULUS = RADIX_2._replace(fill=0.26)  # those multipliers need room for wires
HIGH_RADIX = Style(28, 40, 0.49, 200_000, is_hypercube=True)

_ANY_MODULUS_UM2 = 500_000  # of cells, which a radix-2 tile has only with those multipliers


def style_of(has_banks: bool, tile_um2: float) -> Style:
    if has_banks:
        return HIGH_RADIX
    return ANY_MODULUS if tile_um2 > _ANY_MODULUS_UM2 else RADIX_2


class Box(NamedTuple):
    left: int
    bottom: int
    right: int
    top: int


class Placed(NamedTuple):
    x: int
    y: int
    orientation: str  # as in DEF: N, or mirrored left to right (FN) or top to bottom (FS)


@dataclass(frozen=True)
class Frame:
    width: int
    height: int
    macros: dict[str, Placed]
    rows: dict[int, tuple[int, int]]  # the left and right end of each row, by its number from the foot
    ports: dict[str, tuple[str, Box]]  # each one's layer and shape
    logic: Box  # where most cells will be


def tile_frame(
    cells_um2: float,
    macros: Iterable[str],
    size: tuple[int, int],
    ports: Sequence[str],
    style: Style = RADIX_2,
) -> Frame:
    """Each sub-cache or region is a row of macros, and the two rows' read data meet in the channel between.

    The logic lies at the end of long rows, and between short ones.
    """
    lines = [[name for name in macros if re.match(rf"[a-z_]+{number}", name)] for number in range(2)]
    count, pitch = len(lines[0]), _round_up(size[0], COLUMN) + _SLOT
    end = count * pitch + _SLOT
    side = (1 + style.write_rows) * ROW + 2 * _HALO + _round_up(size[1], ROW)
    height = _round_up(max(2 * side + style.read_rows * ROW, (len(ports) + 70) * ROW // 4), STOREY)
    if count > 2:
        width = end + _round_up(max(1e6 * cells_um2 / style.fill / height, _LEAST_STRIP), COLUMN)
        logic = Box(end, 0, width, height)
    else:
        width = end + _LEAST_STRIP
        height = max(height, _round_up(2 * side + 1e6 * cells_um2 / _CHANNEL_FILL / width, STOREY))
        logic = Box(0, side, width, height - side)

    foot = (1 + style.write_rows) * ROW + _HALO
    placed = {
        name: Placed(end - (place + 1) * pitch, y, orientation)
        for line, y, orientation in zip(lines, (foot, height - foot - size[1]), ("N", "FS"), strict=True)
        for place, name in enumerate(sorted(line))
    }

    def left_end(row: int) -> int:
        from_edge = min(row, height // ROW - 1 - row)
        return end if style.write_rows < from_edge < side // ROW else 3 * COLUMN

    rows = {row: (left_end(row), width - 6 * COLUMN) for row in range(1, height // ROW - 1)}
    tracks = _spread(_by_bit(ports, 64), range(8 * ROW + 170, height - 8 * ROW, ROW // 4), most=2)
    shapes = {name: ("met3", Box(width - 900, y - 150, width, y + 150)) for name, y in tracks.items()}
    return Frame(width, height, placed, rows, shapes, logic)


def chip_frame(
    cells_um2: float,
    tiles: Mapping[int, str],
    size: tuple[int, int],
    ports: Sequence[str],
    style: Style = RADIX_2,
) -> Frame:
    """Tiles are stacked on both sides of the spine, with their ports facing it. Two share the left side."""
    sides = 2 if len(tiles) > 2 else 1
    storeys = len(tiles) // sides
    height = storeys * size[1]
    above = [name for name in ports if name.startswith("m_axis") and not style.is_hypercube]
    below = [name for name in ports if name not in above]
    least = (max(len(above), len(below)) + 40) * COLUMN
    spine = _round_up(
        max(1e6 * cells_um2 / SPINE_FILL / height, style.spine_per_lane * len(tiles), least), COLUMN
    )
    left, right = SUPPLY_RIM + size[0], SUPPLY_RIM + size[0] + spine

    in_order = [place // sides + place % sides * storeys for place in range(len(tiles))]
    placed = {
        tiles[number]: Placed(
            right if place % sides else SUPPLY_RIM, place // sides * size[1], "FN" if place % sides else "N"
        )
        for place, number in enumerate(in_order if style.is_hypercube else shuffle_order(len(tiles), sides))
    }
    rows = dict.fromkeys(range(2, height // ROW - 2), (left + 6 * COLUMN, right - 6 * COLUMN))
    shapes = {
        name: ("met2", Box(x - 70, bottom, x + 70, bottom + 900))
        for names, bottom in ((below, 0), (above, height - 900))
        for name, x in _spread(
            _data_in_order(names) if style.is_hypercube else _by_bit(names, 32),
            range(left + 20 * COLUMN + 230, right - 20 * COLUMN, COLUMN),
        ).items()
    }
    width = right + (sides - 1) * size[0] + SUPPLY_RIM
    logic = Box(left, 0, right, height)
    if style.is_hypercube:
        margin = _round_up(_LINKS_SHARE * spine, COLUMN)
        top = _round_up(1e6 * cells_um2 / _HUB_FILL / (spine - 2 * margin), ROW)
        logic = Box(left + margin, 0, right - margin, top) if top < height else logic
    return Frame(width, height, placed, rows, shapes, logic)


def shuffle_order(lanes: int, abreast: int) -> list[int]:
    """The tiles from the foot up, swapped in pairs while that shortens the wires of their results."""

    def length(order: list[int]) -> float:
        storey = {tile: place // abreast for place, tile in enumerate(order)}
        hub, total = (lanes // abreast - 1) / 2, 0.0
        for tile in order:
            for word in range(2):
                ends = (
                    hub,
                    storey[tile],
                    storey[(2 * tile + word) % lanes],
                    storey[(tile + word * lanes) // 2],
                )
                total += max(ends) - min(ends)
        return total

    def swapped(one: int, other: int) -> list[int]:
        return [{one: other, other: one}.get(tile, tile) for tile in order]

    order = list(range(lanes))
    while True:
        best = min((swapped(one, other) for one in range(lanes) for other in range(one + 1)), key=length)
        if length(best) >= length(order):
            return order
        order = best


def _by_bit(ports: Iterable[str], word: int) -> list[str]:
    """Like bits of all words side by side, since they meet in the same gates. Lone wires go between."""

    def place(name: str) -> float:
        bit = re.search(r"\[(\d+)\]", name)
        return int(bit[1]) % word if bit else word / 2 - 0.5

    return sorted(ports, key=place)


def _data_in_order(ports: Sequence[str]) -> list[str]:
    """Bits that share a select lie together, and all the narrow ports in the middle."""
    data = [name for name in ports if "_data_tdata[" in name]
    data = _by_bit(data, len(data))
    return [*data[: len(data) // 2], *(name for name in ports if name not in data), *data[len(data) // 2 :]]


def _spread(ports: Sequence[str], tracks: range, most: int = 4) -> dict[str, int]:
    """Evenly about the middle of the tracks, and at most ``most`` of them apart."""
    used = min(len(tracks), most * len(ports))
    return {name: tracks[(len(tracks) - used) // 2 + n * used // len(ports)] for n, name in enumerate(ports)}


def _round_up(length: float, grid: int) -> int:
    return math.ceil(length / grid) * grid
