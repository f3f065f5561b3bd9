"""A second opinion on LVS from netgen, which matches the two circuits as graphs and ignores their places.

Pins and nets are numbered: SPICE folds case, and some releases of netgen crash on a bus pin's brackets.
"""

import subprocess
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from pathlib import Path

from .lvs import Circuits, Terminal

_SUPPLIES = {"VPWR", "VGND", "VPB", "VNB"}
_MATCH = (
    "Circuits match uniquely.",
    "Circuits match correctly.",
)  # the latter, if it had to break a symmetry


def compare(circuits: Circuits, folder: Path) -> list[str]:
    """One line if netgen finds a difference. Its files go in ``folder``."""
    for name, net_of in (("layout", dict(circuits.wires_at)), ("schematic", circuits.net_of)):
        (folder / f"{name}.spice").write_text("".join(f"{line}\n" for line in _spice(circuits, net_of)))
    report = folder / "netgen.rpt"
    with (folder / "netgen.log").open("w") as log:
        command = [
            "netgen",
            "-batch",
            "lvs",
            "layout.spice top",
            "schematic.spice top",
            "nosetup",
            report.name,
        ]
        subprocess.run(
            [*command, "-blackbox"], cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log, check=True
        )
    verdict = [line for line in report.read_text().splitlines() if "match" in line][-1]
    return [] if verdict.endswith(_MATCH) else [f"netgen: the circuits differ; see {report.name}"]


def _spice(circuits: Circuits, net_of: Mapping[Terminal, Hashable]) -> Iterator[str]:
    """Cells and macros are empty boxes. Taps and fill have only supplies, so no graph can tell them apart."""
    cell_of = {name: cell for (cell, *_), name in circuits.instances.items()} | {"": "top"}
    pins: dict[str, set[str]] = defaultdict(set)
    for instance, pin in circuits.net_of:
        pins[cell_of[instance]].add(pin)
    cells = {cell: sorted(names) for cell, names in pins.items() if names - _SUPPLIES}

    names: dict[Hashable, str] = {}

    def nets(instance: str) -> str:
        terminals = ((instance, pin) for pin in cells[cell_of[instance]])
        return " ".join(names.setdefault(net_of.get(pin, pin), f"n{len(names)}") for pin in terminals)

    yield "* for netgen"
    for cell in sorted(cells.keys() - {"top"}):
        yield f".subckt {cell} {' '.join(f'p{number}' for number in range(len(cells[cell])))}"
        yield ".ends"
    yield f".subckt top {nets('')}"
    for number, (instance, cell) in enumerate(cell_of.items()):
        if instance and cell in cells:
            yield f"X{number} {nets(instance)} {cell}"
    yield ".ends"
