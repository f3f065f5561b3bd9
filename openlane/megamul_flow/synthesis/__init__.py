"""RTL to a flat netlist of sky130 cells, with Yosys."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from megamul_pdk import cache, library
from megamul_pdk.tools import YOSYS
from megamul_rtl.latch_cache import bank_words

from ..block import PhysicalBlock
from . import latch_bank, scan

_HERE = Path(__file__).parent

# Optimisers take delay cells for small buffers. The rest are slow, or dear to route, for what they do.
UNWANTED_CELLS = [
    f"{library.NAME}__{pattern}"
    for pattern in ("clkdlybuf*", "dly*", "clkinvlp*", "lpflow*", "probe*", "bufbuf*", "bufinv*", "macro*")
]
# Synthesis sees no loads, so it would pick tall transistor stacks that are slow once they drive a wire.
_SLOW_CELLS = [
    f"{library.NAME}__{pattern}"
    for pattern in (
        *("*_0", "clk*", "edf*", "sdf*", "sedf*", "maj3*", "or3*", "or4*", "nor4*", "and4b*", "nand4b*"),
        *("a211*", "a221*", "a222*", "a3*", "a4*", "o211*", "o221*", "o3*", "o4*", "?2bb2*"),
    )
]
_ENABLED_FLIP_FLOPS = f"{library.NAME}__edf*"
_CLOCK_GATE = f"""module megamul_clock_gate(input clk, input enable, output gated);
  {library.NAME}__dlclkp_4 gate(.CLK(clk), .GATE(enable), .GCLK(gated));
endmodule
"""

# The rows whose columns become chosen library cells, and the gate of gates.v that each is made of.
_ROW = re.compile(r"module \w+?_(full_adder|select)_row\w*\((.*?)\);", re.DOTALL)
_PORT = re.compile(r"^ *(?:input|output) (?:\[(\d+):0\] )?(\w+);$", re.MULTILINE)
_INSTANCE = re.compile(r"^  (\w+) \\?(\S+) +\($", re.MULTILINE)
_IN_COLUMN = re.compile(r"\.genblk\d+\.\w+$")  # how Yosys names each cell of a column that has two


@dataclass(frozen=True)
class Synthesis:
    """A flat netlist. An instance's name starts with the path of the block that it came from."""

    netlist: Path

    @property
    def instances(self) -> dict[str, str]:
        """The cell or macro behind each instance name."""
        return {name: cell for cell, name in _INSTANCE.findall(self.netlist.read_text())}

    def areas_um2(self) -> dict[str, float]:
        """Standard-cell area by block path, such as ``tile0.lane``. The top's own cells are under ``""``."""
        cell_areas = library.cell_areas()
        areas: dict[str, float] = defaultdict(float)
        for name, cell in self.instances.items():
            if cell in cell_areas:
                areas[_IN_COLUMN.sub("", name).rpartition(".")[0]] += cell_areas[cell]
        return {path: round(area, 1) for path, area in sorted(areas.items())}


def synthesise(block: PhysicalBlock) -> Synthesis:
    """Synthesise a block, or find that done already."""
    if block.name == "bank":
        return _written(latch_bank.BankArray(bank_words(block.config.sub_cache_words)).netlist())
    mapped = _mapped(block)
    if block.name == "wrapper" and block.config.scan:
        return _written(scan.stitched(mapped.netlist.read_text()))
    return mapped


def _written(netlist: str) -> Synthesis:
    folder = cache.entry(
        "netlists", cache.digest(netlist), lambda new: (new / "netlist.v").write_text(netlist)
    )
    return Synthesis(folder / "netlist.v")


def _mapped(block: PhysicalBlock) -> Synthesis:
    recipe = [_HERE / name for name in ("synthesis.tcl", "gates.v", "gate_map.v")]
    rtl = {name: _as_gates(text) for name, text in block.rtl.files.items()}
    macros = blackboxes(block)
    dont_use = [*library.broken_cells(), *UNWANTED_CELLS, *_SLOW_CELLS]
    if block.tile:
        del rtl[f"{block.tile.rtl.top}.v"]
        dont_use.remove(_ENABLED_FLIP_FLOPS)  # most of a spine is queues, and this halves their cells

    def run(folder: Path) -> None:
        for part, files in (("rtl", rtl), ("macros", macros)):
            (folder / part).mkdir()
            for name, text in files.items():
                (folder / part / name).write_text(text)
        variables = {"TOP": block.rtl.top, "LIBERTY": str(library.liberty()), "DONT_USE": " ".join(dont_use)}
        variables["TMPDIR"] = "."  # Yosys does not quote the paths in its scripts for ABC
        YOSYS.run("-q", "-l", "yosys.log", "-c", recipe[0], cwd=folder, variables=variables)

    key = cache.digest(block.rtl.top, rtl, macros, recipe, dont_use, library.liberty(), YOSYS.version)
    return Synthesis(cache.entry("netlists", key, run) / "netlist.v")


def blackboxes(block: PhysicalBlock) -> dict[str, str]:
    """Verilog that gives the ports of each SRAM, or of the tile, by its file's name."""
    if block.tile:
        name = f"{block.tile.rtl.top}.v"
        return {name: block.rtl.files[name]}
    return {f"{name}.v": views.blackbox.read_text() for name, views in block.macros.items()}


def with_clock_gate(verilog: str) -> str:
    """The library's clock gate in place of the RTL's model of one."""
    return _CLOCK_GATE if "module megamul_clock_gate(" in verilog else verilog


def _as_gates(verilog: str) -> str:
    """Rewrite a row of full adders or selectors as an array of gates, and a clock gate as the library's."""
    row = _ROW.search(verilog)
    if not row:
        return with_clock_gate(verilog)
    ports = list(_PORT.finditer(verilog))
    last_column = next(port[1] or "0" for port in ports if port[2] == "a")
    connections = ", ".join(f".{port[2]}({port[2]})" for port in ports)
    gates = f"  {row[1]}_gate column[{last_column}:0]({connections});"
    return "\n".join([row[0], *(port[0] for port in ports), gates, "endmodule\n"])
