"""Cuts an extracted macro down to what can move a few outputs. The rest stays as load on those nets.

A whole macro takes ngspice hours. What is left grows only with the address's width and the drivers' size.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from statistics import fmean
from typing import NamedTuple

from ..spice import GROUND, POWER, Capacitor, FlatCircuit, Transistor

_LEAST_COUPLING = 0.2e-15  # F. Less goes to ground, which keeps the matrix sparse.


class TrimmedCircuit(NamedTuple):
    """Each transistor comes with how many like it stand in parallel."""

    transistors: list[tuple[Transistor, int]]
    capacitors: list[Capacitor]
    nets: set[str]


def trim(circuit: FlatCircuit, outputs: Collection[str], held_low: Collection[str]) -> TrimmedCircuit:
    """``held_low`` are the word lines that never rise, which part the idle bit cells from the bit lines."""
    low = {*held_low, GROUND}

    def conducts(each: Transistor) -> bool:
        return not ("nfet" in each.model and each.gate in low)

    channels = defaultdict(list)
    for each in filter(conducts, circuit.transistors):
        channels[each.drain].append(each)
        channels[each.source].append(each)
    nets, waiting = set(), list(outputs)
    while waiting:
        if (net := waiting.pop()) not in nets and net not in low and net != POWER:
            nets.add(net)
            waiting += (end for each in channels[net] for end in (each.drain, each.gate, each.source))

    kept = []
    for each in circuit.transistors:
        if conducts(each) and not nets.isdisjoint((each.drain, each.source)):
            kept.append(each._replace(gate=GROUND) if each.gate in low else each)
            continue
        supply = GROUND if "nfet" in each.model else POWER
        idle = Transistor(each.model, supply, supply, supply, supply, each.width, each.length)
        if each.gate in nets:
            kept.append(idle._replace(gate=each.gate))
        for end, junction in ((each.drain, each.junctions[:2]), (each.source, each.junctions[2:])):
            if end in nets:
                kept.append(idle._replace(drain=end, junctions=(*junction, 0, 0)))
    return TrimmedCircuit(_in_parallel(kept), _capacitors(circuit, nets), nets)


def _in_parallel(transistors: Iterable[Transistor]) -> list[tuple[Transistor, int]]:
    """Like transistors on the same nets become one with their mean junctions, which ngspice solves once."""
    groups = defaultdict(list)
    for each in transistors:
        drain, source = each.junctions[:2], each.junctions[2:]
        if each.drain > each.source:
            each, drain, source = each._replace(drain=each.source, source=each.drain), source, drain
        groups[each._replace(junctions=())].append((*drain, *source))
    return [
        (each._replace(junctions=tuple(map(fmean, zip(*like, strict=True)))), len(like))
        for each, like in groups.items()
    ]


def _capacitors(circuit: FlatCircuit, nets: Collection[str]) -> list[Capacitor]:
    totals: Counter[tuple[str, str]] = Counter()
    for one, other, farads in circuit.capacitors:
        ends = [end for end in (one, other) if end in nets]
        pairs = (
            [(one, other)]
            if len(ends) == 2 and farads >= _LEAST_COUPLING
            else [(end, GROUND) for end in ends]
        )
        totals.update(dict.fromkeys(pairs, farads))
    return [Capacitor(*pair, farads) for pair, farads in totals.items()]
