"""``flatten.py IN.gds OUT.gds KEPT``, run where KLayout is. Magic misreads bit cells unless flat.

It takes hours to read a large flat cell, so the macro is cut into squares, each with a margin of its
neighbours. ``extract.tcl`` drops the margins and joins the rest.
"""

import json
import re
import sys

from klayout import db

# Pins and labels are on no mask. Magic compares each of their shapes with all before it, which takes hours.
_MARK_PURPOSES, _TEXT_LAYER = (5, 16, 59), 83

_SQUARE, _MARGIN = 60_000, 4000  # nm, as extract.tcl has them
_WIRES = [(layer, 20) for layer in range(67, 73)]


def trim(layout: db.Layout, rows: list[int], columns: list[int]) -> None:
    """Keep the lines under test and their neighbours, which they couple to, and name what is probed."""
    array = next(cell for cell in layout.each_cell() if re.search(r"_m\d+_bitcell_array$", cell.name))
    places = [instance.bbox().center() for instance in array.each_inst()]
    kept = []
    for lines, centres in ((rows, {at.y for at in places}), (columns, {at.x for at in places})):
        kept.append(
            {at for number, at in enumerate(sorted(centres)) if any(abs(number - n) <= 1 for n in lines)}
        )
    for instance, at in list(zip(array.each_inst(), places, strict=True)):
        if at.y not in kept[0] and at.x not in kept[1]:
            instance.delete()

    top = layout.top_cell()
    probes = {array: (r"wl_\d_\d+", "")}
    for cell in layout.each_cell():
        if kind := re.search(r"_control_logic(_rw?)$", cell.name):
            probes[cell] = "clk_buf", kind[1]
    for cell, (pattern, suffix) in probes.items():
        placements = db.RecursiveInstanceIterator(layout, top)
        placements.targets = [cell.cell_index()]
        place = placements.trans() * placements.inst_trans()
        for layer in layout.layer_indexes():
            for label in cell.shapes(layer).each(db.Shapes.STexts):
                if re.fullmatch(pattern, label.text_string):
                    at = place * label.text_pos.to_p()
                    top.shapes(layer).insert(db.Text(label.text_string + suffix, at.x, at.y))


def in_squares(macro: db.Cell) -> db.Layout:
    """The top keeps the macro's labels and pins, and a speck of the wire under each label."""
    source, layout = macro.layout(), db.Layout()
    layout.dbu, die = source.dbu, macro.bbox()
    top = layout.create_cell("squares")

    def clipped(layer: int, box: db.Box) -> db.Region:
        found = db.Region()
        found.insert(macro.begin_shapes_rec_overlapping(layer, box))
        return found & db.Region(box)

    drawn = []
    for layer, info in zip(source.layer_indexes(), source.layer_infos(), strict=True):
        if info.datatype in _MARK_PURPOSES or info.layer == _TEXT_LAYER:
            top.shapes(layout.layer(info)).insert(macro.shapes(layer))
        else:
            top.shapes(layout.layer(info)).insert(macro.shapes(layer), db.Shapes.STexts)
            drawn.append((layer, layout.layer(info)))
        for label in macro.shapes(layer).each(db.Shapes.STexts):
            if (wire := (info.layer, 20)) in _WIRES:
                speck = clipped(source.layer(*wire), label.bbox().enlarged(200, 200))
                top.shapes(layout.layer(*wire)).insert(speck)
    for column in range(die.left // _SQUARE, die.right // _SQUARE + 1):
        for row in range(die.bottom // _SQUARE, die.top // _SQUARE + 1):
            square, corner = layout.create_cell(f"square_{column}_{row}"), db.Vector(column, row) * _SQUARE
            box = db.Box(0, 0, _SQUARE, _SQUARE).enlarged(_MARGIN, _MARGIN).moved(corner)
            for layer, copy in drawn:
                square.shapes(copy).insert(clipped(layer, box).moved(-corner))
            top.insert(db.CellInstArray(square.cell_index(), db.Trans(corner)))
    return layout


def main(source: str, flat: str, kept: str) -> None:
    layout = db.Layout()
    layout.read(source)
    if lines := json.loads(kept):
        trim(layout, *lines)
    top = layout.top_cell()
    for inner in top.called_cells():
        for layer in layout.layer_indexes():
            info = layout.get_info(layer)
            is_mark = info.datatype in _MARK_PURPOSES or info.layer == _TEXT_LAYER
            layout.cell(inner).shapes(layer).clear(db.Shapes.SAll if is_mark else db.Shapes.STexts)
    in_squares(top).write(flat)


if __name__ == "__main__":
    main(*sys.argv[1:])
