"""Proves the netlists that no synthesiser wrote, a bank's and the one with scan chains, equal to the RTL."""

import re
from pathlib import Path

from megamul_pdk import cache, library

from ..block import PhysicalBlock
from ..synthesis import Synthesis, blackboxes, scan
from ..verification import against_rtl as proof
from ..verification.step import Check

_CLOCK_GATE = re.compile(
    rf"  {library.NAME}__dlclkp_\d (\w+) \(\s+\.CLK\((\w+)\),\s+\.GATE\((\w+)\),\s+\.GCLK\((\w+)\)\s+\);"
)
# The Liberty gives a clock gate no function that Yosys reads. This is that of its Verilog model.
_ITS_FUNCTION = rf"""  wire \1_passes;
  {library.NAME}__dlxtn_1 \1 (.GATE_N(\2), .D(\3), .Q(\1_passes));
  {library.NAME}__and2_1 \1_and (.A(\2), .B(\1_passes), .X(\4));"""


def provable(netlist: str) -> str:
    return _CLOCK_GATE.sub(_ITS_FUNCTION, scan.out_of_scan_mode(netlist))


def against_rtl(block: PhysicalBlock, synthesis: Synthesis) -> Check:
    netlist = provable(synthesis.netlist.read_text())

    def write(folder: Path) -> None:
        (folder / "netlist.v").write_text(netlist)

    return proof.check(
        block.rtl, cache.entry("netlists", cache.digest(netlist), write) / "netlist.v", blackboxes(block)
    )
