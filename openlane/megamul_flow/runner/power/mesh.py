"""The drop along one supply net, from its drawn wires and vias. Lengths are in µm, and the rest is SI.

Only vias, joints and the ends of wires become nodes. Loads between two nodes are shared out to them, which is
exact, so the network grows with the mesh and not with the cells. It is solved by star-mesh elimination.
"""

import heapq
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from typing import NamedTuple

Network = dict[int, dict[int, float]]
"""Siemens between nodes, in both directions."""

_SOURCE = 0
_BIN = 40  # µm, of the index that finds the wires at a point
_JOINT_OHMS = 1e-4


class Extent(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    def overlap(self, other: "Extent") -> "Extent | None":
        box = Extent(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))
        return box if box.left <= box.right and box.bottom <= box.top else None

    def points(self, count: int) -> list[tuple[float, float]]:
        """Evenly along the diagonal, which for a wire is along its length."""
        width, height = self.right - self.left, self.top - self.bottom
        return [
            (self.left + width * (i + 0.5) / count, self.bottom + height * (i + 0.5) / count)
            for i in range(count)
        ]


class CurrentSink(NamedTuple):
    position: float
    amperes: float
    name: str


@dataclass(eq=False)
class Wire:
    layer: str
    box: Extent
    ohms_per_square: float
    nodes: dict[float, int] = field(default_factory=dict)  # by position along it
    fed: list[tuple[float, float]] = field(default_factory=list)
    loads: list[CurrentSink] = field(default_factory=list)

    def __post_init__(self) -> None:
        width, height = self.box.right - self.box.left, self.box.top - self.box.bottom
        self.axis = int(height > width)
        self.width = min(width, height)
        self.ohms_per_um = self.ohms_per_square / self.width

    def ends(self, box: Extent) -> tuple[float, float]:
        return box[self.axis], box[self.axis + 2]

    def is_fed(self, start: float, end: float) -> bool:
        return any(low <= start and end <= high for low, high in self.fed)

    def entering(
        self, start: float, end: float, loads: list[CurrentSink], drops: Mapping[int, float]
    ) -> float:
        """The current into a segment at its start."""
        through = (drops[self.nodes[end]] - drops[self.nodes[start]]) / (self.ohms_per_um * (end - start))
        return through + _near_share(start, end, loads)

    def segments(self) -> Iterator[tuple[float, float, list[CurrentSink]]]:
        stops = sorted(self.nodes)
        loads: list[list[CurrentSink]] = [[] for _ in stops[1:]]
        for load in sorted(self.loads):
            loads[min(bisect_right(stops, load.position), len(loads)) - 1].append(load)
        return ((start, end, on) for (start, end), on in zip(pairwise(stops), loads, strict=True))


class Mesh:
    """Add the wires, then the feeds, then vias and loads; then ``solve`` once, and ask for currents."""

    def __init__(self) -> None:
        self.wires: list[Wire] = []
        self._bins: dict[tuple[str, int, int], list[Wire]] = defaultdict(list)
        self._feeds: dict[str, list[Extent]] = defaultdict(list)
        self._pads: dict[Hashable, int] = {}  # where a via lands on no wire
        self._network: Network = {_SOURCE: {}}
        self._node_loads: list[tuple[int, float, str]] = []
        self._faults: list[str] = []
        self._vias: list[tuple[int, int, float]] = []
        self._drops: dict[int, float] = {}

    def add_wire(self, layer: str, box: Extent, ohms_per_square: float) -> None:
        self.wires.append(Wire(layer, box, ohms_per_square))
        for key in _bins(layer, box):
            self._bins[key].append(self.wires[-1])

    def wires_over(self, layer: str, box: Extent) -> dict[Wire, Extent]:
        near = (wire for key in _bins(layer, box) for wire in self._bins.get(key, ()))
        return {wire: shared for wire in near if (shared := wire.box.overlap(box))}

    def add_feed(self, layer: str, box: Extent) -> None:
        self._feeds[layer].append(box)
        for wire, shared in self.wires_over(layer, box).items():
            wire.fed.append(wire.ends(shared))
            wire.nodes |= dict.fromkeys(wire.fed[-1], _SOURCE)

    def add_via(self, lower: str, upper: str, x: float, y: float, ohms: float) -> None:
        self._vias.append((self._node_at(lower, x, y), self._node_at(upper, x, y), ohms))
        self._join(*self._vias[-1])

    def load_wire(self, layer: str, x: float, y: float, amperes: float, name: str) -> None:
        if wire := self._wire_at(layer, x, y):
            wire.loads.append(CurrentSink((x, y)[wire.axis], amperes, name))
        else:
            self._faults.append(f"{name} is on no wire")

    def load_via(self, layer: str, x: float, y: float, amperes: float, name: str) -> None:
        self._node_loads.append((self._node_at(layer, x, y), amperes, name))

    def solve(self) -> tuple[dict[str, float], list[str]]:
        """The worst drop at each load by its name, and whatever no feed reaches."""
        for wire in self.wires:
            for end in wire.ends(wire.box):
                self._node_on(wire, end)
        pairs = dict.fromkeys(pair for wires in self._bins.values() for pair in combinations(wires, 2))
        for pair in pairs:
            if shared := pair[0].box.overlap(pair[1].box):
                (middle,) = shared.points(1)
                first, second = (self._node_on(wire, middle[wire.axis]) for wire in pair)
                self._join(first, second, _JOINT_OHMS)

        drawn: dict[int, float] = defaultdict(float)
        for node, amperes, _ in self._node_loads:
            drawn[node] += amperes
        for wire in self.wires:
            for start, end, loads in wire.segments():
                self._join(wire.nodes[start], wire.nodes[end], wire.ohms_per_um * (end - start))
                drawn[wire.nodes[start]] += (near := _near_share(start, end, loads))
                drawn[wire.nodes[end]] += sum(load.amperes for load in loads) - near
        drops = self._drops = node_drops(self._network, drawn)

        worst: dict[str, float] = defaultdict(float)
        for node, _, name in self._node_loads:
            if node in drops:
                worst[name] = max(worst[name], drops[node])
            else:
                self._faults.append(f"{name} is on a via that is not fed")
        for wire in self.wires:
            if wire.nodes[min(wire.nodes)] not in drops:
                self._faults.append(f"{wire.layer} at {tuple(wire.box)} is not fed")
                continue
            for name, drop in _along(wire, drops):
                worst[name] = max(worst[name], drop)
        return worst, self._faults

    def via_currents(self) -> Iterator[tuple[float, bool]]:
        """In the order in which they were added: the current downwards, and whether it comes from a feed."""
        for lower, upper, ohms in self._vias:
            yield (self._drops.get(lower, 0) - self._drops.get(upper, 0)) / ohms, upper == _SOURCE

    def wire_currents(self) -> Iterator[tuple[Wire, float, float]]:
        """Each wire that is fed, its greatest current, and where along it that flows."""
        for wire in self.wires:
            currents = []
            for start, end, loads in wire.segments():
                if wire.nodes[start] in self._drops and not wire.is_fed(start, end):
                    first = wire.entering(start, end, loads, self._drops)
                    currents += [(abs(first), start), (abs(first - sum(load.amperes for load in loads)), end)]
            if currents:
                yield wire, *max(currents)

    def _wire_at(self, layer: str, x: float, y: float) -> Wire | None:
        for wire in self._bins.get((layer, int(x // _BIN), int(y // _BIN)), ()):
            if wire.box.holds(x, y):
                return wire
        return None

    def _node_at(self, layer: str, x: float, y: float) -> int:
        if wire := self._wire_at(layer, x, y):
            return self._node_on(wire, (x, y)[wire.axis])
        if any(box.holds(x, y) for box in self._feeds[layer]):
            return _SOURCE
        if (layer, x, y) not in self._pads:
            self._pads[layer, x, y] = self._new_node()
        return self._pads[layer, x, y]

    def _node_on(self, wire: Wire, position: float) -> int:
        position = round(position, 3)
        if position not in wire.nodes:
            wire.nodes[position] = _SOURCE if wire.is_fed(position, position) else self._new_node()
        return wire.nodes[position]

    def _new_node(self) -> int:
        self._network[len(self._network)] = {}
        return len(self._network) - 1

    def _join(self, first: int, second: int, ohms: float) -> None:
        if first != second:
            siemens = self._network[first].get(second, 0) + 1 / ohms
            self._network[first][second] = self._network[second][first] = siemens


def node_drops(network: Network, drawn: Mapping[int, float]) -> dict[int, float]:
    """The drop from node 0 at each node that it reaches. Uses up ``network``."""
    amperes = defaultdict(float, drawn)
    queue = [(len(links), node) for node, links in network.items() if node != _SOURCE]
    heapq.heapify(queue)
    removed = []
    while queue:
        degree, node = heapq.heappop(queue)
        if node not in network or degree != len(network[node]):
            continue
        star = network.pop(node)
        total = sum(star.values())
        removed.append((node, star, total))
        for neighbour, siemens in star.items():
            if neighbour == _SOURCE:
                continue
            share, links = siemens / total, network[neighbour]
            amperes[neighbour] += share * amperes[node]
            for other, conductance in star.items():
                links[other] = links.get(other, 0) + share * conductance
            del links[node], links[neighbour]
            heapq.heappush(queue, (len(links), neighbour))

    drops = {_SOURCE: 0.0}
    for node, star, total in reversed(removed):
        if star and next(iter(star)) in drops:
            drops[node] = (amperes[node] + sum(siemens * drops[to] for to, siemens in star.items())) / total
    return drops


def _along(wire: Wire, drops: Mapping[int, float]) -> Iterator[tuple[str, float]]:
    for start, end, loads in wire.segments():
        if wire.is_fed(start, end):
            yield from ((load.name, 0.0) for load in loads)
            continue
        position, drop = start, drops[wire.nodes[start]]
        amperes = wire.entering(start, end, loads, drops)
        for load in loads:
            drop += amperes * wire.ohms_per_um * (load.position - position)
            position, amperes = load.position, amperes - load.amperes
            yield load.name, drop


def _near_share(start: float, end: float, loads: list[CurrentSink]) -> float:
    return sum(load.amperes * (end - load.position) for load in loads) / (end - start)


def _bins(layer: str, box: Extent) -> Iterator[tuple[str, int, int]]:
    left, bottom, right, top = (int(edge // _BIN) for edge in box)
    return ((layer, x, y) for x in range(left, right + 1) for y in range(bottom, top + 1))
