"""A picture of the layout: how densely the transistors and the upper wires cover each pixel.

Drawing the shapes themselves would blot out a large die, where a pixel is twenty tracks wide. So would
met5, which is an even mesh over all of it.
"""

from functools import cache
from math import ceil, sqrt
from operator import add
from pathlib import Path
from typing import Any

from klayout import db, lay
from librelane.common import Path as View
from librelane.state import DesignFormat
from librelane.steps import Step

from ..geometry import macros
from ..geometry.layers import DIFF, MET2, MET3, MET4, Layer
from ..geometry.rows import placements

Cover = list[list[float]]  # the area in each pixel, from the bottom row up

_PIXELS, _FINEST = 1_500_000, 600  # in all, and the least side of one in nm
_BACKGROUND = 0x0B1020
_LAYERS = {  # from the bottom up: the colour, and the opacity at full cover, which few layers come near
    DIFF: (0x2FBF8F, 2.0),
    MET2.layer: (0x3D7DD8, 1.6),
    MET3.layer: (0x9FE4F8, 1.2),
    MET4.layer: (0xE8A33D, 0.9),
}


class Picture(Step):
    id = "Megamul.Picture"
    name = "Picture"
    inputs = (DesignFormat.GDS,)
    outputs = (DesignFormat.KLAYOUT_RENDER,)

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        layout, picture = macros.read(state_in[DesignFormat.GDS]), Path(self.step_dir, "layout.png")
        draw(layout.cell(self.config["DESIGN_NAME"]), picture)
        return {DesignFormat.KLAYOUT_RENDER: View(str(picture))}, {}


def draw(top: db.Cell, picture: Path) -> None:
    pixel = max(_FINEST, round(sqrt(top.bbox().area() / _PIXELS)))
    covers = [_cover(top, layer, pixel) for layer in _LAYERS]
    width, height = len(covers[0][0]), len(covers[0])
    image = lay.PixelBuffer(width, height)
    for y, rows in enumerate(zip(*covers, strict=True)):
        channels = {shift: [float(_BACKGROUND >> shift & 255)] * width for shift in (16, 8, 0)}
        for row, (colour, opacity) in zip(rows, _LAYERS.values(), strict=True):
            full = pixel**2 / opacity
            alphas = [area / full if area < 0.9 * full else 0.9 for area in row]
            for shift, below in channels.items():
                ink = colour >> shift & 255
                channels[shift] = [
                    old + (ink - old) * alpha for old, alpha in zip(below, alphas, strict=True)
                ]
        for x, (red, green, blue) in enumerate(zip(*channels.values(), strict=True)):
            image.set_pixel(x, height - 1 - y, int(red) << 16 | int(green) << 8 | int(blue))
    image.write_png(str(picture))


def _cover(top: db.Cell, layer: Layer, pixel: int) -> Cover:
    """A macro is measured once, and added wherever it is placed. It may be mirrored, but not turned."""
    layout = top.layout()

    @cache
    def of(index: int) -> Cover:
        cell = layout.cell(index)
        box = cell.bbox()
        own, inner = cell.begin_shapes_rec(layout.layer(*layer)), []
        if index == top.cell_index() or macros.is_tile(cell):
            inner = macros.placed(cell)
            own.max_depth = int(layer == DIFF)  # standard cells have none of the other layers
            own.unselect_cells([macro.cell_index() for macro in inner])
        region = db.Region(own)
        region.merged_semantics = False
        size = ceil(box.width() / pixel), ceil(box.height() / pixel)
        cover: Cover = region.rasterize(box.p1, db.Vector(pixel, pixel), *size)
        for macro in inner:
            for at in placements(cell, macro):
                corner, axes = (at * macro.bbox()).p1 - box.p1, at * db.Vector(1, 1)
                x = corner.x // pixel
                for row, more in zip(
                    cover[corner.y // pixel :], of(macro.cell_index())[:: axes.y], strict=False
                ):
                    row[x : x + len(more)] = map(add, row[x : x + len(more)], more[:: axes.x])
        return cover

    return of(top.cell_index())
