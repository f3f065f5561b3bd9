"""What each library cell computes, and what a change at each of its pins costs. Units are pF and pJ."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np

from megamul_pdk import library

Term = list[tuple[str, bool]]
"""An AND of pins, each with whether it is inverted."""

_SLEW_NS = 0.15  # at every input
_TABLE = re.compile(r'(?:rise|fall)_power \("\w+"\) \{(.*?)\}', re.DOTALL)


@dataclass(frozen=True)
class CellPin:
    capacitance: float
    loads: list[float]
    energies: list[float]
    """Inside the cell, for one change at each of ``loads``: the mean over both edges and all causes."""
    terms: list[Term] | None
    """Of an output, which is their OR. A register's is its next value."""

    def energy(self, load: float) -> float:
        return float(np.interp(load, self.loads, self.energies))


@dataclass(frozen=True)
class LibraryCell:
    pins: dict[str, CellPin]
    is_register: bool


@cache
def library_cell(name: str) -> LibraryCell:
    """A clock is 1 in a cycle that ends with a pulse, so a clock gate is an AND."""
    text = _cell_texts()[name]
    next_state = re.search(r'next_state : "(.*?)"', text)
    if re.search(r"\b(latch \(|clear :|preset :|three_state :)", text):
        raise ValueError(f"{name} is neither a gate nor a plain flip-flop")

    def terms(pin: str, body: str) -> list[Term] | None:
        if pin == "GCLK":
            return _terms("CLK&GATE")
        if not (function := re.search(r'\bfunction : "(.*?)"', body)):
            return None
        if not next_state:
            return _terms(function[1])
        taken = _terms(next_state[1].replace("IQ", pin))
        return [[("CLK", True), (pin, False)], *([("CLK", False), *term] for term in taken)]

    pins = {}
    for pin, body in re.findall(r'\n {8}pin \("(\w+)"\) \{(.*?)\n {8}\}', text, re.DOTALL):
        capacitance = re.search(r"\bcapacitance : ([\d.]+)", body)
        pins[pin] = CellPin(float(capacitance[1]) if capacitance else 0, *_energies(body), terms(pin, body))
    return LibraryCell(pins, bool(next_state))


@cache
def _cell_texts() -> dict[str, str]:
    _, *parts = re.split(r'\bcell \("(\w+)"\)', library.liberty().read_text())
    return dict(zip(parts[::2], parts[1::2], strict=True))


def _terms(function: str) -> list[Term]:
    """sky130 writes every function as a sum of products."""
    if function in ("0", "1"):
        return [[("", function == "1")]]
    return [
        [(pin, bool(bang)) for bang, pin in re.findall(r"(!?)(\w+)", term)] for term in function.split("|")
    ]


def _energies(pin: str) -> tuple[list[float], list[float]]:
    loads, found = [0.0], []
    for table in _TABLE.findall(pin):
        slews, *rows = ([float(n) for n in row.split(",")] for row in re.findall(r'"([^"]*)"', table))
        if "index_2" in table:
            loads, *rows = rows
        columns = np.array(rows).reshape(len(slews), -1).T
        found.append([np.interp(_SLEW_NS, slews, column) for column in columns])
    return loads, list(np.mean(found, axis=0)) if found else [0.0]
