"""Makes a routed netlist and its SDF fit for Icarus, which then reads the delays of cells and wires itself.

Icarus runs no timing checks, so a late signal shows only as a wrong or an unknown value.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from megamul_pdk import cache, cells, library

_INSTANCE = re.compile(r"^( +\w+ )\\?(\S+)(\s+\()", re.MULTILINE)
_CELL = re.compile(r'^ \(CELL\n +\(CELLTYPE "(\w+)"\)\n +\(INSTANCE ?(\S*)\)\n(.*?)^ \)\n', re.M | re.S)
_CONDITIONS = re.compile(
    r"^ \((VOLTAGE|PROCESS|TEMPERATURE) .*\n", re.MULTILINE
)  # these lack a typical value
_CHECKS = re.compile(r"^  \(TIMINGCHECK\n.*?^  \)\n", re.MULTILINE | re.DOTALL)
_WIRE = re.compile(r"^ +\(INTERCONNECT (\S+) (\S+) (.*)\n", re.MULTILINE)
_MODEL = re.compile(rf"^(module ({library.NAME}__\w+) .*?)^endmodule", re.DOTALL | re.MULTILINE)


class TimedDesign(NamedTuple):
    files: list[Path]
    sdf: Path


def timed(netlist: Path, sdf: Path, macro_models: Sequence[Path]) -> TimedDesign:
    """A flat netlist with every model that it needs, and the delays that OpenSTA wrote for it."""

    def write(folder: Path) -> None:
        # Icarus does not find an instance whose name is escaped.
        text = netlist.read_text()
        names = {found[2]: f"cell${number}" for number, found in enumerate(_INSTANCE.finditer(text))}
        (folder / "netlist.v").write_text(_INSTANCE.sub(lambda at: at[1] + names[at[2]] + at[3], text))

        delays = sdf.read_text()
        entries = _CELL.findall(delays)
        arcs, kept = defaultdict(set), [_CONDITIONS.sub("", delays[: delays.index(" (CELL\n")])]
        for cell, instance, body in entries:
            if instance and not cell.startswith(library.NAME):
                continue
            arcs[cell].update(re.findall(r"IOPATH (\w+) (\w+)", body))
            name = instance and names[instance.replace("\\", "")]
            body = _WIRE.sub(lambda wire: _wire(wire, names), _CHECKS.sub("", body))
            kept.append(f' (CELL\n  (CELLTYPE "{cell}")\n  (INSTANCE {name})\n{body} )\n')
        (folder / "delays.sdf").write_text("".join(kept) + ")\n")

        def with_paths(model: re.Match[str]) -> str:
            paths = "".join(f"  ({start} => {end}) = (0, 0);\n" for start, end in sorted(arcs[model[2]]))
            return f"{model[1].replace('`UNIT_DELAY', '')}specify\n{paths}endspecify\nendmodule"

        models = [_MODEL.sub(with_paths, file.read_text()) for file in cells.verilog()]
        bodies = {cell: body for cell, _, body in entries}
        models += [_macro(file.read_text(), bodies[file.stem]) for file in macro_models]
        (folder / "models.v").write_text("".join(models))

    key = cache.digest(netlist, sdf, macro_models, cells.verilog(), Path(__file__))
    folder = cache.entry("timed", key, write)
    return TimedDesign([folder / "models.v", folder / "netlist.v"], folder / "delays.sdf")


def _wire(wire: re.Match[str], names: Mapping[str, str]) -> str:
    def renamed(end: str) -> str:
        instance, _, pin = end.replace("\\", "").rpartition(".")
        return f"{names[instance]}.{pin}" if instance else pin

    return f"    (INTERCONNECT {renamed(wire[1])} {renamed(wire[2])} {wire[3]}\n"


def _macro(model: str, delays: str) -> str:
    """An SRAM's model takes its two delays as parameters. The SDF has both, for each bit of read data."""
    times = [float(ns) for ns in re.findall(r"[\d.]+", " ".join(re.findall(r"IOPATH \S+ \S+ (.*)", delays)))]
    for parameter, ns in (("T_HOLD", min(times)), ("DELAY", max(times))):
        model = re.sub(rf"parameter {parameter} = .*", f"parameter {parameter} = {ns};", model)
    return model
