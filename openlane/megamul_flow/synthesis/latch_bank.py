"""A bank of latches, cell by cell. A placer would scatter so regular an array, and lose half its density.

::

    bit 63   [latch|select|latch] … [or] … [or] … [driver] [register]  ─ ports
    control  a clock gate and a read select for each word; predecoders
    bit 0    [latch|select|latch] … [or] … [or] … [driver] [register]  ─ ports

A row is one bit of every word. Its ORs form a chain, since a tree needs more tracks than a row has.
Registers and latches are named after those of the RTL, for the proof.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from megamul_pdk import library

MODULE = "megamul_latch_bank"

CONTROL_ROWS = range(32, 38)  # amid the bits. Two are empty, for the predecoders' 32 wires.
ROWS = 64 + len(CONTROL_ROWS)

_TAP = "tapvpwrvgnd_1"
_TAP_SITES = 62  # the most between two taps, so that no transistor is 15 µm from one
_DIODE_SITES = 2  # left free near the ports
_SITE_UM2 = 0.46 * 2.72


class BankCell(NamedTuple):
    name: str
    kind: str
    pins: dict[str, str]
    row: int
    site: int


def bit_row(bit: int) -> int:
    return bit + len(CONTROL_ROWS) * (bit >= CONTROL_ROWS.start)


class BankArray:
    """``cells`` stand in ``ROWS`` rows of ``sites`` each. ``words`` is 16, 32 or 64."""

    def __init__(self, words: int) -> None:
        self.words, self.address_bits = words, words.bit_length() - 1
        self.cells: list[BankCell] = []
        self._widths = {cell: round(area / _SITE_UM2) for cell, area in library.cell_areas().items()}
        self._free: dict[int, int] = defaultdict(int)
        self._last_tap: dict[int, int] = {}
        for bit in range(64):
            columns = self._bit(bit)
        for word in range(words):
            self._word(word, columns[word // 2])
        self._decoders(CONTROL_ROWS[0], "write")
        self._decoders(CONTROL_ROWS[-1], "read")
        self.sites = max(self._free.values()) + 1
        for row in range(ROWS):
            self._skip_to(row, self.sites - 1)
            self._tap(row)

    def netlist(self) -> str:
        buses = {"address": f"[{self.address_bits - 1}:0] ", "data": "[63:0] ", "enable": ""}
        ports = {"clk": "input "} | {
            f"{way}_{bus}": f"{'output' if (way, bus) == ('read', 'data') else 'input'} {width}"
            for way in ("read", "write")
            for bus, width in buses.items()
        }
        nets = {net for cell in self.cells for net in cell.pins.values()}
        lines = [f"module {MODULE}({', '.join(ports)});", *(f"  {ports[name]}{name};" for name in ports)]
        lines += [f"  wire {net};" for net in sorted(nets) if net.partition("[")[0] not in ports]
        for cell in self.cells:
            pins = ",\n".join(f"    .{pin}({net})" for pin, net in cell.pins.items())
            lines.append(f"  {library.NAME}__{cell.kind} {cell.name} (\n{pins}\n  );")
        return "\n".join([*lines, "endmodule\n"])

    def _bit(self, bit: int) -> list[int]:
        """Returns the site at which each pair of words starts."""
        row, columns = bit_row(bit), []
        joined: list[str] = []

        def latch(word: int) -> None:
            pins = {"GATE": f"open_{word}", "D": f"data_{bit}", "Q": f"q_{word}_{bit}"}
            self._add(row, "dlxtp_1", pins, f"word_{word}_bits_{bit}_reg")

        for word in range(0, self.words, 2):
            columns.append(self._free[row])
            latch(word)
            first = {"A1": f"q_{word}_{bit}", "A2": f"select_{word}"}
            second = {"B1": f"q_{word + 1}_{bit}", "B2": f"select_{word + 1}"}
            self._add(row, "a22oi_1", first | second | {"Y": f"pair_{word // 2}_{bit}"})
            latch(word + 1)
            if word % 8 == 2:  # amid the four pairs
                group, eight = word // 8, f"eight_{word // 8}_{bit}"
                pairs = [f"pair_{4 * group + offset}_{bit}" for offset in range(4)]
                self._add(row, "nand4_1", _inputs(pairs) | {"Y": eight})
                self._gate(row, "or", [*joined, eight], f"joined_{group}_{bit}", size=1)
                joined = [f"joined_{group}_{bit}"]
        self._gate(row, "buf", joined, f"read_data[{bit}]")
        self._skip_to(row, self._free[row] + _DIODE_SITES)
        self._add(row, "buf_6", {"A": f"written_{bit}", "X": f"data_{bit}"})
        pins = {"CLK": "data_clock", "D": f"write_data[{bit}]", "Q": f"written_{bit}"}
        self._add(row, "dfxtp_1", pins, f"written_{bit}_reg")
        return columns

    def _word(self, word: int, column: int) -> None:
        row, (high, low) = CONTROL_ROWS[2 + word % 2], divmod(word, 8)
        self._skip_to(row, column)
        self._gate(row, "and", [f"write_high_{high}", f"write_low_{low}"], f"chosen_{word}", size=1)
        pins = {"CLK": "word_clock", "GATE": f"chosen_{word}", "GCLK": f"open_{word}"}
        self._add(row, "dlclkp_4", pins, f"word_{word}_opens_reg")
        self._gate(row, "and", [f"read_high_{high}", f"read_low_{low}"], f"select_{word}")

    def _decoders(self, row: int, way: str) -> None:
        """They stand near the ports. The row of the write decoders has the clock as well."""
        self._skip_to(row, max(0, self._free[0] - 360))
        if way == "write":
            self._gate(row, "clkbuf", ["write_clock"], "word_clock", size=16)
        for part, bits in (("low", range(3)), ("high", range(3, self.address_bits))):
            for value in range(1 << len(bits)):
                terms = [f"{way}_{bit}_is_{value >> bit - bits.start & 1}" for bit in bits]
                terms += ["reading"] * ((way, part) == ("read", "high"))
                self._gate(row, "and", terms, f"{way}_{part}_{value}")
        for bit in range(self.address_bits):
            address, true = f"{way}_address[{bit}]", f"{way}_{bit}_is_1"
            if way == "write":
                self._gate(row, "buf", [address], true, size=2)
            else:
                self._add(
                    row, "dfxtp_2", {"CLK": "read_clock", "D": address, "Q": true}, f"read_word_{bit}_reg"
                )
            self._add(row, "inv_2", {"A": true, "Y": f"{way}_{bit}_is_0"})
        if way == "read":
            self._add(
                row, "dfxtp_2", {"CLK": "read_clock", "D": "read_enable", "Q": "reading"}, "reading_reg"
            )
            return
        self._gate(row, "clkbuf", ["write_clock"], "data_clock", size=16)
        pins = {"CLK": "read_clock", "GATE": "write_enable", "GCLK": "write_clock"}
        self._add(row, "dlclkp_4", pins, "writes_reg")
        self._gate(row, "clkbuf", ["clk"], "read_clock")

    def _gate(self, row: int, function: str, inputs: Sequence[str], output: str, size: int = 4) -> None:
        """An AND or an OR of one input is a buffer."""
        kind = f"{function}{len(inputs)}" if len(inputs) > 1 else re.sub("^(and|or)$", "buf", function)
        self._add(row, f"{kind}_{size}", _inputs(inputs) | {"X": output})

    def _add(self, row: int, kind: str, pins: dict[str, str], name: str | None = None) -> None:
        width = self._widths[f"{library.NAME}__{kind}"]
        if row not in self._last_tap or self._free[row] + width > self._last_tap[row] + _TAP_SITES:
            self._tap(row)
        self.cells.append(BankCell(name or f"g{len(self.cells)}", kind, pins, row, self._free[row]))
        self._free[row] += width

    def _skip_to(self, row: int, site: int) -> None:
        for tap in range(self._last_tap.get(row, -_TAP_SITES) + _TAP_SITES, site, _TAP_SITES):
            self._free[row] = tap
            self._tap(row)
        self._free[row] = max(self._free[row], site)

    def _tap(self, row: int) -> None:
        site = self._last_tap[row] = self._free[row]
        self.cells.append(BankCell(f"tap_{row}_{site}", _TAP, {}, row, site))
        self._free[row] += 1


def _inputs(nets: Sequence[str]) -> dict[str, str]:
    return dict(zip("ABCD", nets, strict=False))
