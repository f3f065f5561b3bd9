"""Reads the SPICE that OpenRAM and Magic write, as one flat circuit."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

POWER, GROUND = "vccd1", "vssd1"

# Each pair is one device, which Magic and the cells' netlists name differently.
_ALIASES = {"special_pfet_pass": "special_pfet_latch", "special_nfet_01v8": "nfet_01v8"}
_SCALES = {"k": 1e3, "": 1.0, "m": 1e-3, "u": 1e-6, "n": 1e-9, "p": 1e-12, "f": 1e-15, "a": 1e-18}


class Transistor(NamedTuple):
    """Lengths are in nm. ``junctions`` are the drain's area and perimeter and the source's, in µm² and µm."""

    model: str
    drain: str
    gate: str
    source: str
    body: str
    width: int
    length: int
    junctions: tuple[float, ...] = (0, 0, 0, 0)


class Capacitor(NamedTuple):
    one: str
    other: str
    farads: float


class FlatCircuit(NamedTuple):
    """Names are in lower case. A net inside an instance has that instance's path before it."""

    ports: list[str]
    transistors: list[Transistor]
    capacitors: list[Capacitor]


def read(path: Path) -> FlatCircuit:
    """The file's last subcircuit."""
    text = re.sub(r"(?m)^\*.*\n", "", path.read_text().lower()).replace("\n+", " ")
    cells: dict[str, FlatCircuit] = {}
    inner: dict[str, list[list[str]]] = {}
    for first, *words in filter(None, map(str.split, text.splitlines())):
        if first == ".subckt":
            name, cell = words[0], FlatCircuit(words[1:], [], [])
            cells[name], inner[name] = cell, []
        elif first[0] == "c":
            cell.capacitors.append(Capacitor(words[0], words[1], _number(words[2])))
        elif first[0] == "x" and "=" in words[-1]:
            cell.transistors.append(_transistor(words))
        elif first[0] == "x":
            inner[name].append([first, *words])

    def flatten(name: str, outside: Mapping[str, str], path: str) -> Iterator[Transistor]:
        def net(local: str) -> str:
            return outside.get(local) or path + local

        for each in cells[name].transistors:
            yield Transistor(
                each.model, net(each.drain), net(each.gate), net(each.source), net(each.body), *each[5:]
            )
        for instance, *nets, kind in inner[name]:
            yield from flatten(
                kind, dict(zip(cells[kind].ports, map(net, nets), strict=True)), f"{path}{instance}/"
            )

    return cell._replace(transistors=list(flatten(name, {}, "")))


def _transistor(words: list[str]) -> Transistor:
    drain, gate, source, body, model, *rest = words
    values = dict(word.split("=") for word in rest)
    model = model.removeprefix("sky130_fd_pr__")
    width, length = (round(1000 * float(values[name].removesuffix("u"))) for name in "wl")  # µm, either way
    junctions = tuple(_number(values.get(name, "0")) for name in ("ad", "pd", "as", "ps"))
    fingers = int(values.get("m", 1))
    return Transistor(
        _ALIASES.get(model, model), drain, gate, source, body, fingers * width, length, junctions
    )


@cache
def _number(word: str) -> float:
    digits = word.rstrip("".join(_SCALES))
    return float(digits) * _SCALES[word[len(digits) :]]
