"""A second opinion on LVS: Magic's extraction against the netlist, down to each cell's transistors."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from megamul_pdk import library
from megamul_pdk.tools import MAGIC, ToolError
from megamul_sram import spice
from megamul_sram.checks import lvs

from .step import Check, State, report

MOST_CELLS = 20_000
"""Magic's time grows faster than the layout does."""

_SCRIPT = Path(__file__).with_suffix(".tcl")
_PORT = re.compile(r"^ (?:input|output|inout) (?:\[(\d+):0\] )?(\w+);$", re.MULTILINE)
_INSTANCE = re.compile(rf"^ ({library.NAME}__\w+) \S+\s+\(([^;]*)\);$", re.MULTILINE)
_CONNECTION = re.compile(r"\.(\w+)\((\\\S+ [^()]*|[^()]*)\)")


def check(top: str) -> Check:
    def run(state: State, folder: Path) -> dict[str, int]:
        found = compare(extract(Path(state["gds"]), top, folder), Path(state["pnl"]).read_text(), folder)
        return {"megamul__transistor_lvs__count": report(folder / "transistors.rpt", found)}

    def inputs(state: State) -> object:
        code = [Path(file or "") for file in (__file__, _SCRIPT, lvs.__file__, spice.__file__)]
        process = library.transistors(), library.magic_technology()
        return Path(state["gds"]), Path(state["pnl"]), process, code, MAGIC.version

    return Check("Megamul.Transistors", "LVS down to the Transistors", inputs, run)


def extract(gds: Path, top: str, folder: Path) -> str:
    """The layout in SPICE. ``folder`` is for working in."""
    links = {"layout.gds": gds.absolute(), "sky130A.tech": library.magic_technology(), "run.tcl": _SCRIPT}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    options = "-dnull", "-noconsole", "-norcfile", "-T", "./sky130A.tech", "run.tcl"
    log = MAGIC.run(*options, cwd=folder, variables={"TOP": top})
    if "exttospice finished" not in log:
        raise ToolError("magic", 0, log)
    for used in folder.glob("*.ext"):
        used.unlink()
    return (folder / "extracted.spice").read_text()


def compare(layout: str, netlist: str, folder: Path) -> list[str]:
    """``netlist`` is Verilog with power pins."""
    cells = library.transistors().read_text().replace("\n+", " ")
    used = set(re.findall(rf"{library.NAME}__\w+", netlist))
    models = {
        name: text for text, name in re.findall(r"(?ms)^(\.subckt (\w+).*?^\.ends\n)", cells) if name in used
    }
    # The library gives its lengths in millionths of a µm.
    schematic = re.sub(
        r"\b([wl])=(\S+)u", lambda size: f"{size[1]}={float(size[2]) / 1e6}", "".join(models.values())
    )
    schematic += "\n".join(
        _top(netlist, {name: text.split("\n")[0].split()[2:] for name, text in models.items()})
    )

    circuits = []
    for name, text in (("layout", layout), ("schematic", schematic)):
        (folder / f"{name}.spice").write_text(_with_four_terminals(text))
        circuits.append(spice.read(folder / f"{name}.spice"))
    return lvs.compare(*circuits)


def _top(netlist: str, pins_of: dict[str, list[str]]) -> Iterator[str]:
    ports = [
        f"{name}[{bit}]" if top_bit else name
        for top_bit, name in _PORT.findall(netlist)
        for bit in range(int(top_bit or 0) + 1)
    ]
    # Inner nets are numbered, since SPICE folds case.
    names, numbers = {port: port for port in ports}, count()
    yield f".subckt top {' '.join(ports)}"
    for cell, connections in _INSTANCE.findall(netlist):
        nets = dict(_CONNECTION.findall(connections))
        ends = (nets.get(pin) or f"open {next(numbers)}" for pin in pins_of[cell])
        yield f"X{next(numbers)} {' '.join(names.setdefault(end, f'#{len(names)}') for end in ends)} {cell}"
    yield ".ends\n"


def _with_four_terminals(text: str) -> str:
    """The comparer knows only transistors, so a tie cell's resistor and a diode are each written as one."""

    def diode(found: re.Match[str]) -> str:
        anode, cathode, model, area = found.groups()
        return f"X0 {anode} {cathode} {anode} {anode} {model} w={float(area) / 1e12} l=0"

    text = re.sub(r"(?m)^[XR]\S+ (\S+) (\S+) (\w+__res_\w+)", r"X0 \1 VGND \2 VGND \3", text)
    return re.sub(r"(?m)^[XD]\S+ (\S+) (\S+) (\w+_pr__diode_\w+) .*area=(\S+).*", diode, text)
