"""One routed netlist as a list of sums of products, in the order in which they settle."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from megamul_pdk import library

from .cells import CellPin, library_cell

_VOLTS = 1.8
_INSTANCE = re.compile(r"^ (\w+) (\S+) +\((\.[^;]*)\);", re.MULTILINE)
_CONNECTION = re.compile(r"\.(\w+)\(\{?([^)}]*)")
_PORT = re.compile(r"^ (input|output) (?:\[(\d+):0\] )?(\w+);", re.MULTILINE)

_Terms = list[list[tuple[int, bool]]]


class PlacedMacro(NamedTuple):
    """An SRAM or a tile. Each pin has its nets, from the lowest bit."""

    kind: str
    pins: dict[str, list[int]]


class Level:
    """Net 0 is always low. A register's output follows a net of its own that holds its next value.

    Gate g sets net ``targets[g]`` from ``literals`` up to ``ends[g]``. Each is four times a net, 2 more at
    the end of a product and 1 more if it is inverted. The first ``outward`` gates settle all outputs.
    """

    def __init__(self, netlist: Path, spef: Path) -> None:
        text = netlist.read_text().replace("\\", "")
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        self._net("")
        self.inputs, self.outputs = (
            {
                name: [self._net(f"{name}[{bit}]" if top else name) for bit in range(int(top or 0) + 1)]
                for direction, top, name in _PORT.findall(text)
                if direction == way
            }
            for way in ("input", "output")
        )
        self.macros: list[PlacedMacro] = []
        self._gates: dict[int, _Terms] = {}
        self._held: set[int] = set()
        self._pins: list[tuple[int, CellPin]] = []
        for kind, _, connections in _INSTANCE.findall(text):
            pins = {
                pin: [self._net(net.strip()) for net in reversed(nets.split(","))]
                for pin, nets in _CONNECTION.findall(connections)
            }
            if kind.startswith(library.NAME):
                self._add_cell(kind, {pin: net for pin, (net,) in pins.items()})
            else:
                self.macros.append(PlacedMacro(kind, pins))
        self.size = len(self._numbers)
        self._put_in_order()
        self._weigh(spef)

    def _net(self, name: str) -> int:
        return self._numbers[name]

    def _add_cell(self, kind: str, nets: dict[str, int]) -> None:
        cell = library_cell(kind)
        for name, net in nets.items():
            pin = cell.pins[name]
            self._pins.append((net, pin))
            if pin.terms is None:
                continue
            if cell.is_register:
                following = self._net(f"next {net}")
                self._gates[net] = [[(following, False)]]
                self._held.add(net)
                net = following
            self._gates[net] = [
                [(nets[each] if each else 0, bang) for each, bang in term] for term in pin.terms
            ]

    def _put_in_order(self) -> None:
        order: dict[int, None] = {}
        self._clocks = set(self.inputs["clk"])

        def settle(nets: Iterable[int]) -> None:
            for net in nets:
                if net in order or net not in self._gates:
                    continue
                if net not in self._held:
                    settle(source for term in self._gates[net] for source, _ in term)
                    if len(self._gates[net]) == 1 and self._gates[net][0][0][0] in self._clocks:
                        self._clocks.add(net)
                order[net] = None

        settle(net for nets in self.outputs.values() for net in nets)
        self.outward = len(order)
        settle(self._gates)
        literals, ends = [], []
        for net in order:
            for term in self._gates[net]:
                literals += [4 * source + bang for source, bang in term]
                literals[-1] += 2
            ends.append(len(literals))
        self.targets, self.ends, self.literals = (
            np.array(each, np.int32) for each in (list(order), ends, literals)
        )

    def _weigh(self, spef: Path) -> None:
        """pJ for each gate: when its net changes, and for a clock when it pulses."""
        text, loads = spef.read_text(), np.zeros(self.size)
        names = dict(re.findall(r"(?m)^(\*\d+) (\S+)$", text.partition("*D_NET")[0]))
        for name, picofarads in re.findall(r"\*D_NET (\S+) (\S+)", text):
            loads[self._numbers.get(names.get(name, name).replace("\\", ""), 0)] = float(picofarads)
        for net, pin in self._pins:
            loads[net] += pin.capacitance
        energies = loads * _VOLTS**2 / 2
        for net, pin in self._pins:
            energies[net] += pin.energy(loads[net]) if pin.terms else pin.energies[0]
        is_clock = np.isin(self.targets, list(self._clocks))
        self.per_change = np.where(is_clock, 0, energies[self.targets]).astype(np.float32)
        self.per_pulse = np.where(is_clock, 2 * energies[self.targets], 0).astype(np.float32)
