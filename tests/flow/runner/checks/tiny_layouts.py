"""Plants one fault at a time in tiny layouts, and prints what the checks find in each, as JSON.

Run in the flow's environment, in an empty folder, as ``tiny_layouts.py SKY130A``.
"""

import json
import sys
from pathlib import Path

from klayout import db
from runner.checks import drc, lvs
from runner.geometry import macros
from runner.geometry.layers import CUTS, LI1, MCON, MET1, MET2, MET3, MET4, MET5, METALS, VIA4
from runner.geometry.rows import HEIGHT, LIBRARY, SITE
from runner.views.stream_out import stream_out

PDK = Path(sys.argv[1])
CELLS = PDK / "libs.ref/sky130_fd_sc_hd"
EDGE = 600_000  # blocks of windows meet here, for both DRC and LVS
found = {}


def draw(cell, layer, *box):
    cell.shapes(cell.layout().layer(*layer)).insert(db.Box(*box))


def rules(top, **options):
    return sorted({line.split("\t")[0] for line in drc.check(top, **options)})


def wiring(name, *boxes):
    layout = db.Layout()
    top = layout.create_cell("top")
    for each, *box in boxes:
        draw(top, each.layer, *box)
    top.transform(db.Trans(EDGE - 200, EDGE - 200))
    found[name] = rules(top)


# Each rule, just met and just broken.
for short, verdict in ((0, "met"), (5, "broken")):
    for metal in METALS:
        width, gap, wide = metal.width, metal.spacing - short, metal.wide_spacing - short
        square = (metal, -2500, -2500, 0, 0)
        across, up = (metal.spacing * side // 25 * 5 for side in (3, 4))  # a 3-4-5 triangle, rounded down
        cases = {
            "width": [(metal, 0, 0, width - short, 9000)],
            "spacing": [square, (metal, gap, -2500, 2500 + gap, 0)],
            "notch": [square, (metal, gap, -2500, 2500 + gap, 0), (metal, -2500, -4500, 2500 + gap, -2500)],
            "corner": [square, (metal, across + 5 - 2 * short, up + 5 - 2 * short, across + 2500, up + 2500)],
            "area": [(metal, 0, 0, width, -(-metal.area // (5 * width)) * 5 - short)],
            "wide": [(metal, -3005, -9000, 0, 0), (metal, wide, -9000, wide + width, 0)],
            "grid": [(metal, 0, 0, 2500, 2500 + short // 2)],
        }
        if metal != MET5:  # where the spacing rule already forbids so small a hole
            top_edge = metal.hole // 400 - short
            ring = [(-400, -400, 0, 900), (400, -400, 800, 900), (0, -400, 400, 0), (0, top_edge, 400, 900)]
            cases["hole"] = [(metal, *box) for box in ring]
        for rule, boxes in cases.items():
            wiring(f"{metal.name} {rule} {verdict}", *boxes)
    for cut in CUTS:
        size, pitch = cut.size, cut.size + cut.spacing - short
        plates = [(metal, -600, -600, 2900, 2000) for metal in cut.enclosures]
        one = (cut, 0, 0, size, size)
        wiring(f"{cut.name} size {verdict}", *plates, (cut, 0, 0, size + short, size))
        wiring(f"{cut.name} spacing {verdict}", *plates, one, (cut, pitch, 0, pitch + size, size))
        for metal, (least, ends) in cut.enclosures.items():
            others = [plate for plate in plates if plate[0] != metal]
            side = (metal, short - least, -600, 2900, 2000)
            corner = (metal, short - ends, short - ends, 2900, 2000)
            wiring(f"{cut.name} enclosure {metal.name} side {verdict}", *others, one, side)
            wiring(f"{cut.name} enclosure {metal.name} ends {verdict}", *others, one, corner)
wiring("kissing corners", (MET1, -500, -500, 0, 0), (MET1, 0, 0, 500, 500))

library = macros.read(CELLS / "gds/sky130_fd_sc_hd.gds")


def placed(name, *cells, boxes=(), pad=None, **options):
    layout = db.Layout()
    top = layout.create_cell("top")
    for kind, at in cells:
        if not layout.has_cell(LIBRARY + kind):
            layout.create_cell(LIBRARY + kind).copy_tree(library.cell(LIBRARY + kind))
        top.insert(db.CellInstArray(layout.cell(LIBRARY + kind), db.Trans.from_s(at)))
    for layer, *box in boxes:
        draw(top, layer, *box)
    if pad:
        via = layout.create_cell("VIA_pad")
        draw(via, LI1, *pad)
        top.insert(db.CellInstArray(via, db.Trans()))
    found[name] = rules(top, adds_li1=bool(pad), **options)


def landing(x, y):
    return [(MCON.layer, x - 85, y - 85, x + 85, y + 85), (MET1.layer, x - 200, y - 115, x + 200, y + 115)]


ROW = [("tapvpwrvgnd_1", "r0 0,0"), ("inv_1", "r0 460,0")]
placed(
    "row",
    *ROW,
    ("inv_1", "m90 3220,0"),
    ("tapvpwrvgnd_1", "m0 0,5440"),
    ("inv_1", "m0 460,5440"),
    boxes=landing(920, 1190),
)
placed("overlap", *ROW, ("fill_4", "r0 1380,0"))
placed("gap", *ROW, ("fill_4", "r0 2300,0"))
placed("off the sites", *ROW, ("fill_4", "r0 9000,0"))
placed("upside down", *ROW, ("fill_4", "r0 0,2720"))
placed("short row", ROW[0])
placed(
    "far from a tap",
    *ROW,
    *(("fill_8", f"r0 {1840 + 3680 * n},0") for n in range(4)),
    ("inv_1", "r0 16560,0"),
)
placed("tap in another well", *ROW, ("inv_1", "r0 4600,0"))
placed("overhang", *ROW, boxes=landing(845, 1190))
placed("pad in the open", *ROW, boxes=landing(785, 1190), pad=(700, 1105, 870, 1275))
placed("pad near a pin", *ROW, pad=(1000, 1105, 1170, 1275))
placed("pad on two pins", *ROW, pad=(1050, 1105, 1350, 1275))
placed("contact off its pad", *ROW, boxes=landing(775, 1190), pad=(700, 1105, 870, 1275))
placed("li1 wire", *ROW, boxes=[(LI1, 900, 1100, 1300, 1270)])
placed("near a rail", *ROW, boxes=[(MET1.layer, 0, 375, 1000, 515)])
placed("mcon on a rail", *ROW, boxes=[(MCON.layer, 375, -85, 545, 85)])

# A tile, and a chip that has it twice. Both have a via called JOIN, and it is not the same via.
TILE_DEF = """
VERSION 5.8 ; DESIGN tile ; UNITS DISTANCE MICRONS 1000 ; DIEAREA ( 0 0 ) ( 40000 40000 ) ;
ROW row unithd 9200 19040 N DO 20 BY 1 STEP 460 0 ;
VIAS 1 ; - JOIN + RECT met4 ( -800 -800 ) ( 800 800 ) + RECT via4 ( -400 -400 ) ( 400 400 )
  + RECT met5 ( -800 -800 ) ( 800 800 ) ; END VIAS
COMPONENTS 1 ; - tap sky130_fd_sc_hd__tapvpwrvgnd_1 + PLACED ( 9200 19040 ) N ; END COMPONENTS
PINS 2 ;
- VPWR + NET VPWR + SPECIAL + PORT + LAYER met5 ( 2000 9200 ) ( 38000 10800 )
  + LAYER met5 ( 2000 29200 ) ( 38000 30800 ) + FIXED ( 0 0 ) N ;
- A + NET A + PORT + LAYER met3 ( 39000 19850 ) ( 40000 20150 ) + FIXED ( 0 0 ) N ;
END PINS
SPECIALNETS 1 ; - VPWR + ROUTED met4 1600 ( 20000 10000 ) JOIN NEW met4 1600 ( 20000 30000 ) JOIN
  NEW met4 1600 ( 20000 9000 ) ( 20000 31000 ) ; END SPECIALNETS
NETS 2 ; - A + ROUTED met3 ( 35900 20000 ) ( 39500 * ) ;
- own + ROUTED met2 ( 39900 5000 ) ( * 15000 ) ; END NETS
END DESIGN
"""
TILE_LEF = "VERSION 5.8 ; MACRO tile CLASS BLOCK ; ORIGIN 0 0 ; SIZE 40 BY 40 ; END tile END LIBRARY"
CHIP_DEF = """
VERSION 5.8 ; DESIGN chip ; UNITS DISTANCE MICRONS 1000 ; DIEAREA ( 540000 0 ) ( 660000 40000 ) ;
ROW row unithd 590000 0 N DO 40 BY 1 STEP 460 0 ;
VIAS 1 ; - JOIN + RECT met4 ( -900 -900 ) ( 900 900 ) + RECT via4 ( -400 -400 ) ( 400 400 )
  + RECT met5 ( -800 -800 ) ( 800 800 ) ; END VIAS
COMPONENTS 5 ;
- left tile + FIXED ( 540000 0 ) N ; - right tile + FIXED ( 620000 0 ) FN ;
- tap sky130_fd_sc_hd__tapvpwrvgnd_1 + PLACED ( 599200 0 ) N ;
- gate sky130_fd_sc_hd__inv_1 + PLACED ( 594600 0 ) FN ;
- flop sky130_fd_sc_hd__dfxtp_1 + PLACED ( 600120 0 ) N ;
END COMPONENTS
SPECIALNETS 1 ; - VPWR + ROUTED met5 1600 ( 540000 10000 ) ( 660000 * )
  NEW met5 1600 ( 540000 30000 ) ( 660000 * )
  NEW met4 1600 ( 591000 2000 ) ( * 31000 ) NEW met4 0 ( 591000 10000 ) JOIN NEW met4 0 ( 591000 30000 ) JOIN
  NEW met1 0 ( 591000 2720 ) M1M2_PR NEW met2 0 ( 591000 2720 ) M2M3_PR NEW met3 0 ( 591000 2720 ) M3M4_PR
  NEW met3 600 ( 590700 2720 ) ( 591300 * ) ; END SPECIALNETS
NETS 1 ; - link + ROUTED met3 ( 579500 20000 ) ( 620500 * ) NEW met2 ( 595520 20000 ) M2M3_PR
  NEW met2 ( 595520 20000 ) ( * 1190 ) M1M2_PR NEW li1 ( 595520 1190 ) L1M1_PR_MR ; END NETS
END DESIGN
"""
SCHEMATIC = f"""
instance left tile R0 540000 0
instance right tile MY 660000 0
instance tap {LIBRARY}tapvpwrvgnd_1 R0 599200 0
instance gate {LIBRARY}inv_1 MY {594600 + 3 * SITE} 0
instance flop {LIBRARY}dfxtp_1 R0 600120 0
inputs tile A
inputs {LIBRARY}tapvpwrvgnd_1
inputs {LIBRARY}inv_1 A
inputs {LIBRARY}dfxtp_1
net link left/A right/A gate/A
net VPWR left/VPWR right/VPWR tap/VPWR gate/VPWR gate/VPB flop/VPWR flop/VPB
net VGND tap/VGND gate/VGND gate/VNB flop/VGND flop/VNB
"""
Path("tile.lef").write_text(TILE_LEF)
Path("schematic.tsv").write_text(SCHEMATIC.replace(" ", "\t"))
for design, text, more in (("tile", TILE_DEF, []), ("chip", CHIP_DEF, [Path("tile.gds")])):
    Path(f"{design}.def").write_text(text)
    stream_out(
        Path(f"{design}.def"),
        Path(f"{design}.gds"),
        pdk=PDK / "libs.tech/klayout/tech/sky130A.lyt",
        lefs=[
            CELLS / "techlef/sky130_fd_sc_hd__nom.tlef",
            CELLS / "lef/sky130_fd_sc_hd.lef",
            Path("tile.lef"),
        ],
        drawings=[CELLS / "gds/sky130_fd_sc_hd.gds", *more],
    )


def chip(name, spoil, threads=1):
    layouts = [macros.read("chip.gds") for _ in range(2)]
    first, second = (layout.cell("chip") for layout in layouts)
    spoil(first)
    spoil(second)
    found[name] = {
        "tiles": macros.intact_copies(first, "tile", Path("tile.gds")),
        "drc": rules(first, threads=threads),
        "lvs": lvs.compare(lvs.trace(second, Path("schematic.tsv"), threads=threads)),
    }


def adding(*boxes):
    return lambda top: [draw(top, *box) for box in boxes]


def cutting(layer, *box):
    def spoil(top):
        shapes = top.shapes(top.layout().layer(*layer))
        rest = db.Region(shapes) - db.Region(db.Box(*box))
        shapes.clear()
        shapes.insert(rest)

    return spoil


def renaming(old, new):
    return lambda top: setattr(top.layout().cell(old), "name", new)


def moving_a_cut_in_the_tile(top):
    layout = top.layout()
    (via,) = (cell for cell in map(layout.cell, layout.cell("tile").each_child_cell()) if "JOIN" in cell.name)
    via.clear(layout.layer(*VIA4.layer))
    draw(via, VIA4.layer, -395, -400, 405, 400)


chip("chip", adding())
chip("chip on two cores", adding(), threads=2)
chip("near a tile's wire", adding((MET2.layer, 619830, 6000, 619970, 9000)))
chip("on a tile's wire", adding((MET2.layer, 595500, 9000, 620100, 9140)))
chip("over a tile", adding((MET3.layer, 640000, 5000, 641000, 6000)))
chip("near a tile's strap", adding((MET5.layer, 640000, 12000, 645000, 14000)))
chip("strap not fed", cutting(MET5.layer, 610000, 29000, 660000, 31000))
chip("link cut", cutting(MET3.layer, EDGE - 200, 19000, EDGE + 200, 21000))
chip("supply cut", cutting(MET4.layer, 590000, 5000, 592000, 6000))
chip("link on a rail", adding((MET1.layer, 595450, 0, 595590, 1190)))
chip("rails joined", adding((MET1.layer, 592000, 0, 592140, HEIGHT)))
chip("output landed on", adding(*landing(595095, 1190), (MET1.layer, 595000, 1075, 595600, 1305)))
chip("on a cell's own met1", adding((MET1.layer, 595520, 1120, 601000, 1940)))
DETOUR = [(MET1.layer, 595450, 600, 595590, 1190), (MET1.layer, 595450, 600, 602100, 740)]
chip("buried wire landed on", adding(*DETOUR, *landing(602100, 680)))
chip("li1 bridge", adding((LI1, 595000, 1100, 595600, 1270)))
chip("another cell", renaming(f"{LIBRARY}inv_1", f"{LIBRARY}inv_0"))
chip(
    "tap without contacts",
    lambda top: top.layout().cell(f"{LIBRARY}tapvpwrvgnd_1").clear(top.layout().layer(66, 44)),
)
chip("tile changed", moving_a_cut_in_the_tile)

print(json.dumps(found))
