"""Where the blocks lie in a core: as the flow lays out a chip of tiles, or as a sketch. Lengths are in mm."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from megamul_flow.hierarchy import frame
from megamul_rtl.config import ChipConfig
from megamul_sram.area import Outline

HUB = ("control", "port", "routing")

_NM = 1e6


class Size(NamedTuple):
    width: float
    height: float

    @property
    def area(self) -> float:
        return self.width * self.height


class Rectangle(NamedTuple):
    """From the core's top left corner. A macro's has its share of the channels."""

    block: str
    x: float
    y: float
    width: float
    height: float


class Drawing(NamedTuple):
    """The rectangles cover it exactly."""

    size: Size
    rectangles: list[Rectangle]

    def area_of(self, *blocks: str) -> float:
        return sum(each.width * each.height for each in self.rectangles if each.block in blocks)

    def stretched(self, size: Size) -> "Drawing":
        across, down = size.width / self.size.width, size.height / self.size.height
        return Drawing(
            size,
            [Rectangle(b, x * across, y * down, w * across, h * down) for b, x, y, w, h in self.rectangles],
        )


def tile_floorplan(
    macro: Outline, count: int, cells_mm2: float, style: frame.Style = frame.RADIX_2
) -> Drawing:
    """By the flow's own rule: two rows of macros, with the logic between them or at their end."""
    abreast = count // 2
    names = [f"sub_cache_{row}.macro_{place}" for row in range(2) for place in range(abreast)]
    macro_nm = round(1000 * macro.width_um), round(1000 * macro.height_um)
    found = frame.tile_frame(1e6 * cells_mm2, names, macro_nm, ["clk"], style)  # ports always have room
    size = Size(found.width / _NM, found.height / _NM)
    left, top, right, bottom = (edge / _NM for edge in found.logic)

    width, height = (left or size.width) / abreast, top or size.height / 2
    macros = [
        Rectangle("macro", place * width, y, width, height)
        for y in (0, size.height - height)
        for place in range(abreast)
    ]
    return Drawing(size, [*macros, Rectangle("lanes", left, top, right - left, bottom - top)])


def chip_floorplan(
    lanes: int,
    tile: Drawing,
    cells_mm2: Mapping[str, float],
    width: float | None = None,
    style: frame.Style = frame.RADIX_2,
) -> Drawing:
    """Tiles beside a spine that has room for the hub and the lanes' wires, or that fills ``width``."""
    sides = 2 if lanes > 2 else 1
    height, hub = lanes // sides * tile.size.height, sum(cells_mm2[block] for block in HUB)
    if width is None:
        spine = max(hub / frame.SPINE_FILL / height, lanes * style.spine_per_lane / _NM)
        width = sides * tile.size.width + spine + 2 * frame.SUPPLY_RIM / _NM

    rectangles = [
        each._replace(x=width - each.x - each.width if side else each.x, y=each.y + storey * tile.size.height)
        for side in range(sides)
        for storey in range(lanes // sides)
        for each in tile.rectangles
    ]
    spine = width - sides * tile.size.width
    fill = max(frame.SPINE_FILL, hub / spine / height)
    control, port = (cells_mm2[block] / fill / spine for block in ("control", "port"))
    # Room that the cells do not need is there for the links.
    bands = ("control", 0.0, control), ("port", control, control + port), ("routing", control + port, height)
    rectangles += [Rectangle(block, tile.size.width, top, spine, foot - top) for block, top, foot in bands]
    return Drawing(Size(width, height), [each for each in rectangles if each.height > 0])


def sketch(config: ChipConfig, logic: Mapping[str, float], macros: int, pitch: Size) -> Drawing:
    """Rows of tiles with the hub across their middle, as near to square as whole macros allow.

    A tile is a strip of logic with its macros behind it, and the logic faces the hub. ``logic`` is the
    floor that each block's cells take.
    """
    tile_macros = macros // config.lanes
    area = sum(logic.values()) + macros * pitch.area
    shapes = [(tiles, each) for tiles in _divisors(config.lanes) for each in _divisors(tile_macros)]
    squareness = {shape: math.log(shape[0] * shape[1] * pitch.width / math.sqrt(area)) for shape in shapes}
    columns, across = min(shapes, key=lambda s: (round(abs(squareness[s]), 6), abs(s[0] ** 2 - config.lanes)))
    rows, tile_width = config.lanes // columns, across * pitch.width
    width = columns * tile_width

    def strip(block: str) -> tuple[str, int, float]:
        return block, columns, logic[block] / rows / width

    tile = [("macro", columns * across, pitch.height)] * (tile_macros // across) + [
        strip("cache"),
        strip("lanes"),
    ]
    hub_height = sum(logic[block] for block in HUB) / width
    rectangles, y = [], 0.0
    for block, count, height in [*tile * -(-rows // 2), ("hub", 1, hub_height), *tile[::-1] * (rows // 2)]:
        if block == "hub":
            x = 0.0
            for name in HUB:
                rectangles.append(Rectangle(name, x, y, logic[name] / height, height))
                x += logic[name] / height
        else:
            rectangles += [
                Rectangle(block, n * width / count, y, width / count, height) for n in range(count)
            ]
        y += height
    return Drawing(Size(width, y), [each for each in rectangles if each.width * each.height])


def _divisors(number: int) -> list[int]:
    return [divisor for divisor in range(1, number + 1) if number % divisor == 0]
