"""Design rules for all that a router or a power mesh draws, in time linear in the layout.

By hand, in the flow's environment: ``python -m runner.checks.drc LAYOUT.gds``. It prints the report.
"""

import argparse
import sys
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

from klayout import db

from ..geometry import macros, windows
from ..geometry.layers import CUTS, GRID, LI1, MCON, MET5, METALS, WIDE, Cut, Layer, Metal
from ..geometry.rows import RAIL_CONTACTS, Rows, children, placements, without_collector
from ..geometry.windows import shapes
from . import row_rules


@without_collector()
def check(top: db.Cell, *, threads: int = 1, adds_li1: bool = False) -> list[str]:
    """A line for each finding: its rule, then its box in µm. This takes the layout apart.

    ``adds_li1`` is for a router whose contacts overhang their pins. All of li1 is then checked, flat.
    """
    rows = Rows(top)
    found = [] if adds_li1 else list(row_rules.landings(rows))
    found += row_rules.placement(rows, macros.well_extents(top))
    found += [("wire over the inside of a tile", box) for box in macros.trespasses(top)]
    insides = macros.tile_insides(top)
    srams = [cell for cell in macros.placed(top) if not macros.is_tile(cell)]
    macros.hollow(top)
    found += li1_rules(top) if adds_li1 else ()
    inherited = {_line(*finding) for sram in srams for finding in _own_findings(top, sram)}
    rows.fold_rails()
    _mark_bare_cuts(top)
    lines = {_line(*finding) for finding in found}
    layers = [RAIL_CONTACTS, *(each.layer for each in (*METALS, *CUTS)), *map(_bare, CUTS)]
    for more in windows.over(top, layers, partial(_check_window, insides=insides), threads):
        lines.update(more)
    return sorted(lines - inherited)


def li1_rules(top: db.Cell) -> Iterator[tuple[str, db.Box]]:
    """LVS starts at met1, so it would miss a contact that joins two shapes of a cell."""
    in_cells = top.begin_shapes_rec(top.layout().layer(*LI1))
    in_cells.unselect_cells("VIA*")
    drawn, contacts = shapes(top, LI1).merged(), shapes(top, MCON.layer)
    rules = {
        "li1 width < 0.17": drawn.width_check(170, shielded=False),
        "li1 spacing < 0.17": _too_close(drawn, 170),
        "li1 that is not one shape of the cells": drawn.not_interacting(db.Region(in_cells), 1, 1),
        "mcon not wholly on li1": contacts - drawn,
    }
    return ((rule, marker.bbox()) for rule, markers in rules.items() for marker in markers.each())


def _own_findings(top: db.Cell, sram: db.Cell) -> Iterator[tuple[str, db.Box]]:
    """What an SRAM's upper metal breaks by itself. That is counted with the findings inside the macro."""
    for metal in METALS:
        for rule, markers in _metal_rules(metal, shapes(sram, metal.layer, sram.bbox()).merge()):
            for marker, at in product((each.bbox() for each in markers.each()), placements(top, sram)):
                yield f"{metal.name} {rule}", at * marker


def _line(rule: str, box: db.Box) -> str:
    return f"{rule}\t" + " ".join(f"{nm / 1000:.3f}" for nm in (box.left, box.bottom, box.right, box.top))


def _check_window(flat: db.Cell, window: db.Box, insides: list[db.Box]) -> list[str]:
    """What is found outside the window, or where a tile was cut open, may be for want of the shapes there."""
    around = window.enlarged(windows.HALO, windows.HALO)
    drawn = {each.layer: shapes(flat, each.layer, around).merge() for each in (*METALS, *CUTS)}
    broken = [
        (f"{metal.name} {rule}", markers)
        for metal in METALS
        if not drawn[metal.layer].is_empty()
        for rule, markers in _metal_rules(metal, drawn[metal.layer])
    ]
    for cut in CUTS:
        if not drawn[cut.layer].is_empty():
            rules = _cut_rules(cut, drawn, shapes(flat, _bare(cut), around))
            broken += [(f"{cut.name} {rule}", markers) for rule, markers in rules]
    strips = shapes(flat, RAIL_CONTACTS, around).sized(db.Vector(0, MCON.spacing))
    broken.append(("mcon too near those of a rail", drawn[MCON.layer].overlapping(strips)))

    lines = []
    for rule, markers in broken:
        for marker in markers.each():
            box = marker.bbox() & window
            if box.empty() or (not rule.startswith(MET5.name) and any(map(box.touches, insides))):
                continue
            lines.append(_line(rule, box))
    return lines


def _metal_rules(metal: Metal, drawn: db.Region) -> Iterator[tuple[str, Any]]:
    yield f"width < {metal.width / 1000}", drawn.width_check(metal.width, shielded=False)
    yield f"spacing < {metal.spacing / 1000}", _too_close(drawn, metal.spacing)
    yield f"area < {metal.area / 1e6}", drawn.with_area(0, metal.area, False)
    yield "off the grid", drawn.grid_check(GRID, GRID)
    yield "slanted", drawn.non_rectilinear()
    yield f"hole < {metal.hole / 1e6}", drawn.holes().with_area(0, metal.hole, False)
    if metal.wide_spacing > metal.spacing:
        wide = drawn.with_bbox_min(WIDE + 1, None, False).sized(-WIDE // 2).sized(WIDE // 2)
        if not wide.is_empty():
            rule = f"spacing < {metal.wide_spacing / 1000} at wide metal"
            near = drawn & wide.sized(metal.wide_spacing)
            yield rule, wide.edges().separation_check(drawn.edges(), metal.wide_spacing)
            yield rule, _too_close(near - wide, metal.wide_spacing)


def _cut_rules(cut: Cut, drawn: dict[Layer, db.Region], bare: db.Region) -> Iterator[tuple[str, Any]]:
    cuts = drawn[cut.layer]
    yield f"size is not {cut.size / 1000}", cuts.with_area(cut.size**2, True) + cuts.non_squares()
    yield f"spacing < {cut.spacing / 1000}", _too_close(cuts, cut.spacing)
    yield "off the grid", cuts.grid_check(GRID, GRID)
    if not bare.is_empty():
        for metal, (least, ends) in cut.enclosures.items():
            rule = f"enclosure by {metal.name} < {least / 1000}, {ends / 1000}"
            yield rule, _unenclosed(bare, drawn[metal.layer], least, ends)


def _too_close(drawn: db.Region, spacing: int) -> db.EdgePairs:
    """Edge against edge: polygon against polygon takes ten times as long on long wires."""
    edges = drawn.edges()
    edges.merged_semantics = False
    return edges.space_check(spacing)


def _unenclosed(cuts: db.Region, metal: db.Region, least: int, ends: int) -> db.Region:
    for margin in (db.Vector(least, ends), db.Vector(ends, least)):
        missing = cuts.sized(margin) - metal
        cuts = cuts.overlapping(missing.sized(margin))
    return cuts


def _bare(cut: Cut) -> Layer:
    return 1002, cut.layer[0]


def _mark_bare_cuts(top: db.Cell) -> None:
    """A cut that its own cell encloses is enclosed wherever that is placed. Mark the few others."""
    layout = top.layout()
    marks = [(top, cut, db.Region(top.shapes(layout.layer(*cut.layer))).dup()) for cut in CUTS]
    for cell in children(top):
        for cut in CUTS:
            cuts = shapes(cell, cut.layer)
            for metal, enclosure in cut.enclosures.items():
                marks.append((cell, cut, _unenclosed(cuts, shapes(cell, metal.layer), *enclosure)))
    for cell, cut, bare in marks:
        cell.shapes(layout.layer(*_bare(cut))).insert(bare)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("gds")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    whole = macros.read(options.gds)
    report = check(whole.top_cell(), threads=options.threads)
    sys.stdout.writelines(f"{line}\n" for line in report)
    sys.exit(bool(report))
