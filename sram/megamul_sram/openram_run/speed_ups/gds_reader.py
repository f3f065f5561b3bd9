"""Speeds up reading back the layout, which OpenRAM writes to a GDS file three times to look at it."""

import math
from functools import cache
from typing import Any

import numpy as np
from openram import tech
from openram.gdsMill.gdsMill import VlsiLayout
from openram.gdsMill.gdsMill.vlsiLayout import sameLPP

Layer = tuple[int, Any]  # GDS layer and purpose
Placement = tuple[str, Any, Any, Any]  # a cell's name, its origin and its two axes, as 3 × 1 arrays

_stock_label_pins = VlsiLayout.processLabelPins
_stock_grow_boundary = VlsiLayout.measureSizeInStructure


def install() -> None:
    VlsiLayout.populateCoordinateMap = _list_placements
    VlsiLayout.processLabelPins = _label_pins
    VlsiLayout.getAllShapes = _all_shapes
    VlsiLayout.measureSizeInStructure = _grow_boundary


def _list_placements(layout: Any) -> None:
    """List every placed cell, depth first. All that is inside a cell is moved in one step."""

    @cache
    def flatten(name: str) -> tuple[list[str], Any]:
        """The names of a cell and all below it, and for each a matrix of its two axes and its origin."""
        names, frames = [name], [np.eye(3)[np.newaxis]]
        for child in layout.structures[name].srefs:
            inner_names, inner = flatten(child.sName)
            angle = math.radians(float(child.rotateAngle or 0))
            cos, sin, (x, y) = math.cos(angle), math.sin(angle), child.coordinates
            rotate = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
            mirror_and_move = np.array([[1, 0, x], [0, -1 if child.transFlags[0] else 1, y], [0, 0, 1]])
            names += inner_names
            frames.append(mirror_and_move @ (rotate @ inner))
        return names, np.concatenate(frames)

    names, frames = flatten(layout.rootStructureName)
    layout.xyTree = list(zip(names, frames[:, :, 2:], frames[:, :, :1], frames[:, :, 1:2], strict=True))


def _label_pins(layout: Any, layer: Layer) -> None:
    """Record the shapes under each label of the top cell. Most layers have no label."""
    labels = layout.getTexts(layer)
    names = [label.textString.removesuffix("\x00") for label in labels]
    if any(name in tech.layer_override for name in names):  # well taps, which only library cells label
        _stock_label_pins(layout, layer)
    elif labels:
        shapes = layout.getAllShapes(layer)
        left, bottom, right, top = np.array([shape[:4] for shape in shapes]).reshape(-1, 4).T
        for name, label in zip(names, labels, strict=True):
            x, y = (coordinate * layout.units[0] for coordinate in label.coordinates[0])
            under = np.flatnonzero((left <= x) & (x <= right) & (bottom <= y) & (y <= top))
            layout.pins.setdefault(name, []).append([(layer, shapes[index]) for index in under])


def _all_shapes(layout: Any, layer: Layer) -> list[list[float]]:
    """Every shape on a layer, flattened, in µm. Each cell is searched once, not once per placement."""
    outlines = {
        name: [
            boundary.coordinates
            for boundary in cell.boundaries
            if sameLPP((boundary.drawingLayer, boundary.purposeLayer), layer)
        ]
        for name, cell in layout.structures.items()
    }
    shapes: set[tuple[float, ...]] = set()  # its order is the order in which the router meets them
    for placement in layout.xyTree:
        in_cell = outlines[str(placement[0])]
        if any(len(outline) != 5 for outline in in_cell):  # polygons, as in the flip-flop
            shapes.update(layout.getShapesInStructure(layer, placement))
        elif in_cell:
            shapes.update(_place([(*outline[0], *outline[2]) for outline in in_cell], placement))
    unit = layout.units[0]
    return [[coordinate * unit for coordinate in shape] for shape in shapes]


def _grow_boundary(layout: Any, placement: Placement, boundary: list[Any]) -> Any:
    """Widen ``boundary`` to hold a placed cell."""
    # OpenRAM takes an edge at zero for no boundary at all. Leave it to do that until no edge can reach zero.
    if not (all(boundary) and boundary[0] < 0 < boundary[2] and boundary[1] < 0 < boundary[3]):
        return _stock_grow_boundary(layout, placement, boundary)
    cell = layout.structures[str(placement[0])]
    if not cell.boundaries:
        return boundary
    if not hasattr(cell, "extent"):
        xs, ys = zip(*(shape.coordinates[k] for shape in cell.boundaries for k in (0, 2)), strict=True)
        cell.extent = min(xs), min(ys), max(xs), max(ys)
    ((left, bottom, right, top),) = _place([cell.extent], placement)
    return [min(boundary[0], left), min(boundary[1], bottom), max(boundary[2], right), max(boundary[3], top)]


def _place(rectangles: list[tuple[float, ...]], placement: Placement) -> list[tuple[float, ...]]:
    _, origin, u, v = placement
    x, y, ux, uy, vx, vy = origin.item(0), origin.item(1), u.item(0), u.item(1), v.item(0), v.item(1)
    placed: list[tuple[float, ...]] = []
    for x0, y0, x1, y1 in rectangles:
        xs, ys = (x0 * ux + y0 * vx, x1 * ux + y1 * vx), (x0 * uy + y0 * vy, x1 * uy + y1 * vy)
        placed.append((min(xs) + x, min(ys) + y, max(xs) + x, max(ys) + y))
    return placed
