"""Layout versus schematic: traces the wires of the GDS itself, and compares what they join with the netlist.

Cells and macros are compared at their pins. Each is found by its place, so that a fault has a name.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from klayout import db

Place = tuple[str, str]  # a cell's name, and its orientation and origin as KLayout prints them
Terminal = tuple[str, str]  # an instance and its pin; the instance is "" for a port

_ORIENTATIONS = {"R0": "r0", "MX": "m0", "MY": "m90", "R180": "r180"}
_CONDUCTORS = [(layer, purpose) for layer in range(67, 73) for purpose in (20, 44)][:-1]  # li1, mcon … met5
_LABEL = 5
_NWELL, _TAP, _POLY, _POLY_SHORT, _LICON, _SUBSTRATE_PIN = (
    (64, 20),
    (65, 44),
    (66, 20),
    (66, 15),
    (66, 44),
    (122, 16),
)
_SUBSTRATE = "VNB"


def compare(layout: db.Layout, top: str, schematic: Path) -> list[str]:
    """One line for each missing or extra instance, short and open."""
    instances, net_of = _read_schematic(schematic)
    extractor = _trace(layout, top)
    circuit = extractor.netlist().circuit_by_name(top)

    drawn = {(i.cell.name, str(i.trans)) for i in layout.cell(top).each_inst() if not _is_via(i.cell.name)}
    faults = [
        f"missing: {instances[place]} is not in the layout" for place in sorted(instances.keys() - drawn)
    ]
    faults += [
        f"extra: {cell} at {at} is not in the netlist" for cell, at in sorted(drawn - instances.keys())
    ]

    pieces: dict[str, int] = defaultdict(int)
    reached: set[Terminal] = set()
    for wire in circuit.each_net():
        terminals = set(_terminals(wire, instances, layout.dbu))
        nets = sorted({net_of.get(terminal, "/".join(terminal)) for terminal in terminals})
        if len(nets) > 1:
            faults.append(f"short: {' and '.join(nets[:4])}")
        for net in nets:
            pieces[net] += 1
        reached |= terminals

    members: dict[str, list[Terminal]] = defaultdict(list)
    for terminal, net in net_of.items():
        members[net].append(terminal)
    for net, wanted in members.items():
        loose = [terminal for terminal in wanted if terminal not in reached]
        if loose and len(wanted) > 1:
            faults.append(f"open: {net} does not reach {'/'.join(loose[0])}")
        elif pieces[net] > 1:
            faults.append(f"open: {net} is in {pieces[net]} pieces")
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


def _trace(layout: db.Layout, top: str) -> db.LayoutToNetlist:
    """Follow metal, and inside the cells also the poly that joins a pin's parts and the wells' taps."""
    gate, well_tap, substrate = (layout.layer() for _ in range(3))
    for cell in layout.each_cell():
        nwell, tap, poly, poly_short, substrate_pin = (
            db.Region(cell.shapes(layout.layer(*layer)))
            for layer in (_NWELL, _TAP, _POLY, _POLY_SHORT, _SUBSTRATE_PIN)
        )
        derived = {gate: poly - poly_short, well_tap: tap & nwell, substrate: (tap - nwell) | substrate_pin}
        for layer, shapes in derived.items():
            cell.shapes(layer).insert(shapes)

    extractor = db.LayoutToNetlist(db.RecursiveShapeIterator(layout, layout.cell(top), []))
    extractor.include_floating_subcircuits = True
    regions = {
        layer: extractor.make_polygon_layer(layout.layer(*layer)) for layer in [_NWELL, _LICON, *_CONDUCTORS]
    }
    for (number, purpose), region in regions.items():
        extractor.connect(region)
        if purpose == 20:
            extractor.connect(
                region, extractor.make_text_layer(layout.layer(number, _LABEL), f"labels{number}")
            )
    for below, above in pairwise([_LICON, *_CONDUCTORS]):
        extractor.connect(regions[below], regions[above])
    contacted = {layer: extractor.make_polygon_layer(layer) for layer in (gate, well_tap, substrate)}
    for region in contacted.values():
        extractor.connect(region)
        extractor.connect(region, regions[_LICON])
    extractor.connect(contacted[well_tap], regions[_NWELL])
    extractor.connect_global(contacted[substrate], _SUBSTRATE)
    extractor.extract_netlist()
    return extractor


def _terminals(wire: db.Net, instances: dict[Place, str], grid: float) -> Iterator[Terminal]:
    yield from (("", label) for label in _labels(wire) if label != _SUBSTRATE)
    for touch in wire.each_subcircuit_pin():
        cell = touch.subcircuit().circuit_ref()
        instance = instances.get((cell.name, str(touch.subcircuit().trans.to_itrans(grid).s_trans())))
        if instance:
            labels = _labels(cell.net_for_pin(touch.pin_id())) or ["(inside)"]
            # A tap cell joins the substrate to its ground pin, so the one label says it all.
            yield from ((instance, label) for label in labels if label != _SUBSTRATE or len(labels) == 1)


def _labels(wire: db.Net) -> list[str]:
    return list(wire.name.split(",")) if wire.name else []


def _is_via(cell: str) -> bool:
    return cell.startswith("VIA")
