"""The rules below the wiring, for cells that are each clean and drawn to abut: they must stand in rows."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from klayout import db

from ..geometry.rows import HEIGHT, SITE, CellRun, Master, Rows, contact_at, contacts, stray_li1

Finding = tuple[str, db.Box]

_WELL_GAP = 1650  # nwell's spacing, and its overhang on both sides; implants need less
_LEAST_RUN = 3 * SITE  # which gives each well and implant its width and area
_TAP_REACH = 15_000


def landings(rows: Rows) -> Iterator[Finding]:
    """Routing must not add to li1, so that the cells' own li1 needs no check."""

    @cache
    def on_li1(master: Master, x: int, y: int) -> bool:
        return bool((contact_at(x, y) - master.li1).is_empty())

    yield from (("li1 drawn by the routing", box) for box in stray_li1(rows.top))
    for x, y in contacts(rows.top):
        found = rows.under(x, y)
        if not (found and on_li1(found[1][1], *found[2:])):
            yield "mcon not wholly on a cell's li1", contact_at(x, y).bbox()


def placement(rows: Rows, macros: Sequence[db.Box]) -> Iterator[Finding]:
    """``macros`` are the extents of the macros' wells and diffusion."""
    for run in rows.runs:
        first = rows.runs[0]
        if (run.left - first.left) % SITE or (run.y - first.y) % HEIGHT:
            yield "cell off the sites", run.box
        elif (run.power_y - first.power_y) % (2 * HEIGHT):
            yield "cell upside down in its row", run.box
    covered = db.Region([*(run.box for run in rows.runs), *macros])
    yield from (("cells overlap", each.bbox()) for each in covered.merged(False, 2).each())
    yield from (("gap that breaks the wells", each.bbox()) for each in covered.space_check(_WELL_GAP).each())
    yield from (("row too short", each.bbox()) for each in covered.width_check(_LEAST_RUN).each())
    cells = db.Region([run.box for run in rows.runs])
    for macro in macros:
        for each in (cells & db.Region(macro.enlarged(1, 1))).each():
            yield "cell against a macro", each.bbox()

    wells: dict[tuple[int, str], list[CellRun]] = defaultdict(list)  # two rows share the well along a rail
    for run in rows.runs:
        wells[run.power_y, "nwell"].append(run)
        wells[run.ground_y, "substrate"].append(run)
    for (_, well), runs in wells.items():
        yield from ((f"{well} tap further than 15 µm", box) for box in _untapped(runs))


def _untapped(runs: Sequence[CellRun]) -> Iterator[db.Box]:
    starts, ends = _joined((run.left, run.right) for run in runs)
    reaches = []
    for run in runs:
        well = bisect_right(starts, run.left) - 1
        taps = (left + master.width // 2 for left, master, _ in run.cells if master.is_tap)
        reaches += [(max(x - _TAP_REACH, starts[well]), min(x + _TAP_REACH, ends[well])) for x in taps]
    starts, ends = _joined(reaches)
    for run in runs:
        if (reach := bisect_right(starts, run.left)) and run.right <= ends[reach - 1]:
            continue
        for left, master, mirrored in run.cells:
            if master.diffusion.empty():
                continue
            low = left + (master.width - master.diffusion.right if mirrored else master.diffusion.left)
            reach = bisect_right(starts, low)
            if not reach or low + master.diffusion.width() > ends[reach - 1]:
                yield db.Box(left, run.y, left + master.width, run.y + HEIGHT)


def _joined(spans: Iterable[tuple[int, int]]) -> tuple[list[int], list[int]]:
    """The starts and ends of the spans' union."""
    starts: list[int] = []
    ends: list[int] = []
    for start, end in sorted(spans):
        if ends and start <= ends[-1]:
            ends[-1] = max(ends[-1], end)
        else:
            starts.append(start)
            ends.append(end)
    return starts, ends
