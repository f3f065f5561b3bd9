"""Layout versus schematic, down to each transistor's kind, size and four nets.

netgen and KLayout's comparer are defeated by an array of thousands of like cells. Here each net is coloured
by its neighbours' colours until all differ, which pairs them. The pairing is then checked exactly.
"""

import json
from collections import Counter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from megamul_pdk import cache

from .. import extraction, spice
from ..spice import FlatCircuit
from ..views import Views

Colours = NDArray[np.uint64]
Device = tuple[tuple[str, int, int], str, str, str, str]  # model, width and length in nm; then as in SPICE


def check(views: Views) -> list[str]:
    """One line for each difference between the macro's GDS and its netlist."""

    def run(folder: Path) -> None:
        layout = spice.read(extraction.extract(views.gds, views.macro.name))
        found = compare(layout, as_magic_sees_it(spice.read(views.lvs_spice)))
        (folder / "differences.json").write_text(json.dumps(found))

    key = cache.digest(extraction.key(views.gds), views.lvs_spice, Path(__file__), Path(spice.__file__))
    found: list[str] = json.loads((cache.entry("macro-lvs", key, run) / "differences.json").read_text())
    return found


def as_magic_sees_it(schematic: FlatCircuit) -> FlatCircuit:
    """The bit cell's netlist sizes two kinds of parasitic transistor by another convention."""

    def resized(each: spice.Transistor) -> spice.Transistor:
        match each.model, each.width, each.length:
            case "special_pfet_latch", 70, 150:  # a gate over the end of a diffusion, measured the other way
                return each._replace(width=140, length=80)
            case "special_nfet_latch", width, 80:  # shared by two rows, and listed in both
                return each._replace(width=width // 2)
        return each

    return schematic._replace(transistors=list(map(resized, schematic.transistors)))


def compare(layout: FlatCircuit, schematic: FlatCircuit) -> list[str]:
    if unmatched := set(layout.ports) ^ set(schematic.ports):
        return [f"port {port} is not in both the layout and the netlist" for port in sorted(unmatched)]
    sides = _merged(layout), _merged(schematic)
    nets = [(side, net) for side in (0, 1) for net in sorted({n for _, *ends in sides[side] for n in ends})]
    number = {net: index for index, net in enumerate(nets)}
    kinds = {kind: index for index, kind in enumerate({device[0] for side in sides for device in side})}
    table = np.array(
        [
            [kinds[kind], *(number[side, net] for net in ends)]
            for side in (0, 1)
            for kind, *ends in sides[side]
        ]
    ).T
    in_layout = np.array([side == 0 for side, _ in nets])
    ports = {port: index for index, port in enumerate(layout.ports, 1)}
    colours = np.array([ports.get(net, 0) for _, net in nets], dtype=np.uint64)

    classes = 0
    while True:
        colours = _spread(colours, table)
        _, members, sizes = np.unique(colours, return_inverse=True, return_counts=True)
        odd = 2 * np.bincount(members, in_layout) != sizes
        if odd.any():  # the rarest are nearest to the fault
            rarest = np.flatnonzero(odd[members] & (sizes[members] == sizes[odd].min()))
            return [f"{('layout', 'netlist')[nets[i][0]]} net {nets[i][1]} has no match" for i in rarest]
        if sizes.max() == 2:
            break
        if len(sizes) == classes:
            _break_ties(colours, members, sizes, in_layout, table)
        classes = len(sizes)

    name_of = {members[index]: net for index, (side, net) in enumerate(nets) if side}
    renamed = {net: name_of[members[index]] for index, (side, net) in enumerate(nets) if not side}
    drawn = {_device(kind, *(renamed[net] for net in ends)) for kind, *ends in sides[0]}
    return [f"transistor {device} is not in both" for device in sorted(drawn ^ set(sides[1]))]


def _merged(circuit: FlatCircuit) -> list[Device]:
    """The fingers of a wide transistor, and any others in parallel, become one."""
    widths: Counter[Device] = Counter()
    for each in circuit.transistors:
        widths[_device((each.model, 0, each.length), each.drain, each.gate, each.source, each.body)] += (
            each.width
        )
    return [((model, width, length), *ends) for ((model, _, length), *ends), width in widths.items()]  # type: ignore[misc]


def _device(kind: tuple[str, int, int], *ends: str) -> Device:
    drain, gate, source, body = ends
    return kind, min(drain, source), gate, max(drain, source), body


def _spread(colours: Colours, table: NDArray[np.int64]) -> Colours:
    """Each net's new colour is a hash of its own and of its transistors' kinds and nets."""
    kinds, *terminals = table
    roles = [np.uint64(role) for role in (1, 2, 1, 3)]  # drain and source are alike
    devices = _mix(kinds.astype(np.uint64))
    for role, nets in zip(roles, terminals, strict=True):
        devices += _mix(_mix(colours[nets]) + role)
    spread = _mix(colours)
    for role, nets in zip(roles, terminals, strict=True):
        np.add.at(spread, nets, _mix(_mix(devices) + role))
    return spread


def _break_ties(
    colours: Colours,
    members: NDArray[np.intp],
    sizes: NDArray[np.intp],
    in_layout: NDArray[np.bool_],
    table: NDArray[np.int64],
) -> None:
    """Pair off nets that are symmetric: all at once if they meet no other such net, or else just two."""
    tied, terminals = sizes[members] > 2, table[1:]
    highest = np.where(tied[terminals], terminals, -1).max(axis=0)
    entangled = members[terminals[:, (tied[terminals] & (terminals != highest)).any(axis=0)]]
    free = tied & ~np.isin(members, entangled)
    for side in (in_layout, ~in_layout):
        chosen = np.flatnonzero(free & side) if free.any() else np.flatnonzero(tied & side)
        chosen = chosen[np.argsort(members[chosen], kind="stable")][: None if free.any() else 1]
        colours[chosen] += np.arange(1, len(chosen) + 1, dtype=np.uint64)


def _mix(values: Colours) -> Colours:
    """SplitMix64's step."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        values = (values ^ (values >> np.uint64(shift))) * np.uint64(factor)
    return values
