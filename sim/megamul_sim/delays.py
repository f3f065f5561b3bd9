"""Writes an SDF file's delays into a routed netlist: each cell's as parameters, and each wire's as an assign.

Icarus can read SDF itself, but looks through all instances for every wire, which takes hours on a chip.
It runs no timing checks, so a late signal shows only as a wrong or an unknown value.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from megamul_pdk import cache, cells, library

_INSTANCE = re.compile(r"^ +(\w+) \\?(\S+)\s+\((\s*\.[^;]*)\);", re.MULTILINE)
_CONNECTION = re.compile(r"\.(\w+)\(([^()]*)\)")
_CELL = re.compile(r'^ \(CELL\n +\(CELLTYPE "(\w+)"\)\n +\(INSTANCE (\S+)\)\n(.*?)^ \)\n', re.M | re.S)
_ARC = re.compile(r"\(IOPATH (\w+) (\w+) (.*)")
_WIRE = re.compile(r"\(INTERCONNECT \S+ (\S+) (.*)")
_MODEL = re.compile(rf"^module {library.NAME}__(\w+) (.*?)^endmodule", re.DOTALL | re.MULTILINE)

Edges = tuple[float, float]
"""The delay of a rise and of a fall, in ns."""


def timed(netlist: Path, sdf: Path, macro_models: Sequence[Path]) -> list[Path]:
    """A flat netlist with the delays that OpenSTA wrote for it, and every model that it needs."""

    def write(folder: Path) -> None:
        delays = sdf.read_text().replace("\\", "")
        entries = _CELL.findall(delays)
        arcs = {instance: _arcs(body) for _, instance, body in entries}
        paths: dict[str, set[str]] = defaultdict(set)
        for cell, instance, _ in entries:
            paths[cell.removeprefix(f"{library.NAME}__")].update(arcs[instance])
        wires = {pin: _edges(values) for pin, values in _WIRE.findall(delays)}
        (folder / "netlist.v").write_text(_annotated(netlist.read_text(), arcs, wires))

        models = [
            _MODEL.sub(lambda at: _with_paths(at, paths[at[1]]), f.read_text()) for f in cells.verilog()
        ]
        bodies = {cell: body for cell, _, body in entries}
        models += [_macro(file.read_text(), bodies[file.stem]) for file in macro_models]
        (folder / "models.v").write_text("".join(models))

    folder = cache.entry(
        "timed", cache.digest(netlist, sdf, macro_models, cells.verilog(), Path(__file__)), write
    )
    return [folder / "models.v", folder / "netlist.v"]


def _edges(values: str) -> Edges:
    """Each is the last of ``min:typ:max``. One value serves both edges, and an empty one is no delay."""
    times = [max(0.0, float(each.rpartition(":")[2] or 0)) for each in re.findall(r"\(([^()]*)\)", values)]
    return times[0], times[-1]


def _arcs(body: str) -> dict[str, Edges]:
    """By ``input => output``. Of an arc that is listed for several cases, the slowest counts."""
    arcs: dict[str, Edges] = {}
    for start, end, values in _ARC.findall(body):
        (rise, fall), known = _edges(values), arcs.get(f"{start} => {end}", (0, 0))
        arcs[f"{start} => {end}"] = max(rise, known[0]), max(fall, known[1])
    return arcs


def _parameters(path: str) -> tuple[str, str]:
    name = path.replace(" => ", "_to_")
    return f"{name}_rise", f"{name}_fall"


def _with_paths(model: re.Match[str], paths: set[str]) -> str:
    declared = "".join(
        f"parameter real {name} = 0;\n" for path in sorted(paths) for name in _parameters(path)
    )
    specified = "".join(f"  ({path}) = ({', '.join(_parameters(path))});\n" for path in sorted(paths))
    body = model[2].replace("`UNIT_DELAY", "")
    return f"module timed_{model[1]} {body}{declared}specify\n{specified}endspecify\nendmodule"


def _annotated(netlist: str, arcs: Mapping[str, Mapping[str, Edges]], wires: Mapping[str, Edges]) -> str:
    late: list[str] = []

    def delayed(net: str, pin: str) -> str:
        if not any(edges := wires.get(pin, ())):
            return net
        late.append(f" wire late${len(late)};\n assign #{edges} late${len(late)} = {net} ;\n")
        return f"late${len(late) - 1}"

    def instance(found: re.Match[str]) -> str:
        (cell, name, connections), first, pins = found.groups(), len(late), []
        for pin, nets in _CONNECTION.findall(connections):
            if nets.startswith("{"):
                bits = reversed(list(enumerate(reversed(nets[1:-1].split(",")))))
                joined = ", ".join(delayed(net, f"{name}.{pin}[{bit}]") for bit, net in bits)
                pins.append(f".{pin}({{{joined}}})")
            else:
                pins.append(f".{pin}({delayed(nets, f'{name}.{pin}')})")
        if cell.startswith(library.NAME):
            times = (zip(_parameters(path), edges, strict=True) for path, edges in arcs.get(name, {}).items())
            values = ", ".join(f".{parameter}({ns})" for pairs in times for parameter, ns in pairs)
            cell = cell.replace(f"{library.NAME}__", "timed_") + f" #({values})" * bool(values)
        return f"{''.join(late[first:])} {cell} \\{name} ({', '.join(pins)});"

    return "`timescale 1ns / 1ps\n" + _INSTANCE.sub(instance, netlist).replace(f"{library.NAME}__", "timed_")


def _macro(model: str, delays: str) -> str:
    """An SRAM's model takes its two delays as parameters. The SDF has both, for each bit of read data."""
    times = [float(ns) for ns in re.findall(r"[\d.]+", " ".join(re.findall(r"IOPATH \S+ \S+ (.*)", delays)))]
    for parameter, ns in (("T_HOLD", min(times)), ("DELAY", max(times))):
        model = re.sub(rf"parameter {parameter} = .*", f"parameter {parameter} = {ns};", model)
    return model
