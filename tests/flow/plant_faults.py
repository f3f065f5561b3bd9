"""Spoils a GDS. Run in the flow's environment as ``plant_faults.py GOOD.gds SPOILED.gds MACRO``."""

import json
import sys
from itertools import pairwise

from klayout import db

good, spoiled, macro = sys.argv[1:]
layout = db.Layout()
layout.read(good)
top = layout.top_cell()
met2, met4, poly = layout.layer(69, 20), layout.layer(71, 20), layout.layer(66, 20)

# Ports on the upper edge, from left to right.
labels = [shape.text for shape in top.shapes(layout.layer(69, 5)).each() if shape.is_text()]
ports = sorted((label for label in labels if label.y > top.bbox().center().y), key=lambda label: label.x)

# A short: a bridge between the two ports that are closest together.
left, right = min(pairwise(ports), key=lambda pair: pair[1].x - pair[0].x)
top.shapes(met2).insert(db.Box(left.x, left.y - 100, right.x, left.y + 100))

# An open: a gap in the wire just below another port.
cut = next(port for port in ports if port.string not in (left.string, right.string))
wires = db.Region(top.shapes(met2)) - db.Region(db.Box(cut.x - 300, cut.y - 700, cut.x + 300, cut.y - 300))
top.shapes(met2).clear()
top.shapes(met2).insert(wires)

# A spacing error: two plates in the empty corner, 0.1 µm apart where met4 needs 0.3.
top.shapes(met4).insert(db.Box(0, 0, 1000, 1000))
top.shapes(met4).insert(db.Box(1100, 0, 2100, 1000))

# Another, on met3, between a plate and the macro's supply ring.
(ring,) = (each.bbox() for each in top.each_inst() if each.cell.name == macro)
top.shapes(layout.layer(70, 20)).insert(db.Box(1000, 1000).moved(ring.right + 600, ring.bottom + 800))

# A macro that lost its gates.
for cell in layout.cell(macro).called_cells():
    layout.cell(cell).shapes(poly).clear()

layout.write(spoiled)
print(json.dumps({"shorted": [left.string, right.string], "cut": cut.string}))
