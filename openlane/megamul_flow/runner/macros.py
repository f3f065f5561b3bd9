"""The macros in a finished layout: are they really there, and how do they look from outside?"""

from collections.abc import Iterable
from pathlib import Path

from klayout import db

# OpenRAM's pins and power ring are on these layers: met3, via3 and met4, with their pin shapes and labels.
_SURFACE = [(70, 20), (70, 16), (70, 5), (70, 44), (71, 20), (71, 16), (71, 5)]
_BURIED = [(68, 20), (69, 20)]  # met1 and met2


def read(gds: Path | str) -> db.Layout:
    layout = db.Layout()
    layout.read(str(gds))
    return layout


def intact_copies(layout: db.Layout, name: str, source: Path) -> int:
    """How often the top cell places this macro, or 0 if its geometry is not that of the file ``source``."""
    cell = layout.cell(name)
    original = read(source)
    if cell is None or _census(cell) != _census(original.cell(name)):
        return 0
    return sum(1 for _ in cell.each_parent_inst())


def _census(placed: db.Cell) -> dict[str, tuple[int, str]]:
    """The number and extent of the polygons on each layer, through the whole hierarchy."""
    # Counted in a layout of its own: KLayout would count a cell once for each time that it is placed.
    layout = db.Layout()
    layout.dbu = placed.layout().dbu
    cell = layout.create_cell(placed.name)
    cell.copy_tree(placed)
    counts = {layer: db.Region(cell.begin_shapes_rec(layer)).count() for layer in layout.layer_indexes()}
    return {
        f"{layout.get_info(layer).layer}/{layout.get_info(layer).datatype}": (count, str(cell.dbbox(layer)))
        for layer, count in counts.items()
        if count
    }


def hollow(layout: db.Layout, names: Iterable[str]) -> None:
    """Reduce each macro to what a wire outside can meet.

    That is its real upper metal, and a solid plate over all its lower metal. Bit cells follow rules of
    their own, which Magic does not know.
    """
    for name in names:
        cell = layout.cell(name)
        if cell is None:
            continue
        surface = [layout.layer(*layer) for layer in _SURFACE]
        shapes = [(layer, db.Region(cell.begin_shapes_rec(layer)).merged()) for layer in surface]
        shapes += [(layer, db.Texts(cell.shapes(layer)).dup()) for layer in surface]
        shapes += [(layout.layer(*layer), db.Region(cell.bbox(layout.layer(*layer)))) for layer in _BURIED]
        cell.prune_subcells()
        cell.clear()
        for layer, kept in shapes:
            cell.shapes(layer).insert(kept)
