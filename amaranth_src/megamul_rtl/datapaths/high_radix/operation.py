"""What the hub broadcasts to the tiles in each cycle, and what they send back."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib.data import ArrayLayout, StructLayout

from megamul_rtl.arithmetic.pipeline import look_up, wire
from megamul_rtl.datapaths.high_radix.orders import BANKS, bank_of_bit, row_banks
from megamul_rtl.isa.lines.geometry import REGIONS, Geometry
from megamul_rtl.solinas import ORDER_OF_TWO

PAIR = ArrayLayout(64, 2)
"""The two words that a tile handles in a cycle."""

SPOKE_OUT = StructLayout({"words": PAIR, "digits": ArrayLayout(24, 2)})
"""What a tile reads for the outlet: a pair of one region, and the low bits of a pair of the other."""


def bank_words(geometry: Geometry) -> int:
    return geometry.region_lines * geometry.rows(triple=True) // BANKS


def root_order(geometry: Geometry) -> int:
    """The order of the root whose powers a tile's own twiddles need: that of both lengths of a line."""
    return max(ORDER_OF_TWO, 2 * geometry.line_words(triple=True))


def places_layout(geometry: Geometry) -> ArrayLayout:
    """Where a pair lies in one region."""
    address = (bank_words(geometry) - 1).bit_length()
    return ArrayLayout(StructLayout({"enable": 1, "bank": 2, "address": address}), 2)


def accesses_layout(geometry: Geometry) -> ArrayLayout:
    return ArrayLayout(places_layout(geometry), REGIONS)


def mode_layout() -> StructLayout:
    """Steady for a whole pass."""
    return StructLayout(
        {
            "running": 1,
            "columns": 1,
            "inverse": 1,
            "interleaved": 1,  # the chain's length has a factor 3
            "bits": 3,  # log2 of the rest of that length
            "late": 1,
            "region": 1,
            "paired": 1,
            "factor_region": 1,
        }
    )


def factors_layout(geometry: Geometry) -> StructLayout:
    """What a pass multiplies by. It needs no reset."""
    return StructLayout(
        {
            "weights": PAIR,
            "word": 64,  # the shared part of a twiddle
            "tile": geometry.lane_bits,  # whose word it is, in a pass over lines
            "take": 1,
            "advance": 1,  # each tile turns to the word that it took last
            "angles": ArrayLayout(root_order(geometry).bit_length(), 2),
            "start": 1,  # the first pair enters the chain
        }
    )


def operation_layout(geometry: Geometry) -> StructLayout:
    return StructLayout(
        {
            "tick": 1,  # a window begins
            "reads": accesses_layout(geometry),
            "writes": accesses_layout(geometry),
            "mode": mode_layout(),
            "loading": REGIONS,  # this region's writes come from the spoke
            "digits": 1,  # which holds two digits, and not one word
            "unloading": 1,
            "unloaded_region": 1,
        }
    )


def place(m: Module, geometry: Geometry, triple: Any, line: Any, row: Any, enable: Any) -> Any:
    """The place of a row, as one of ``places_layout``. ``line`` counts within its region."""
    line, row = wire(m, line, "line")[: geometry.depth], wire(m, row, "row")[: geometry.row_bits + 2]
    wide, narrow = (look_up(m, row, row_banks(geometry.rows(each)), "bank") for each in (True, False))
    skew = Cat(
        Cat(bit for n, bit in enumerate(line) if bank_of_bit(n) >> half & 1).xor() for half in range(2)
    )
    return Cat(enable, Mux(triple, wide, narrow) ^ skew, line, row[2:])


def in_region(m: Module, geometry: Geometry, *pairs: tuple[Any, Any]) -> Any:
    """A register with accesses to both regions, from pairs of places and the region that each is in.

    It is zero where nothing is accessed, so the engines' accesses can be joined by OR.
    """
    accesses = Signal(accesses_layout(geometry))
    for region in range(REGIONS):
        for word in range(2):
            chosen: Any = 0
            for places, wanted in pairs:
                chosen |= Mux(places[word][0] & (wanted == region), places[word], 0)
            m.d.sync += accesses[region][word].eq(chosen)
    return accesses
