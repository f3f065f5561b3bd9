"""The macros in a finished layout: are they really there, and how do they look from outside?

A macro is an SRAM, or a tile: a block that was hardened and checked before, and so holds standard cells.
"""

from functools import cache
from pathlib import Path

from klayout import db

from . import wires
from .layers import DIFF, MET1, MET2, MET3, MET4, MET5, METALS, NWELL, STACK, VIA3, VIA4, Layer
from .rows import GAP, LIBRARY, children, placements
from .windows import shapes

_BORDER = 4000  # so much of a tile is kept
_REACH = 3000  # and so far may a wire from outside go into it, below met5
_MET5_PINS = (72, 16)
_LABELS = [(metal.layer[0], 5) for metal in METALS]


def read(gds: Path | str) -> db.Layout:
    layout = db.Layout(False)  # not editable, which is smaller and faster
    layout.read(str(gds))
    return layout


def placed(top: db.Cell) -> list[db.Cell]:
    return [cell for cell in children(top) if not cell.name.startswith((LIBRARY, GAP, "VIA"))]


def is_tile(macro: db.Cell) -> bool:
    return any(LIBRARY in cell.name for cell in children(macro))


def intact_copies(top: db.Cell, name: str, source: Path) -> int:
    """How often the top cell places this macro, or 0 if its geometry is not that of the file ``source``."""
    cell = top.layout().cell(name)
    original = read(source)
    if cell is None or _fingerprint(cell) != _fingerprint(original.cell(name)):
        return 0
    return sum(1 for _ in placements(top, cell))


def _fingerprint(macro: db.Cell) -> int:
    """A hash of every polygon and placement in the hierarchy, whatever their order and the cells' names."""
    layout = macro.layout()

    @cache
    def of(index: int) -> int:
        cell = layout.cell(index)
        parts: list[object] = []
        for layer, info in zip(layout.layer_indexes(), layout.layer_infos(), strict=True):
            if polygons := db.Region(cell.shapes(layer)):
                outlines = polygons.to_s(polygons.count())[1:-1].split(");(")
                parts.append((info.layer, info.datatype, sum(map(hash, outlines))))
        for instance in cell.each_inst():
            array = instance.cell_inst
            child = of(array.cell_index)
            places = array.each_cplx_trans() if array.size() > 1 else (array.cplx_trans,)
            parts += [(child, str(place)) for place in places]
        return hash(str(sum(map(hash, parts))))

    return of(macro.cell_index())


def well_extents(top: db.Cell) -> list[db.Box]:
    layout = top.layout()
    extents = (
        (cell, cell.bbox(layout.layer(*NWELL)) + cell.bbox(layout.layer(*DIFF))) for cell in placed(top)
    )
    return [at * box for cell, box in extents if not box.empty() for at in placements(top, cell)]


def tile_insides(top: db.Cell) -> list[db.Box]:
    """Where the cut that ``hollow`` makes seems to break rules, and no wire from outside can break one."""
    depth = (_BORDER + _REACH) // 2
    tiles = filter(is_tile, placed(top))
    return [at * tile.bbox().enlarged(-depth, -depth) for tile in tiles for at in placements(top, tile)]


def trespasses(top: db.Cell) -> list[db.Box]:
    """What lies over a part of a tile that ``hollow`` takes out."""
    layout = top.layout()
    found = []
    for tile in filter(is_tile, placed(top)):
        for at in placements(top, tile):
            inside = at * tile.bbox().enlarged(-_REACH, -_REACH)
            own = (tile.cell_index(), at)
            for instance in top.each_overlapping_inst(inside):
                below = (instance.bbox(layout.layer(*layer)) & inside for layer in STACK[:-1])
                if (instance.cell_index, instance.trans) != own:
                    found += [box for box in below if not box.empty()][:1]
            for layer in STACK[:-1]:
                over = top.shapes(layout.layer(*layer)).each_overlapping(inside)
                found += [shape.bbox() & inside for shape in over]
    return found


def hollow(top: db.Cell) -> None:
    """Reduce each macro to what a wire outside can meet."""
    layout = top.layout()
    reduced = []
    for cell in placed(top):
        kept = _tile_border(cell) if is_tile(cell) else _sram_surface(cell)
        kept |= {layer: _labels(cell, layer) for layer in _LABELS}
        if is_tile(cell):
            kept[_LABELS[-1]] = _strap_labels(cell)
        reduced.append((cell, kept))
    for cell, kept in reduced:
        cell.prune_subcells()
        cell.clear()
        for layer, drawn in kept.items():
            cell.shapes(layout.layer(*layer)).insert(drawn)


def _labels(cell: db.Cell, layer: Layer) -> db.Texts:
    texts = cell.shapes(cell.layout().layer(*layer)).each(db.Shapes.STexts)
    return db.Texts([shape.text for shape in texts])


def _strap_labels(tile: db.Cell) -> db.Texts:
    """A supply has one label and many straps. Label every strap that is a pin, so that each must be fed."""
    chain = [MET4.layer, VIA4.layer, MET5.layer]
    named = [probe for probe in wires.labels(tile) if probe[1] in chain]
    centres = [pin.bbox().center() for pin in tile.shapes(tile.layout().layer(*_MET5_PINS)).each()]
    probes = [*named, *(("", MET5.layer, at.x, at.y) for at in centres)]
    numbered = [(str(number), *probe[1:]) for number, probe in enumerate(probes)]
    labels = _labels(tile, _LABELS[-1])
    for group in wires.joined({layer: shapes(tile, layer) for layer in chain}, [chain], numbered):
        on_wire = [probes[int(number)] for number in group]
        for name in {probe[0] for probe in on_wire} - {""}:
            for _, _, x, y in (probe for probe in on_wire if not probe[0]):
                labels.insert(db.Text(name, x, y))
    return labels


def _sram_surface(cell: db.Cell) -> dict[Layer, db.Region]:
    """The real upper metal, with the pins and the power ring, and a solid plate over all the lower metal.

    Bit cells follow rules of their own.
    """
    surface = {each.layer: shapes(cell, each.layer).merged() for each in (MET3, VIA3, MET4, VIA4, MET5)}
    plates = {metal.layer: cell.bbox(cell.layout().layer(*metal.layer)) for metal in (MET1, MET2)}
    return surface | {layer: db.Region(box) for layer, box in plates.items()}


def _tile_border(cell: db.Cell) -> dict[Layer, db.Region]:
    """The real wires near the edge, and all of met5."""
    border = db.Region(cell.bbox()) - db.Region(cell.bbox().enlarged(-_BORDER, -_BORDER))
    kept = {MET5.layer: shapes(cell, MET5.layer).merged()}
    for layer in STACK[2:-1]:
        near = db.Region()
        near.insert(db.RecursiveShapeIterator(cell.layout(), cell, cell.layout().layer(*layer), border))
        kept[layer] = near & border
    return kept
