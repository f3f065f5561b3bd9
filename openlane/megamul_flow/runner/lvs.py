"""Layout versus schematic: traces the wires of the GDS itself, and compares what they join with the netlist.

Cells and macros are compared at their pins. Each is found by its place, so that a fault has a name.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from klayout import db

from .wires import labels, pins, prepare, wires_at

Place = tuple[str, str]  # a cell's name, and its orientation and origin as KLayout prints them
Terminal = tuple[str, str]  # an instance and its pin; the instance is "" for a port

_ORIENTATIONS = {"R0": "r0", "MX": "m0", "MY": "m90", "R180": "r180"}


@dataclass(frozen=True)
class Circuits:
    """The routed netlist, and the layout as it was traced."""

    instances: dict[Place, str]
    net_of: dict[Terminal, str]
    drawn: set[Place]
    wires_at: list[tuple[Terminal, int]]  # a pin that is drawn in several pieces comes once for each


def trace(layout: db.Layout, top: str, schematic: Path) -> Circuits:
    instances, net_of = _read_schematic(schematic)
    prepare(layout)
    cell = layout.cell(top)
    drawn = {(i.cell.name, str(i.trans)): i for i in cell.each_inst() if not i.cell.name.startswith("VIA")}
    terminals = _terminals(cell, {instances[place]: i for place, i in drawn.items() if place in instances})
    return Circuits(
        instances, net_of, set(drawn), [(pin, wire) for pin, wire in terminals if wire is not None]
    )


def compare(circuits: Circuits) -> list[str]:
    """One line for each missing or extra instance, short and open."""
    instances, net_of, drawn = circuits.instances, circuits.net_of, circuits.drawn
    faults = [
        f"missing: {instances[place]} is not in the layout" for place in sorted(instances.keys() - drawn)
    ]
    faults += [
        f"extra: {name} at {at} is not in the netlist" for name, at in sorted(drawn - instances.keys())
    ]

    nets_on: dict[int, set[str]] = defaultdict(set)
    wires_of: dict[str, set[int]] = defaultdict(set)
    for terminal, wire in circuits.wires_at:
        net = net_of.get(terminal) or "/".join(terminal)
        nets_on[wire].add(net)
        wires_of[net].add(wire)

    faults += [f"short: {' and '.join(sorted(nets)[:4])}" for nets in nets_on.values() if len(nets) > 1]
    wanted = set(net_of.values())
    faults += [
        f"open: {net} is in {len(wires_of[net])} pieces" for net in sorted(wanted) if len(wires_of[net]) > 1
    ]
    unreached = net_of.keys() - dict(circuits.wires_at).keys()
    return faults + [f"open: {net_of[pin]} does not reach {'/'.join(pin)}" for pin in sorted(unreached)]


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
    pins_of = cache(lambda cell_index: pins(top.layout().cell(cell_index)))
    probes = [("", port) for port in labels(top)]
    for name, instance in instances.items():
        placement = instance.trans
        probes += [
            (name, (pin, layer, placement * point)) for pin, layer, point in pins_of(instance.cell_index)
        ]
    terminals = ((name, pin) for name, (pin, _, _) in probes)
    return zip(terminals, wires_at(top, [probe for _, probe in probes]), strict=True)
