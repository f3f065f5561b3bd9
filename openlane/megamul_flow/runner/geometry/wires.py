"""Which shapes of a layout conduct to which."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from klayout import db

from . import windows
from .layers import LI1, NWELL, STACK, TAP, Layer
from .windows import SIDE, shapes

Probe = tuple[str, Layer, int, int]  # a name, without commas, for the wire on this layer at this point

_POLY, _POLY_RESISTOR, _LICON = (66, 20), (66, 15), (66, 44)
_GATE, _GATE_CONTACT, _WELL_CONTACT, _SUBSTRATE_CONTACT, SUBSTRATE = ((1000, purpose) for purpose in range(5))
_LABELS = {(layer[0], 5): layer for layer in (NWELL, *STACK[::2])} | {(64, 59): SUBSTRATE}
_CHAINS = [
    STACK,
    [_GATE, _GATE_CONTACT, LI1],  # the parts of one pin may be joined only by its gate
    [NWELL, _WELL_CONTACT, LI1],
    [SUBSTRATE, _SUBSTRATE_CONTACT, LI1],
]


class Wires:
    """Names that have been joined, directly or not, have the same root."""

    def __init__(self) -> None:
        self._parent: dict[str, str] = {}

    def root(self, name: str) -> str:
        parent = self._parent
        while (above := parent.get(name, name)) != name:
            parent[name] = name = parent.get(above, above)
        return name

    def join(self, groups: Iterable[Sequence[str]]) -> None:
        for first, *others in groups:
            root = self.root(first)
            for other in others:
                self._parent[self.root(other)] = root


def labels(cell: db.Cell) -> list[Probe]:
    """The cell's own labels that lie on something, and not those of the cells in it."""
    found = []
    for label_layer, layer in _LABELS.items():
        for shape in cell.shapes(cell.layout().layer(*label_layer)).each(db.Shapes.STexts):
            at = shape.text_pos.to_p()
            dot = db.Box(at, at).enlarged(1, 1)
            if layer == SUBSTRATE or not shapes(cell, layer, dot).overlapping(db.Region(dot)).is_empty():
                found.append((shape.text_string, layer, at.x, at.y))
    return found


def within(cell: db.Cell, probes: Sequence[Probe]) -> list[str]:
    """For each probe in a library cell or a hollow macro, a name for the wire there.

    Contacts are sorted by what they land on. Those on a source or a drain lead nowhere.
    """
    drawn = {layer: shapes(cell, layer) for layer in (*STACK, NWELL)}
    tap, poly, resistor, licon = (shapes(cell, layer) for layer in (TAP, _POLY, _POLY_RESISTOR, _LICON))
    drawn |= {
        _GATE: poly - resistor,
        _GATE_CONTACT: licon & poly,
        _WELL_CONTACT: licon & tap & drawn[NWELL],
        _SUBSTRATE_CONTACT: (licon & tap) - drawn[NWELL],
        SUBSTRATE: db.Region(cell.bbox()),
    }
    wires = Wires()
    wires.join(joined(drawn, _CHAINS, [(str(number), *probe[1:]) for number, probe in enumerate(probes)]))
    return [wires.root(str(number)) for number in range(len(probes))]


def across(top: db.Cell, probes: Iterable[Probe], threads: int) -> Iterator[list[str]]:
    """Groups of probes that met1 and the layers above it join. Groups that share a name are one wire.

    Each window is traced alone, with a probe wherever a shape crosses its edge. Its neighbour has the same.
    """
    stack = STACK[2:]
    inside = defaultdict(list)
    for probe in probes:
        inside[probe[2] // SIDE, probe[3] // SIDE].append(probe)

    def trace(flat: db.Cell, window: db.Box) -> list[list[str]]:
        drawn = {layer: shapes(flat, layer, window) for layer in stack}
        here = list(inside.get((window.left // SIDE, window.bottom // SIDE), ()))
        for edge in db.Polygon(window).each_edge():
            line = edge.bbox().enlarged(1, 1)
            for layer in stack:
                if not drawn[layer].is_empty():
                    for crossing in (shapes(flat, layer, line) & db.Region(line)).each():
                        at = crossing.bbox().center()
                        here.append((f"{layer[0]}/{layer[1]} {at.x} {at.y}", layer, at.x, at.y))
        return joined(drawn, [stack], here) if here else []

    for groups in windows.over(top, stack, trace, threads):
        yield from groups


def joined(
    drawn: Mapping[Layer, db.Region], chains: Sequence[Sequence[Layer]], probes: Iterable[Probe]
) -> list[list[str]]:
    """The names of the probes on each wire that has several. A layer conducts to the next in its chain."""
    tracer = db.LayoutToNetlist("top", 0.001)
    for layer, region in drawn.items():
        tracer.register(region, str(layer))
        tracer.connect(region)
    for chain in chains:
        for below, above in pairwise(chain):
            tracer.connect(drawn[below], drawn[above])
    texts: dict[Layer, db.Texts] = defaultdict(db.Texts)
    for name, layer, x, y in probes:
        texts[layer].insert(db.Text(name, x, y))
    for layer, names in texts.items():
        tracer.register(names, f"names on {layer}")
        tracer.connect(drawn[layer], names)
    tracer.extract_netlist()
    nets = (net.name for circuit in tracer.netlist().each_circuit() for net in circuit.each_net())
    return [name.split(",") for name in nets if "," in name]  # KLayout names a net after all its texts
