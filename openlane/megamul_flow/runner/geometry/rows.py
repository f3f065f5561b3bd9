"""The standard cells of a layout, as runs of cells that abut.

Most of a large layout's shapes are the rails of its cells and their contacts. A run needs just two boxes.
"""

import gc
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache

from klayout import db

from .layers import DIFF, LI1, MCON, MET1, STACK, TAP
from .windows import shapes

SITE, HEIGHT = 460, 2720
LIBRARY, FILL = "sky130_fd_sc_hd__", "sky130_fd_sc_hd__fill_"
GAP = "megamul_fill_"  # fill cells side by side
RAIL_CONTACTS = (1001, 0)  # a layer of our own: the strip along each rail in which its mcons lie
_RAIL = 240  # half its width
_WELL_OVERHANG = 190


@contextmanager
def without_collector() -> Iterator[None]:
    """Python's collector would walk millions of tuples over and over, and free none."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


class Master:
    """A library cell, as it was before its rails were taken out."""

    def __init__(self, cell: db.Cell) -> None:
        self.cell, self.name = cell, cell.name
        self.width = cell.bbox().right - _WELL_OVERHANG
        if self.width % SITE or cell.bbox().top != HEIGHT + _RAIL:
            raise ValueError(f"{cell.name} is not one row high and a whole number of sites wide")
        self.li1 = shapes(cell, LI1).merged()
        self.diffusion = shapes(cell, DIFF).bbox()
        self.is_fill = cell.name.startswith((FILL, GAP))
        self.is_tap = "__tapvpwrvgnd_" in cell.name and not shapes(cell, TAP).is_empty()
        self.rails = db.Region([db.Box(0, y - _RAIL, self.width, y + _RAIL) for y in (0, HEIGHT)])
        if not (self.rails - shapes(cell, MET1.layer)).is_empty():
            raise ValueError(f"{cell.name} lacks a rail")


RowCell = tuple[int, Master, bool]  # the left edge, and whether it is mirrored left to right


@dataclass
class CellRun:
    """``flipped`` rows have VPWR at their foot."""

    y: int
    flipped: bool
    left: int
    right: int
    cells: list[RowCell] = field(default_factory=list)

    @property
    def box(self) -> db.Box:
        return db.Box(self.left, self.y, self.right, self.y + HEIGHT)

    @property
    def power_y(self) -> int:
        return self.y if self.flipped else self.y + HEIGHT

    @property
    def ground_y(self) -> int:
        return self.y + HEIGHT if self.flipped else self.y

    def origin(self, placed: RowCell) -> tuple[int, int, int]:
        """KLayout's code for the cell's orientation, and the place of its origin."""
        left, master, mirrored = placed
        return _CODES[mirrored, self.flipped], left + master.width * mirrored, self.ground_y


_CODES = {(False, False): 0, (True, True): 2, (False, True): 4, (True, False): 6}  # r0, r180, m0, m90
_MIRRORS = {code: mirrors for mirrors, code in _CODES.items()}


def placements(top: db.Cell, cell: db.Cell) -> Iterator[db.Trans]:
    index = top.cell_index()
    for parent in cell.each_parent_inst():
        if parent.parent_cell_index() == index:
            instance = parent.child_inst()
            if instance.is_complex():
                raise ValueError(f"{cell.name} is scaled or turned by an odd angle")
            if instance.size() > 1:
                yield from instance.cell_inst.each_trans()
            else:
                yield instance.trans


def children(top: db.Cell) -> list[db.Cell]:
    return [top.layout().cell(index) for index in top.each_child_cell()]


class Rows:
    def __init__(self, top: db.Cell) -> None:
        self.top = top
        self.masters = [Master(cell) for cell in children(top) if cell.name.startswith((LIBRARY, GAP))]
        rows: dict[tuple[int, bool], list[RowCell]] = defaultdict(list)
        for master in self.masters:
            for at in placements(top, master.cell):
                if at.rot not in _MIRRORS:
                    raise ValueError(f"{master.name} stands on its side at {at.disp}")
                (mirrored, flipped), origin = _MIRRORS[at.rot], at.disp
                left = origin.x - master.width * mirrored
                rows[origin.y - HEIGHT * flipped, flipped].append((left, master, mirrored))

        self.runs: list[CellRun] = []
        self._rows: dict[int, list[tuple[list[int], list[tuple[CellRun, RowCell]]]]] = defaultdict(list)
        for (y, flipped), cells in sorted(rows.items()):
            cells.sort(key=lambda placed: placed[0])
            run, members = None, []
            for placed in cells:
                if run is None or placed[0] != run.right:
                    run = CellRun(y, flipped, placed[0], placed[0])
                    self.runs.append(run)
                run.cells.append(placed)
                run.right += placed[1].width
                if not placed[1].is_fill:
                    members.append((run, placed))
            for band in {y // HEIGHT, (y + HEIGHT - 1) // HEIGHT}:
                self._rows[band].append(([placed[0] for _, placed in members], members))

    def under(self, x: int, y: int) -> tuple[CellRun, RowCell, int, int] | None:
        """The cell at a point, unless it is fill, and the point as that cell sees it."""
        for lefts, members in self._rows.get(y // HEIGHT, ()):
            if index := bisect_right(lefts, x):
                run, placed = members[index - 1]
                left, master, mirrored = placed
                if x < left + master.width and run.y <= y < run.y + HEIGHT:
                    return (
                        run,
                        placed,
                        left + master.width - x if mirrored else x - left,
                        abs(y - run.ground_y),
                    )
        return None

    def fold_rails(self) -> None:
        """Leave the cells only the rest of their metal and mcons, and draw each run's rails in one piece."""
        layout = self.top.layout()
        metal, contacts, strips = (layout.layer(*each) for each in (MET1.layer, MCON.layer, RAIL_CONTACTS))
        half = MCON.size // 2
        kept = []
        for master in self.masters:
            sites = [(x, y) for x in range(SITE // 2, master.width, SITE) for y in (0, HEIGHT)]
            regular = db.Region([db.Box(x - half, y - half, x + half, y + half) for x, y in sites])
            own = {layer: shapes(master.cell, layer) for layer in (MET1.layer, MCON.layer)}
            rest = {
                layout.layer(layer, purpose): shapes(master.cell, (layer, purpose))
                for layer, purpose in STACK[3:]
            }
            rest[metal] = own[MET1.layer].merged().not_inside(master.rails)
            rest[contacts] = own[MCON.layer].not_in(regular)
            kept.append((master.cell, rest))
        layout.start_changes()
        for cell, rest in kept:
            cell.clear()
            for index, region in rest.items():
                cell.shapes(index).insert(region)
        for run in self.runs:
            for y in (run.y, run.y + HEIGHT):
                self.top.shapes(metal).insert(db.Box(run.left, y - _RAIL, run.right, y + _RAIL))
                self.top.shapes(strips).insert(db.Box(run.left, y - half, run.right, y + half))
        layout.end_changes()


def contacts(top: db.Cell) -> Iterator[tuple[int, int]]:
    """The centre of each mcon that the routing drew."""
    mcon = top.layout().layer(*MCON.layer)
    for shape in top.shapes(mcon).each():
        centre = shape.bbox().center()
        yield centre.x, centre.y
    for via in vias(top):
        for cut in shapes(via, MCON.layer).each():
            offset = cut.bbox().center()
            for at in placements(top, via):
                centre = at * offset
                yield centre.x, centre.y


def vias(top: db.Cell) -> list[db.Cell]:
    return [cell for cell in children(top) if cell.name.startswith("VIA")]


def stray_li1(top: db.Cell) -> list[db.Box]:
    """Where the routing drew any li1 but the square under an mcon."""
    stray = [shape.bbox() for shape in top.shapes(top.layout().layer(*LI1)).each()]
    for via in vias(top):
        if not (shapes(via, LI1) - shapes(via, MCON.layer)).is_empty():
            stray += [at * via.bbox() for at in placements(top, via)]
    return stray


@cache
def contact_at(x: int, y: int) -> db.Region:
    return db.Region(db.Box(MCON.size, MCON.size).moved(x, y))
