"""Which shapes of a layout conduct to which."""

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


class Wires:
    """The wires of one cell of a prepared layout.

    They are traced flat: through the hierarchy, a supply net takes time quadratic in the cells on it.
    """

    def __init__(self, cell: db.Cell) -> None:
        self._cell = cell
        layout = cell.layout()
        self._tracer = db.LayoutToNetlist(cell.name, layout.dbu)
        self._shapes = {layer: db.Region() for chain in _CHAINS for layer in chain}
        self._shapes[_SUBSTRATE].insert(cell.bbox())
        for layer, shapes in self._shapes.items():
            shapes.insert(cell.begin_shapes_rec(layout.layer(*layer)))
            self._tracer.register(shapes, str(layer))
            self._tracer.connect(shapes)
        for chain in _CHAINS:
            for below, above in pairwise(chain):
                self._tracer.connect(self._shapes[below], self._shapes[above])
        self._tracer.extract_netlist()

    def at(self, layer: Layer, point: db.Point) -> int | None:
        """A number for the wire at this point, if there is one."""
        net = self._tracer.probe_net(self._shapes[layer], point)
        return int(net.cluster_id) if net else None

    def labels(self) -> list[Probe]:
        """The cell's own labels, and not those of the cells in it."""
        layout = self._cell.layout()
        return [
            (shape.text_string, layer, shape.text_pos.to_p())
            for label_layer, layer in _LABELS.items()
            for shape in self._cell.shapes(layout.layer(*label_layer)).each(db.Shapes.STexts)
        ]

    def probes(self) -> list[Probe]:
        """One point on each wire that metal outside could touch. One with no label is named as the inside."""
        found = {(self.at(layer, point), name): (name, layer, point) for name, layer, point in self.labels()}
        seen = {wire for wire, _ in found}
        probes = [probe for (wire, _), probe in found.items() if wire is not None]
        for layer in _STACK[::2]:
            for polygon in self._shapes[layer].each():
                corner = polygon.point_hull(0)
                if (wire := self.at(layer, corner)) not in seen:
                    seen.add(wire)
                    probes.append((f"(inside {wire})", layer, corner))
        return probes
