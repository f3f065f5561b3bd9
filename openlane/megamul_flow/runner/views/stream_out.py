"""From a DEF to a GDS, with the gaps in its rows filled on the way.

By hand: ``python -m runner.views.stream_out IN.def OUT.gds --pdk SKY130A [--macro MACRO.lef MACRO.gds]``.
"""

import argparse
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from klayout import db

from ..geometry import macros
from ..geometry.rows import FILL, GAP, HEIGHT, SITE, Rows, children, without_collector

_FILL_SITES = (8, 4, 2, 1)


@without_collector()
def stream_out(
    routed: Path, gds: Path, *, pdk: Path, lefs: Sequence[Path], drawings: Sequence[Path]
) -> Counter[str]:
    """``pdk`` is KLayout's technology file. ``drawings`` are the GDS files of the cells and macros.

    Returns how many fill cells of each kind it added.
    """
    technology = db.Technology()
    technology.load(str(pdk))
    options = technology.load_layout_options
    reader = options.lefdef_config
    reader.read_lef_with_def = False
    reader.lef_files = [str(lef.absolute()) for lef in lefs]
    reader.map_file = str(pdk.with_suffix(".map"))
    reader.net_property_name = reader.instance_property_name = reader.pin_property_name = None
    reader.macro_resolution_mode = 2  # an empty cell, in place of the LEF's abstract
    layout = db.Layout(False)
    layout.read(str(routed), options)
    (top,) = (cell for cell in layout.top_cells() if not cell.is_empty() and not cell.name.startswith("VIA"))

    sources = [macros.read(path) for path in drawings]

    def draw(cell: db.Cell) -> db.Cell:
        """Copying renames the cells within, so a tile's vias and library cells stay apart from the chip's."""
        original = next((source.cell(cell.name) for source in sources if source.has_cell(cell.name)), None)
        if original is None:
            raise ValueError(f"there is no GDS for {cell.name}")
        cell.clear()
        cell.copy_tree(original)
        return cell

    @cache
    def fill(sites: int) -> db.Cell:
        return layout.cell(f"{FILL}{sites}") or draw(layout.create_cell(f"{FILL}{sites}"))

    @cache
    def gap(sites: int) -> int:
        """One cell for a whole gap: open space would take several times as many fill cells as all others."""
        cell, x = layout.create_cell(f"{GAP}{sites}"), 0
        for size, count in _fills(sites):
            step = db.Vector(size * SITE, 0)
            cell.insert(db.CellInstArray(fill(size), db.Trans(x * SITE, 0), step, db.Vector(), count, 1))
            x += count * size
        return int(cell.cell_index())

    used = [cell for cell in children(top) if not cell.name.startswith("VIA")]
    for cell in used:
        cell.ghost_cell = False  # or a tile's cell of the same name would be copied into it
    layout.start_changes()  # or each copy measures the whole layout again
    for size in _FILL_SITES:  # before a tile's copy can take the name
        fill(size)
    for cell in used:
        draw(cell)
    layout.end_changes()
    added: Counter[str] = Counter()
    for sites, at in list(_gaps(routed, Rows(top))):
        top.insert(db.CellInstArray(gap(sites), at))
        for size, count in _fills(sites):
            added[f"{FILL}{size}"] += count

    saving = db.SaveLayoutOptions()
    saving.select_cell(top.cell_index())
    saving.format, saving.write_context_info = "GDS2", False
    layout.write(str(gds), saving)
    return added


def _fills(sites: int) -> Iterator[tuple[int, int]]:
    """The size of each kind of cell that fills a gap, and how many."""
    for size in _FILL_SITES:
        count, sites = divmod(sites, size)
        if count:
            yield size, count


def _gaps(routed: Path, rows: Rows) -> Iterator[tuple[int, db.Trans]]:
    """Each stretch of a row that holds no cell: its sites, and its place."""
    taken = defaultdict(list)
    for run in rows.runs:
        taken[run.y].append((run.left, run.right))
    for left, right, y, flipped in _read_rows(routed):
        runs, x = taken[y], left
        for start, end in (*runs[max(bisect_right(runs, (left, 0)) - 1, 0) :], (right, right)):
            if (sites := (min(start, right) - x) // SITE) > 0:
                yield sites, db.Trans(0, flipped, x, y + HEIGHT * flipped)
            x = max(x, end)
            if x >= right:
                break


def _read_rows(routed: Path) -> Iterator[tuple[int, int, int, bool]]:
    with routed.open() as lines:
        for line in lines:
            match line.split():
                case ["ROW", _, "unithd", x, y, orientation, "DO", sites, *_]:
                    yield int(x), int(x) + int(sites) * SITE, int(y), orientation in ("FS", "S")
                case ["COMPONENTS", *_]:
                    return


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("routed", type=Path)
    parser.add_argument("gds", type=Path)
    parser.add_argument("--pdk", type=Path, required=True, help="the folder sky130A")
    parser.add_argument("--macro", type=Path, nargs=2, action="append", default=[], metavar=("LEF", "GDS"))
    given = parser.parse_args()
    library = given.pdk / "libs.ref" / "sky130_fd_sc_hd"
    stream_out(
        given.routed,
        given.gds,
        pdk=given.pdk / "libs.tech/klayout/tech/sky130A.lyt",
        lefs=[
            library / "techlef/sky130_fd_sc_hd__nom.tlef",
            library / "lef/sky130_fd_sc_hd.lef",
            *(lef for lef, _ in given.macro),
        ],
        drawings=[library / "gds/sky130_fd_sc_hd.gds", *(gds for _, gds in given.macro)],
    )
