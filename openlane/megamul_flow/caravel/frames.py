"""Where the cells of a bank lie, and the banks, rows and ports of the wrapper. Lengths are in nm.

::

    ═══════════╦═══════════   a band of rows along the pads, and a mast down from it
               ║
        bank ┌─╨─┐ bank       a sub-cache on each side of the logic
        bank │   │ bank
    ═════════╧═══╧═════════   a band along the Wishbone pins

The rest has no rows, which keeps the foundry's checks short.
"""

import math
from collections.abc import Mapping, Sequence

from ..hierarchy.frame import COLUMN, ROW, SITE, Box, Frame, Placed
from ..synthesis import latch_bank
from ..synthesis.latch_bank import BankArray
from .mesh import PITCH

MOST_BANKS = 12
"""On each side. Sixteen would reach the band along the pads."""

_WIDTH, _HEIGHT = 2_920_000, 3_520_000
_MARGIN = 6 * COLUMN  # between rows and an outline
_FIRST_ROW, _LAST_ROW, _BAND_ROWS = 4, 1289, 8
_FIRST_BANK_ROW, _BANK_GAP_ROWS = 40, 6  # the bus runs below the banks
_MAST = 64 * COLUMN
_CHANNEL = 150 * COLUMN  # of rows that the placer leaves free, for the buses along a sub-cache
_FILL = 0.3  # of the logic's rectangle, by synthesised cells
_TRACK = ROW // 4  # of met3


def bank_frame(array: BankArray) -> Frame:
    left = 3 * COLUMN
    right = left + array.sites * SITE
    width = math.ceil(right / COLUMN) * COLUMN + _MARGIN
    cells = {
        cell.name: Placed(left + cell.site * SITE, (cell.row + 1) * ROW, "N" if cell.row % 2 else "FS")
        for cell in array.cells
    }
    tracks = {
        f"{port}[{bit}]": 4 * latch_bank.bit_row(bit) + track
        for bit in range(64)
        for port, track in (("write_data", 1), ("read_data", 3))
    }
    controls = ["clk"]
    for way in ("write", "read"):
        controls += [f"{way}_enable", *(f"{way}_address[{bit}]" for bit in range(array.address_bits))]
    tracks |= {port: 4 * latch_bank.CONTROL_ROWS.start + 1 + place for place, port in enumerate(controls)}
    heights = {port: ROW + 170 + track * _TRACK for port, track in tracks.items()}
    ports = {port: ("met3", Box(width - 900, y - 150, width, y + 150)) for port, y in heights.items()}
    rows = dict.fromkeys(range(1, latch_bank.ROWS + 1), (left, right))
    height = (latch_bank.ROWS + 2) * ROW
    return Frame(width, height, cells, rows, ports, Box(left, ROW, right, height - ROW))


def wrapper_frame(
    cells_um2: float,
    sub_caches: Sequence[Sequence[str]],
    bank: tuple[int, int],
    ports: Mapping[str, tuple[str, Box]],
) -> tuple[Frame, list[int]]:
    """``sub_caches`` names the banks of each side. Also returns the places of the upright supply straps."""
    area, pitch = 1e6 * cells_um2 / _FILL, bank[1] // ROW + _BANK_GAP_ROWS
    top_row = max(_FIRST_BANK_ROW + len(sub_caches[0]) * pitch, round(math.sqrt(area) / ROW))
    middle = _WIDTH // 2 // COLUMN * COLUMN
    half = _CHANNEL + math.ceil(area / ((top_row - _FIRST_ROW) * ROW) / 2 / COLUMN) * COLUMN
    reach = half + _MARGIN + bank[0]
    if reach + 10 * _MARGIN > middle:
        raise ValueError(
            f"{cells_um2 / 1e6:.2f} mm² of logic do not fit between the banks in Caravel's wrapper"
        )

    sides = (middle - reach, "N"), (middle + half + _MARGIN, "FN")
    banks = {
        name: Placed(x, (_FIRST_BANK_ROW + place * pitch) * ROW, orientation)
        for names, (x, orientation) in zip(sub_caches, sides, strict=True)
        for place, name in enumerate(names)
    }

    def ends(row: int) -> tuple[int, int]:
        if not _FIRST_ROW + _BAND_ROWS <= row <= _LAST_ROW - _BAND_ROWS:
            return _MARGIN, 2 * middle - _MARGIN
        return (middle - half, middle + half) if row < top_row else (middle - _MAST // 2, middle + _MAST // 2)

    rows = {row: ends(row) for row in range(_FIRST_ROW, _LAST_ROW + 1)}
    logic = Box(middle - half + _CHANNEL, _FIRST_ROW * ROW, middle + half - _CHANNEL, top_row * ROW)
    # Beside the banks no wire needs met4, so straps stand closer there and share the ring's current.
    pairs = [x for x in range(middle % PITCH, _WIDTH, PITCH) if abs(x - middle) < half - 2 * _MARGIN]
    outer = range(4 * _MARGIN, middle - reach - 4 * _MARGIN, PITCH // 3)
    pairs += [x for near in outer for x in (near, 2 * middle - near)]
    return Frame(_WIDTH, _HEIGHT, banks, rows, dict(ports), logic), sorted(pairs)
