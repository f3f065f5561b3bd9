"""The wrapper's netlist as a tester sees it: logic between registers that are all on scan chains.

Every pin of every cell is a node, so that each can be stuck by itself. Functions are the Liberty's.
"""

import re
from collections.abc import Iterator
from graphlib import TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from megamul_pdk import library
from megamul_rtl.caravel.bus_map import SCAN_IN_PADS, SCAN_MODE_PAD, SCAN_OUT_PADS, SCAN_SHIFT_PAD

_INSTANCE = re.compile(r"^ +(\w+) (\S+)\s+\((\s*(?:\.[^;]*)?)\);", re.MULTILINE)
_CONNECTION = re.compile(r"\.(\w+)\((\\\S+ [^()]*|[^()]*)\)")
_PORT = re.compile(r"^ +input (?:\[(\d+):0\] )?(\w+);", re.MULTILINE)
_CLOCK = "wb_clk_i"

Term = list[tuple[str, bool]]
"""A product: each node, and whether it counts inverted."""


class ScanRegister(NamedTuple):
    name: str
    state: int
    next_state: int


class _Function(NamedTuple):
    """``outputs`` are sums of products of pins. A register's ``IQ`` is its state."""

    outputs: dict[str, list[Term]]
    next_state: list[Term] | None
    is_latch: bool


class ScanCircuit:
    """Nodes are numbered so that each follows those that it depends on.

    Attributes:
        terms: Each node as a sum of products. A source has None.
        pins: The nodes that can be stuck, by ``instance/pin``. The clock's network is left out.
        chains: The registers of each chain, from its input to its output.
        unknown: What depends on an input that the tester does not drive, while registers capture.
    """

    def __init__(self, netlist: Path) -> None:
        text, functions = netlist.read_text(), _functions()
        self._sums: dict[str, list[Term] | None] = {}
        self._cells = {
            name: (functions.get(kind), {pin: net.strip() for pin, net in _CONNECTION.findall(pins)})
            for kind, name, pins in _INSTANCE.findall(text)
        }
        for top_bit, port in _PORT.findall(text):
            self._sums |= dict.fromkeys(
                [f"{port}[{bit}]" for bit in range(int(top_bit) + 1)] if top_bit else [port]
            )
        for net, source in re.findall(r"(?m)^ +assign (.*?) += (.*?) *;", text):
            self._sums[net] = [[(source, False)]]
        faultable = [pin for name in self._cells for pin in self._add_cell(name)]

        needs = {
            node: {other for term in terms or () for other, _ in term} for node, terms in self._sums.items()
        }
        order = list(TopologicalSorter(needs).static_order())
        if undriven := [node for node in order if node not in self._sums]:
            raise ValueError(f"nothing drives {undriven[0]}")
        self.numbers = numbers = {node: number for number, node in enumerate(order)}
        self.terms = [
            None
            if terms is None
            else [[(numbers[node], inverted) for node, inverted in term] for term in terms]
            for terms in map(self._sums.get, order)
        ]

        registers = [name for name, (function, _) in self._cells.items() if function and function.next_state]
        pads = {f"io_in[{pad}]" for pad in (SCAN_MODE_PAD, SCAN_SHIFT_PAD, *SCAN_IN_PADS)}
        controlled = pads | {f"{name}/IQ" for name in registers}
        clocks = {_CLOCK}
        unknown: set[str] = set()
        for node in order:
            if needs[node] and needs[node] <= clocks:
                clocks.add(node)
            if needs[node] & unknown or (self._sums[node] is None and node not in controlled):
                unknown.add(node)
        self.unknown = {numbers[node] for node in unknown}
        self.pins = {pin: numbers[pin] for pin in faultable if pin not in clocks}

        self.chains = [self._chain(*pads) for pads in zip(SCAN_IN_PADS, SCAN_OUT_PADS, strict=True)]
        if strays := set(registers) - {register.name for chain in self.chains for register in chain}:
            raise ValueError(f"{min(strays)} is on no scan chain")

    def _add_cell(self, name: str) -> Iterator[str]:
        """Yields its pins. A bank gives zeros in scan mode, and a latch only stands between two nodes."""
        function, nets = self._cells[name]
        if function is None:
            words = nets["read_data"].strip("{}").split(",") if "read_data" in nets else ()
            self._sums |= {net.strip(): [] for net in words}
            return

        def local(terms: list[Term]) -> list[Term]:
            return [[(f"{name}/{pin}", inverted) for pin, inverted in term] for term in terms]

        for pin, net in nets.items():
            if not net or not function.outputs:  # an open output, or a diode
                continue
            yield f"{name}/{pin}"
            if pin in function.outputs:
                self._sums[f"{name}/{pin}"] = local(function.outputs[pin])
                self._sums[net] = [[(f"{name}/{pin}", False)]]
            else:
                self._sums[f"{name}/{pin}"] = [[(net, False)]]
        if function.next_state:
            self._sums |= {f"{name}/IQ": None, f"{name}/next": local(function.next_state)}
        elif function.is_latch:
            self._sums[f"{name}/IQ"] = local([[("D", False)]])

    def _chain(self, head: int, tail: int) -> list[ScanRegister]:
        """Traced back from its output pad, through buffers and the gate that the mode pad opens."""

        def source(node: str) -> str:
            while (terms := self._sums[node]) is not None:
                sources = [source(other) for term in terms for other, _ in term] if len(terms[0]) > 1 else []
                if len(terms) != 1 or any(inverted for _, inverted in terms[0]):
                    raise ValueError(f"there is logic at {node}, in a scan chain")
                if sources:
                    (node,) = (each for each in sources if each != f"io_in[{SCAN_MODE_PAD}]")
                else:
                    ((node, _),) = terms[0]
            return node

        chain: list[ScanRegister] = []
        node = source(f"io_out[{tail}]")
        while node != f"io_in[{head}]":
            name = node.removesuffix("/IQ")
            if f"{name}/SCD" not in self._sums or len(chain) > len(self._cells):
                raise ValueError(f"the chain to pad {tail} does not come from pad {head}, but from {node}")
            chain.append(ScanRegister(name, self.numbers[node], self.numbers[f"{name}/next"]))
            node = source(f"{name}/SCD")
        return chain[::-1]


def _functions() -> dict[str, _Function]:
    """sky130's Liberty writes every function as a sum of products."""

    def parsed(function: str) -> list[Term]:
        if function in ("0", "1"):
            return [[]] * int(function)
        return [
            [(pin, bool(mark)) for mark, pin in re.findall(r"(!?)(\w+)", term)]
            for term in function.split("|")
        ]

    functions = {}
    for cell in re.split(r'\bcell \("', library.liberty().read_text())[1:]:
        pins = (
            re.match(r'(\w+)".*?\sfunction : "([^"]*)"', pin, re.DOTALL)
            for pin in re.split(r'\spin \("', cell)[1:]
        )
        next_state = re.search(r'next_state : "([^"]*)"', cell)
        functions[cell.partition('"')[0]] = _Function(
            {pin[1]: parsed(pin[2]) for pin in pins if pin},
            parsed(next_state[1]) if next_state else None,
            " latch (" in cell,
        )
    return functions
