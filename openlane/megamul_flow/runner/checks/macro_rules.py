"""Width and spacing inside a macro, checked hierarchically so that an array costs little more than its cell.

Magic's full check takes many minutes on a macro, and buries what matters under false findings in the bit
cells, which the foundry drew to rules of their own.
"""

from collections.abc import Iterator

from klayout import db

_BIT_CELLS = (81, 2)  # areaid.ce

# The layer's GDS number, then its least width and least spacing in µm outside the bit cells.
_RULES = {
    "nwell": ((64, 20), 0.84, 1.27),
    "diff": ((65, 20), 0.15, 0.27),
    "tap": ((65, 44), 0.15, 0.27),
    "poly": ((66, 20), 0.15, 0.21),
    "nsdm": ((93, 44), 0.38, 0.38),
    "psdm": ((94, 20), 0.38, 0.38),
    "npc": ((95, 20), 0.27, 0.27),
    "licon": ((66, 44), 0.17, 0.17),
    "li1": ((67, 20), 0.17, 0.17),
    "mcon": ((67, 44), 0.17, 0.19),
    "met1": ((68, 20), 0.14, 0.14),
    "via": ((68, 44), 0.15, 0.17),
    "met2": ((69, 20), 0.14, 0.14),
    "via2": ((69, 44), 0.2, 0.2),
    "met3": ((70, 20), 0.3, 0.3),
    "via3": ((70, 44), 0.2, 0.2),
    "met4": ((71, 20), 0.3, 0.3),
}


def findings(layout: db.Layout, macro: str) -> Iterator[tuple[str, int]]:
    """Each rule that is broken, and how often. Findings in the bit cells are counted apart."""
    store = db.DeepShapeStore()

    def shapes(layer: tuple[int, int], *, arrays: bool = True) -> db.Region:
        every = layout.cell(macro).begin_shapes_rec(layout.layer(*layer))
        if not arrays:
            every.unselect_cells("*_bitcell_array")
        return db.Region(every, store)

    bit_cells = shapes(_BIT_CELLS)
    bit_cells.merged_semantics = False
    for name, (layer, width, spacing) in _RULES.items():
        # Bit lines merge across a whole array, which undoes the hierarchy and takes minutes.
        drawn = shapes(layer, arrays=name not in ("met1", "met2"))
        checks = (("width", drawn.width_check, width), ("spacing", drawn.space_check, spacing))
        for rule, check, least in checks:
            found = check(round(least / layout.dbu)).polygons(1)
            found.merged_semantics = False
            total, excused = found.count(), found.interacting(bit_cells).count()
            counts = {"": total - excused, ", in bit cells": excused}
            yield from (
                (f"{name} {rule} {least} µm{where}", count) for where, count in counts.items() if count
            )
