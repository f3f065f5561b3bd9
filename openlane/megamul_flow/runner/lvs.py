"""Layout versus schematic: traces the wires of the GDS itself, and compares what they join with the netlist.

Cells and macros are compared at their pins. Each is found by its place, so that a fault has a name.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from klayout import db

from .wires import Probe, Wires, prepare

Place = tuple[str, str]  # a cell's name, and its orientation and origin as KLayout prints them
Terminal = tuple[str, str]  # an instance and its pin; the instance is "" for a port

_ORIENTATIONS = {"R0": "r0", "MX": "m0", "MY": "m90", "R180": "r180"}


def compare(layout: db.Layout, top: str, schematic: Path) -> list[str]:
    """One line for each missing or extra instance, short and open."""
    instances, net_of = _read_schematic(schematic)
    prepare(layout)
    cell = layout.cell(top)
    drawn = {(i.cell.name, str(i.trans)): i for i in cell.each_inst() if not i.cell.name.startswith("VIA")}
    faults = [
        f"missing: {instances[place]} is not in the layout" for place in sorted(instances.keys() - drawn)
    ]
    faults += [
        f"extra: {name} at {at} is not in the netlist" for name, at in sorted(drawn.keys() - instances)
    ]

    nets_on: dict[int, set[str]] = defaultdict(set)
    wires_of: dict[str, set[int]] = defaultdict(set)
    reached = set()
    for terminal, wire in _terminals(cell, {instances[p]: i for p, i in drawn.items() if p in instances}):
        if wire is not None:
            net = net_of.get(terminal) or "/".join(terminal)
            nets_on[wire].add(net)
            wires_of[net].add(wire)
            reached.add(terminal)

    faults += [f"short: {' and '.join(sorted(nets)[:4])}" for nets in nets_on.values() if len(nets) > 1]
    wanted = set(net_of.values())
    faults += [
        f"open: {net} is in {len(wires_of[net])} pieces" for net in sorted(wanted) if len(wires_of[net]) > 1
    ]
    faults += [
        f"open: {net_of[pin]} does not reach {'/'.join(pin)}" for pin in sorted(net_of.keys() - reached)
    ]
    return faults


def _read_schematic(path: Path) -> tuple[dict[Place, str], dict[Terminal, str]]:
    """Read what scripts/schematic.tcl wrote."""
    instances: dict[Place, str] = {}
    net_of: dict[Terminal, str] = {}
    for line in path.read_text().splitlines():
        match line.split("\t"):
            case ["instance", name, cell, orientation, x, y]:
                instances[cell, f"{_ORIENTATIONS[orientation]} {x},{y}"] = name
            case ["pin", instance, pin, net]:
                net_of[instance, pin] = net
    return instances, net_of


def _terminals(top: db.Cell, instances: dict[str, db.Instance]) -> Iterator[tuple[Terminal, int | None]]:
    """Every port and pin, and the wire that it lies on."""

    @cache
    def probes(cell_index: int) -> list[Probe]:
        return Wires(top.layout().cell(cell_index)).probes()

    wires = Wires(top)
    for port, layer, point in wires.labels():
        yield ("", port), wires.at(layer, point)
    for name, instance in instances.items():
        placement = instance.trans
        for pin, layer, point in probes(instance.cell_index):
            yield (name, pin), wires.at(layer, placement * point)
