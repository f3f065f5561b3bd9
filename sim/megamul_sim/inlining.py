"""Writes each standard cell's model out in the netlist, in place of its instances.

Icarus spends far more on a cell's scope, ports and output buffer than on its gate. The primitives here are
the models' own, so X and Z behave as they did. Taps, fill and diodes have none, and vanish.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from megamul_pdk import cache, library
from megamul_pdk.cells import UNIT_DELAY

_CELL = rf"{library.NAME}__\w+"
_MODEL = re.compile(rf"^module ({_CELL}) *\([^;]*;(.*?)^endmodule", re.DOTALL | re.MULTILINE)
_COMMENT = re.compile(r"//.*")
_DECLARATION = re.compile(r"(input|output|wire) +(\w+)")
_PRIMITIVE = re.compile(r"(\w[\w$]*(?: +`UNIT_DELAY)?) +\w+ *\(([\w, ]+)\)")
_INSTANCE = re.compile(rf"^ +({_CELL}) \S+\s+\((\s*(?:\.[^;]*)?)\);\n", re.MULTILINE)
_CONNECTION = re.compile(r"\.(\w+)\((\\\S+ [^()]*|[^()]*)\)")
_TIME_SCALE = "`timescale 1ns / 1ps\n"  # the models', for their delays

# These can leave a wire floating or weakly driven. After any other primitive, a buffer changes nothing.
_WEAK_DRIVERS = ("bufif", "notif", "pull")


class _Primitive(NamedTuple):
    kind: str
    terminals: list[str]
    """The output first."""


_Model = list[_Primitive]


def inlined(files: Sequence[Path]) -> list[Path]:
    """The same design, with primitives for the cells that ``files`` both define and use."""
    texts = {file: file.read_text() for file in files}
    models = dict(model for text in texts.values() for model in _models(text))

    def copy(file: Path) -> Path:
        def write(folder: Path) -> None:
            (folder / "netlist.v").write_text(_TIME_SCALE + _inline(texts[file], models))

        return cache.entry("inlined", cache.digest(file, models, Path(__file__)), write) / "netlist.v"

    return [copy(file) if _INSTANCE.search(texts[file]) else file for file in files]


def _models(text: str) -> Iterator[tuple[str, _Model]]:
    """The cells that are nothing but wires and primitives. Any other stays a module."""
    for name, body in _MODEL.findall(text):
        if "output" not in body:
            yield name, []
            continue
        wires, model = set(), []
        for statement in filter(None, map(str.strip, _COMMENT.sub("", body).split(";"))):
            if primitive := _PRIMITIVE.fullmatch(statement):
                kind = primitive[1].replace("`UNIT_DELAY", UNIT_DELAY)
                model.append(_Primitive(kind, primitive[2].replace(",", " ").split()))
            elif not (declaration := _DECLARATION.fullmatch(statement)):
                break
            elif declaration[1] == "wire":
                wires.add(declaration[2])
        else:
            yield name, _without_output_buffers(model, wires)


def _without_output_buffers(model: _Model, wires: set[str]) -> _Model:
    """Whatever drives an inner wire that is buffered to an output drives that output itself."""
    strong = wires & {terminals[0] for kind, terminals in model if not kind.startswith(_WEAK_DRIVERS)}
    merged = {ends[1]: ends[0] for kind, ends in model if kind == "buf" and ends[1] in strong}
    merged = {inner: outer for inner, outer in merged.items() if outer not in wires}
    renamed = [_Primitive(kind, [merged.get(end, end) for end in ends]) for kind, ends in model]
    return [
        primitive for primitive in renamed if primitive.kind != "buf" or len(set(primitive.terminals)) > 1
    ]


def _inline(netlist: str, models: Mapping[str, _Model]) -> str:
    numbers = count()

    def primitives(instance: re.Match[str]) -> str:
        if instance[1] not in models:
            return instance[0]
        nets = {pin: net for pin, net in _CONNECTION.findall(instance[2]) if net.strip()}
        lines = []
        for kind, terminals in models[instance[1]]:
            for terminal in terminals:
                if terminal not in nets:  # an inner wire, or a pin that was left open
                    nets[terminal] = f"inner${next(numbers)}"
                    lines.append(f"wire {nets[terminal]};\n")
            lines.append(f"{kind} ({', '.join(nets[terminal] for terminal in terminals)});\n")
        return "".join(lines)

    return _INSTANCE.sub(primitives, netlist)
