"""``python -m runner.checks.borders IN.gds TOP OUT.gds`` leaves of each macro its border and its met5.

The border keeps every layer. Prints the boxes, in µm, where the cut may seem to break rules.
"""

import json
import sys

from klayout import db

from ..geometry import macros
from ..geometry.layers import MET5
from ..geometry.rows import placements

_BORDER = 8000  # beyond both of an SRAM's supply rings, and further than any rule reaches from outside
_NEAR_CUT = 1500  # the widest rule below met5 is 1.27 µm


def cut_out(top: db.Cell) -> list[db.Box]:
    layout, insides, additions = top.layout(), [], []
    placed = macros.placed(top)
    for macro in placed:
        inside = macro.bbox().enlarged(-_BORDER, -_BORDER)
        border, places = db.Region(macro.bbox()) - db.Region(inside), list(placements(top, macro))
        insides += [at * inside.enlarged(_NEAR_CUT, _NEAR_CUT) for at in places]
        for layer in layout.layer_indexes():
            window = db.Region(macro.bbox()) if layer == layout.find_layer(*MET5.layer) else border
            near = db.Region()
            near.insert(db.RecursiveShapeIterator(layout, macro, layer, window))
            kept = near & window
            additions += [(layer, kept.transformed(at)) for at in places]
    for macro in placed:
        macro.prune_subcells()
        macro.clear()
    for layer, shapes in additions:
        top.shapes(layer).insert(shapes)
    return insides


if __name__ == "__main__":
    source, name, target = sys.argv[1:]
    whole = macros.read(source)
    boxes = [box.to_dtype(whole.dbu) for box in cut_out(whole.cell(name))]
    saving = db.SaveLayoutOptions()
    saving.select_cell(whole.cell(name).cell_index())
    saving.write_context_info = saving.gds2_write_timestamps = False
    whole.write(target, saving)
    print(json.dumps([[box.left, box.bottom, box.right, box.top] for box in boxes]))
