"""sky130's wiring layers: their GDS numbers, and their rules in nm as ChipFoundry's decks have them."""

from typing import NamedTuple

Layer = tuple[int, int]

GRID = 5
WIDE = 3000  # metal wider than this keeps a greater distance
NWELL, DIFF, TAP, LI1 = (64, 20), (65, 20), (65, 44), (67, 20)


class Metal(NamedTuple):
    name: str
    layer: Layer
    width: int
    spacing: int
    wide_spacing: int
    area: int
    hole: int


class Cut(NamedTuple):
    """An enclosure is the least on all sides, then the least on two opposite sides."""

    name: str
    layer: Layer
    size: int
    spacing: int
    enclosures: dict[Metal, tuple[int, int]]


MET1, MET2, MET3, MET4, MET5 = METALS = (
    Metal("met1", (68, 20), 140, 140, 280, 83_000, 140_000),
    Metal("met2", (69, 20), 140, 140, 280, 67_600, 140_000),
    Metal("met3", (70, 20), 300, 300, 400, 240_000, 200_000),
    Metal("met4", (71, 20), 300, 300, 400, 240_000, 200_000),
    Metal("met5", (72, 20), 1600, 1600, 1600, 4_000_000, 140_000),
)
MCON, VIA, VIA2, VIA3, VIA4 = CUTS = (
    Cut("mcon", (67, 44), 170, 190, {MET1: (30, 60)}),
    Cut("via", (68, 44), 150, 170, {MET1: (55, 85), MET2: (55, 85)}),
    Cut("via2", (69, 44), 200, 200, {MET2: (40, 85), MET3: (65, 65)}),
    Cut("via3", (70, 44), 200, 200, {MET3: (60, 90), MET4: (65, 65)}),
    Cut("via4", (71, 44), 800, 800, {MET4: (190, 190), MET5: (310, 310)}),
)
STACK = [LI1, *(each.layer for pair in zip(CUTS, METALS, strict=True) for each in pair)]
"""From li1 up to met5. Each conducts to the next."""
