"""Keeps the router's pins, blockages and vias in lists indexed by place, so a shape meets only neighbours.

The router stores each shape inflated by its spacing rule, with the drawn metal as its *core*. A core lies
inside its shape, so searching by the inflated outline misses nothing.
"""

from collections.abc import Collection
from importlib import import_module
from typing import Any

from openram.base.vector import vector
from openram.router.graph import graph
from openram.router.graph_shape import graph_shape
from openram.router.router import router
from openram.tech import drc

from .shape_list import Shape, ShapeList, box_of

_GRID_DECIMALS = len(str(drc["grid"]).partition(".")[2])

_stock_init = router.__init__
_stock_find_blockages = router.find_blockages
_stock_merge_shapes = router.merge_shapes
_stock_contained = graph_shape.contained_by_any
_stock_core_contained = graph_shape.core_contained_by_any


def install() -> None:
    for module in ("graph", "graph_shape", "router"):
        vars(import_module(f"openram.router.{module}"))["snap"] = _snap
    router.__init__ = _init
    router.find_blockages = _find_blockages
    router.merge_shapes = _merge_shapes
    router.convert_vias = _name_vias
    router.convert_blockages = _name_blockages
    graph_shape.contained_by_any = lambda shape, others: _stock_contained(shape, _near(shape, others))
    graph_shape.core_contained_by_any = lambda shape, others: _stock_core_contained(
        shape, _near(shape.get_core(), others)
    )
    graph.find_graph_blockages = _find_graph_blockages
    graph.find_graph_vias = lambda maze, region: _gather(maze.router.vias, region, maze.graph_vias)


def _snap(value: Any) -> Any:
    """Round a length or a point, without counting the grid's decimals anew each time."""
    if isinstance(value, vector):
        return vector(round(value.x, _GRID_DECIMALS), round(value.y, _GRID_DECIMALS))
    return round(value, _GRID_DECIMALS)


def _init(self: Any, *arguments: Any) -> None:
    _stock_init(self, *arguments)
    self.blockages, self.vias = ShapeList(), ShapeList()


def _find_blockages(self: Any, *arguments: Any) -> None:
    if not isinstance(self.all_pins, ShapeList):  # every pin has been found by the first call
        self.all_pins = ShapeList(self.all_pins)
    _stock_find_blockages(self, *arguments)


def _near(shape: Shape, others: ShapeList | Collection[Shape]) -> Collection[Shape]:
    return others.touching(box_of(shape)) if isinstance(others, ShapeList) else others


def _merge_shapes(self: Any, merger: Shape, shapes: ShapeList | set[Shape]) -> None:
    """In one pass over ``shapes``, let ``merger`` swallow each that it contains or lines up with."""
    if not isinstance(shapes, ShapeList):
        _stock_merge_shapes(self, merger, shapes)
        return
    core = merger.get_core()
    ahead = shapes.serials_touching(box_of(core))
    while ahead:
        serial = ahead.pop(0)
        shape = shapes[serial]
        if core.contains(shape.get_core()):
            shapes.remove(shape)
        elif core.aligns(shape.get_core()):
            merger.bbox([shape])
            core.bbox([shape.get_core()])
            shapes.remove(shape)
            ahead = [later for later in shapes.serials_touching(box_of(core)) if later > serial]


def _name_vias(self: Any) -> None:
    """Give each via the name of the pin that it touches, on either layer."""
    for via in self.vias:
        if pins := self.all_pins.touching(box_of(via.get_core())):
            via.rename(pins[0].name)


def _name_blockages(self: Any) -> None:
    """Give each blockage the name of the pin that it touches, directly or through a via."""
    for blockage in self.blockages:
        core = blockage.get_core()
        names = [pin.name for pin in self.all_pins.touching(box_of(core)) if core.overlaps(pin)] or [
            via.name
            for via in self.vias.touching(box_of(core))
            if via.name != "via" and core.xoverlaps(via.get_core()) and core.yoverlaps(via.get_core())
        ]
        if names:
            blockage.rename(names[0])


def _find_graph_blockages(maze: Any, region: Shape) -> None:
    _gather(maze.router.blockages, region, maze.graph_blockages)
    for end in (maze.source, maze.target):  # a pin on the ring or the border has no metal yet
        if not any(end == blockage.get_core() for blockage in maze.graph_blockages):
            maze.graph_blockages.append(end)


def _gather(shapes: ShapeList, region: Shape, gathered: list[Shape]) -> None:
    """Add the shapes in ``region`` to ``gathered``, leaving out any whose twin is there already."""
    seen = {(box_of(shape), shape.lpp) for shape in gathered}
    for shape in shapes.touching(box_of(region)):
        outline = box_of(shape), shape.lpp
        if outline not in seen:
            seen.add(outline)
            gathered.append(shape)
