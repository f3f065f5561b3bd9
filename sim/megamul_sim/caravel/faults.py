"""Chooses scan patterns by simulating every stuck-at fault, on 64 patterns at a time."""

import heapq
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from megamul_rtl.caravel.bus_map import SCAN_IN_PADS, SCAN_MODE_PAD, SCAN_OUT_PADS, SCAN_SHIFT_PAD

from .circuit import ScanCircuit

FORMAT_VERSION = 1

_ONES = np.uint64(2**64 - 1)
_BATCHES = 1024  # 128 leave the wrapper just short of 95%: its last faults need rare patterns
# Each register's bits are set with one of these chances, since comparators and carries need long runs.
_CHANCES = (0.5, 0.5, 0.5, 0.5, 0.02, 0.1, 0.9, 0.98)
_RESET_CHANCE = 0.05


class _Graph(NamedTuple):
    """Node n has the terms from ``terms[n]`` to ``terms[n + 1]``, and likewise down.

    A literal is 2·node + inverted.
    """

    is_source: NDArray[np.bool_]
    terms: NDArray[np.int32]
    literal_starts: NDArray[np.int32]
    literals: NDArray[np.int32]
    reader_starts: NDArray[np.int32]
    readers: NDArray[np.int32]


@dataclass(frozen=True)
class ScanPatterns:
    """``loads`` and ``captures`` have a row for each pattern, and a column for each chained register."""

    circuit: ScanCircuit
    loads: NDArray[np.bool_]
    captures: NDArray[np.bool_]
    undetected: list[tuple[str, int]]

    @property
    def faults(self) -> int:
        return 2 * len(self.circuit.pins)

    @property
    def coverage(self) -> float:
        return 1 - len(self.undetected) / self.faults

    def text(self) -> str:
        """docs/reference/caravel.md describes it."""
        return "".join(f"{line}\n" for line in self._lines())

    def _lines(self) -> Iterator[str]:
        chains = self.circuit.chains
        longest = max(map(len, chains))
        yield f"megamul-scan {FORMAT_VERSION}"
        yield f"pads mode {SCAN_MODE_PAD} shift {SCAN_SHIFT_PAD}"
        yield f"pads in {' '.join(map(str, SCAN_IN_PADS))} out {' '.join(map(str, SCAN_OUT_PADS))}"
        yield f"shifts {longest}"
        unknown = np.array([each.next_state in self.circuit.unknown for chain in chains for each in chain])
        starts = list(accumulate(map(len, chains)))[:-1]
        for load, capture in zip(self.loads, self.captures, strict=True):
            # The last register's bit goes in first and comes out first.
            driven = np.split(np.where(load, b"1", b"0"), starts)
            expected = np.split(np.where(unknown, b"X", np.where(capture, b"H", b"L")), starts)
            yield "load " + " ".join(bits[::-1].tobytes().decode().rjust(longest, "0") for bits in driven)
            yield "expect " + " ".join(bits[::-1].tobytes().decode().ljust(longest, "X") for bits in expected)


def choose_patterns(circuit: ScanCircuit, batches: int = _BATCHES) -> ScanPatterns:
    """Of 64·``batches`` weighted random patterns, keeps those that are the first to find some fault.

    A fault that spoils a shift is found by every pattern, so one batch of shifts is simulated too.
    """
    graph, numbers = _graph(circuit), np.random.default_rng(0)
    registers = [register for chain in circuit.chains for register in chain]
    states = np.array([register.state for register in registers])
    nexts = np.array([register.next_state for register in registers])
    stems = [re.sub(r"(\[\d+\])?_reg$", "", register.name) for register in registers]
    _, words = np.unique(stems, return_inverse=True)
    is_reset = np.array(["reset" in stem.rpartition(".")[2] for stem in stems])

    observed = np.zeros(len(circuit.terms), np.bool_)
    observed[[node for node in nexts if node not in circuit.unknown]] = True
    while_shifting = observed.copy()
    while_shifting[[*nexts, *(circuit.numbers[f"io_out[{pad}]"] for pad in SCAN_OUT_PADS)]] = True

    faults = np.array([2 * node + stuck for node in circuit.pins.values() for stuck in range(2)])
    loads, captures = [], []
    for batch in range(-1, batches):
        chances = numbers.choice(_CHANCES, (words.max() + 1, 64))[words]
        chances[is_reset] = _RESET_CHANCE
        load = numbers.random(chances.shape) < chances
        values = np.zeros(len(circuit.terms), np.uint64)
        values[states] = np.packbits(load, axis=1, bitorder="little").view(np.uint64).ravel()
        values[circuit.numbers[f"io_in[{SCAN_MODE_PAD}]"]] = _ONES
        if batch < 0:
            values[circuit.numbers[f"io_in[{SCAN_SHIFT_PAD}]"]] = _ONES
            for pad in SCAN_IN_PADS:
                values[circuit.numbers[f"io_in[{pad}]"]] = numbers.integers(2**64, dtype=np.uint64)
        _settle(graph, values)
        finders = _find(graph, values, while_shifting if batch < 0 else observed, faults)
        faults = faults[finders == 0]
        if batch >= 0:
            capture = np.unpackbits(values[nexts].view(np.uint8), bitorder="little").reshape(-1, 64)
            kept = _cover(finders[finders != 0])
            loads.append(load.T[kept])
            captures.append(capture.T[kept].astype(np.bool_))

    names = {node: pin for pin, node in circuit.pins.items()}
    undetected = [(names[fault // 2], fault % 2) for fault in faults.tolist()]
    return ScanPatterns(circuit, np.concatenate(loads), np.concatenate(captures), undetected)


def _cover(finders: NDArray[np.uint64]) -> list[int]:
    """Few patterns of a batch that find all these faults between them."""
    kept = []
    while len(finders):
        votes = np.unpackbits(finders.view(np.uint8), bitorder="little").reshape(-1, 64).sum(axis=0)
        kept.append(int(votes.argmax()))
        finders = finders[finders >> np.uint64(kept[-1]) & np.uint64(1) == 0]
    return kept


def _graph(circuit: ScanCircuit) -> _Graph:
    terms = [term for node in circuit.terms for term in node or ()]
    readers: list[set[int]] = [set() for _ in circuit.terms]
    for reader, node in enumerate(circuit.terms):
        for read, _ in (literal for term in node or () for literal in term):
            readers[read].add(reader)

    def starts(lists: list[Any]) -> NDArray[np.int32]:
        return np.array([0, *accumulate(len(each or ()) for each in lists)], np.int32)

    return _Graph(
        np.array([node is None for node in circuit.terms]),
        starts(circuit.terms),
        starts(terms),
        np.array([2 * node + inverted for term in terms for node, inverted in term], np.int32),
        starts(readers),
        np.array([reader for each in readers for reader in each], np.int32),
    )


@njit(inline="always")  # type: ignore[untyped-decorator]
def _value(terms: Any, starts: Any, literals: Any, values: Any, node: int) -> np.uint64:
    total = np.uint64(0)
    for term in range(terms[node], terms[node + 1]):
        product = _ONES
        for place in range(starts[term], starts[term + 1]):
            value = values[literals[place] >> 1]
            product &= ~value if literals[place] & 1 else value
        total |= product
    return total


@njit  # type: ignore[untyped-decorator]
def _settle(graph: _Graph, values: Any) -> None:
    is_source, terms, starts, literals, _, _ = graph
    for node in range(len(values)):
        if not is_source[node]:
            values[node] = _value(terms, starts, literals, values, node)


@njit  # type: ignore[untyped-decorator]
def _find(graph: _Graph, good: Any, observed: Any, faults: Any) -> Any:
    """For each fault, the patterns that show it at the first register that it reaches, if any."""
    _, terms, starts, literals, reader_starts, readers = graph
    finders, values = np.zeros(len(faults), np.uint64), good.copy()
    queued_for = np.full(len(good), -1)
    for number, fault in enumerate(faults):
        site = fault >> 1
        waiting, changed = [site], [site]
        while waiting and not finders[number]:
            node = heapq.heappop(waiting)
            if node == site:
                value = _ONES if fault & 1 else np.uint64(0)
            else:
                value = _value(terms, starts, literals, values, node)
            if value == good[node]:
                continue
            values[node] = value
            changed.append(node)
            if observed[node]:
                finders[number] = value ^ good[node]
            for place in range(reader_starts[node], reader_starts[node + 1]):
                if queued_for[readers[place]] != number:
                    queued_for[readers[place]] = number
                    heapq.heappush(waiting, np.int64(readers[place]))
        for node in changed:
            values[node] = good[node]
    return finders
