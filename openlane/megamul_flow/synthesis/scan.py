"""Stitches every register of the wrapper's netlist into scan chains between its pads."""

import re

from megamul_pdk import library
from megamul_rtl.caravel.bus_map import SCAN_IN_PADS, SCAN_MODE_PAD, SCAN_OUT_PADS, SCAN_SHIFT_PAD

from .latch_bank import MODULE as BANK

_CELL = f"{library.NAME}__"
_INSTANCE = re.compile(r"^  (\w+) (\S+) +\(\n(.*?)\n  \);\n", re.MULTILINE | re.DOTALL)
_PIN = re.compile(r"^    \.(\w+)\((.*)\),?$", re.MULTILINE)
_WITH_SCAN = {f"{_CELL}dfxtp_1": f"{_CELL}sdfxtp_1", f"{_CELL}edfxtp_1": f"{_CELL}sedfxtp_1"}
_MODE_BUFFER = f"  {_CELL}buf_4 scan_mode_gate (\n    .A(io_in[{SCAN_MODE_PAD}]),\n    .X(scan_mode)\n  );\n"


def stitched(netlist: str) -> str:
    """Registers follow each other in the order of their names, which keeps a word's bits together.

    In scan mode the banks are neither read nor written, so that they give zeros and keep their words.
    """
    cells = {name: (kind, dict(_PIN.findall(pins))) for kind, name, pins in _INSTANCE.findall(netlist)}
    for name, (kind, pins) in cells.items():
        if "CLK" in pins and kind not in _WITH_SCAN:
            raise ValueError(f"{name} is a {kind}, which has no place in a scan chain")
    wires = ["scan_mode", "scan_shift"]

    def gate(kind: str, name: str, **pins: str) -> None:
        cells[f"{name}_gate"] = f"{_CELL}{kind}", pins

    gate("and2_4", "scan_shift", A="scan_mode", B=f"io_in[{SCAN_SHIFT_PAD}]", X="scan_shift")
    for number, pins in enumerate([pins for kind, pins in cells.values() if kind == BANK]):
        for enable in ("read_enable", "write_enable"):
            wires.append(f"scan_{enable}_{number}")
            gate("and2b_1", wires[-1], A_N="scan_mode", B=pins[enable], X=wires[-1])
            pins[enable] = wires[-1]

    registers = sorted((name for name, (kind, _) in cells.items() if kind in _WITH_SCAN), key=_by_numbers)
    length = -(-len(registers) // len(SCAN_IN_PADS))
    for chain, (head, tail) in enumerate(zip(SCAN_IN_PADS, SCAN_OUT_PADS, strict=True)):
        previous = f"io_in[{head}]"
        for name in registers[chain * length : (chain + 1) * length]:
            kind, pins = cells[name]
            cells[name] = _WITH_SCAN[kind], pins | {"SCD": previous, "SCE": "scan_shift"}
            previous = pins["Q"]
        (tie,) = (name for name, (_, pins) in cells.items() if f"io_out[{tail}]" in pins.values())
        del cells[tie]
        gate("and2_1", f"scan_out_{chain}", A="scan_mode", B=previous, X=f"io_out[{tail}]")

    lines = [_INSTANCE.sub("", netlist).rpartition("endmodule")[0], *(f"  wire {wire};\n" for wire in wires)]
    for name, (kind, pins) in cells.items():
        connections = ",\n".join(f"    .{pin}({net})" for pin, net in pins.items())
        lines.append(f"  {kind} {name}  (\n{connections}\n  );\n")
    return "".join([*lines, _MODE_BUFFER, "endmodule\n"])


def out_of_scan_mode(netlist: str) -> str:
    """A stitched netlist as it works while its mode pad is low."""
    return netlist.replace(_MODE_BUFFER, f"  {_CELL}conb_1 scan_mode_gate (\n    .LO(scan_mode)\n  );\n")


def _by_numbers(name: str) -> list[str]:
    return [part.zfill(6) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
