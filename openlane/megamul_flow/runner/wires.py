"""Which shapes of a layout conduct to which."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from klayout import db

Layer = tuple[int, int]
Probe = tuple[str, Layer, db.Point]  # a name for the wire that is found on this layer at this point

_NWELL, _TAP, _POLY, _POLY_RESISTOR, _LICON = (64, 20), (65, 44), (66, 20), (66, 15), (66, 44)
_STACK = [(layer, purpose) for layer in range(67, 73) for purpose in (20, 44)][:-1]  # li1, mcon … met5
_LABELS = {(layer, 5): (layer, purpose) for layer, purpose in [_NWELL, *_STACK] if purpose == 20}

# Layers of our own, which ``prepare`` draws.
_GATE, _GATE_CONTACT, _WELL_CONTACT, _SUBSTRATE_CONTACT, _SUBSTRATE = (
    (1000, purpose) for purpose in range(5)
)
_LABELS[64, 59] = _SUBSTRATE

_CHAINS = [
    _STACK,
    [_GATE, _GATE_CONTACT, _STACK[0]],  # the parts of one pin may be joined only by its gate
    [_NWELL, _WELL_CONTACT, _STACK[0]],
    [_SUBSTRATE, _SUBSTRATE_CONTACT, _STACK[0]],
]


def prepare(layout: db.Layout) -> None:
    """Sort each cell's contacts by what they land on. Those on a source or a drain lead nowhere."""
    for cell in layout.each_cell():
        nwell, tap, poly, resistor, licon = (
            db.Region(cell.shapes(layout.layer(*layer)))
            for layer in (_NWELL, _TAP, _POLY, _POLY_RESISTOR, _LICON)
        )
        derived = {
            _GATE: poly - resistor,
            _GATE_CONTACT: licon & poly,
            _WELL_CONTACT: licon & tap & nwell,
            _SUBSTRATE_CONTACT: (licon & tap) - nwell,
        }
        for layer, shapes in derived.items():
            cell.shapes(layout.layer(*layer)).insert(shapes)


def labels(cell: db.Cell) -> list[Probe]:
    """The cell's own labels, and not those of the cells in it."""
    return [
        (shape.text_string, layer, shape.text_pos.to_p())
        for label_layer, layer in _LABELS.items()
        for shape in cell.shapes(cell.layout().layer(*label_layer)).each(db.Shapes.STexts)
    ]


def pins(cell: db.Cell) -> list[Probe]:
    """One point on each wire that metal outside could touch. One with no label is named as the inside."""
    named = labels(cell)
    corners = [
        ("", layer, polygon.point_hull(0)) for layer in _STACK[::2] for polygon in _shapes(cell, layer).each()
    ]
    wires = wires_at(cell, named + corners)
    found = {(wire, probe[0]): probe for wire, probe in zip(wires, named, strict=False) if wire is not None}
    seen = {wire for wire, _ in found}
    inside = {
        wire: place
        for wire, (_, *place) in zip(wires[len(named) :], corners, strict=True)
        if wire not in seen
    }
    return [*found.values(), *((f"(inside {wire})", layer, point) for wire, (layer, point) in inside.items())]


def wires_at(cell: db.Cell, probes: Sequence[Probe]) -> list[int | None]:
    """For each probe in a cell of a prepared layout, a number for the wire there, if there is one.

    Wires are traced flat: through the hierarchy, a supply net takes time quadratic in the cells on it. Probes
    are traced with them, as dots: KLayout's own probe searches every net.
    """
    tracer = db.LayoutToNetlist(cell.name, cell.layout().dbu)
    shapes = {layer: _shapes(cell, layer) for chain in _CHAINS for layer in chain}
    for layer, region in shapes.items():
        tracer.register(region, str(layer))
        tracer.connect(region)
    for chain in _CHAINS:
        for below, above in pairwise(chain):
            tracer.connect(shapes[below], shapes[above])
    dots: dict[Layer, db.Region] = defaultdict(db.Region)
    for _, layer, point in probes:
        dots[layer].insert(db.Box(point, point).enlarged(1, 1))
    for layer, region in dots.items():
        tracer.register(region, f"dots on {layer}")
        tracer.connect(region, shapes[layer])
    tracer.extract_netlist()

    found: dict[tuple[Layer, db.Point], int] = {}
    for circuit in tracer.netlist().each_circuit():
        for net in circuit.each_net():
            for layer, region in dots.items():
                on_net = tracer.shapes_of_net(net, region)
                if on_net.is_empty() or tracer.shapes_of_net(net, shapes[layer]).is_empty():
                    continue  # a dot that touches nothing is a net too
                found |= {(layer, dot.bbox().center()): int(net.cluster_id) for dot in on_net.each()}
    return [found.get((layer, point)) for _, layer, point in probes]


def _shapes(cell: db.Cell, layer: Layer) -> db.Region:
    """Flat, and with the cells in it."""
    region = db.Region(cell.bbox()) if layer == _SUBSTRATE else db.Region()
    region.insert(cell.begin_shapes_rec(cell.layout().layer(*layer)))
    return region
