"""Proves a synthesised netlist equal to its RTL, register to register, with Yosys and ABC.

The RTL is read afresh. It goes through the same passes on words, which decide what registers there are, and
then through Yosys's plain mapping to gates, with none of the flow's own. Each register of the netlist is
paired with what has its name there: a register, or a constant. If all pairs agree in one cycle, the proof
shows that they do in the next, and so do the outputs and the pins of the macros. A wrong pairing, or a
missing one, can only make it fail.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from megamul_pdk import library
from megamul_pdk.tools import YOSYS
from megamul_rtl.export import Design

from ..synthesis import with_clock_gate
from . import equivalence
from .step import Check, State, report

_CONSTANTS = ("$false", "$true")
_TO_BLIF = (
    "dffunmap; setundef -zero; opt_clean; hierarchy -purge_lib -top {top}; "
    "write_blif -cname -blackbox {side}.blif"
)
# For each of BLIF's kinds of register: whether it takes an edge or a level, and its clock's active value.
_TRIGGERS = {"re": ("edge", 1), "fe": ("edge", 0), "ah": ("level", 1), "al": ("level", 0)}


def check(rtl: Design, synthesised: Path, macros: Mapping[str, str]) -> Check:
    """``macros`` holds Verilog with each macro's ports, by the name of its file."""

    def run(state: State, folder: Path) -> dict[str, int]:
        found = differences(rtl, synthesised, macros, folder)
        return {"megamul__rtl_equivalence__count": report(folder / "equivalence.rpt", found)}

    def inputs(state: State) -> object:
        code = Path(__file__), Path(equivalence.__file__)
        return dict(rtl.files), synthesised, macros, library.liberty(), code, YOSYS.version

    return Check("Megamul.RtlEquivalence", "Equivalence with the RTL", inputs, run)


def differences(rtl: Design, netlist: Path, macros: Mapping[str, str], folder: Path) -> list[str]:
    """Nothing if the two are proved equal. ``folder`` is for working in."""
    (folder / "macros.v").write_text("\n".join(macros.values()))
    (folder / "rtl.v").write_text(
        "\n".join(with_clock_gate(text) for name, text in rtl.files.items() if name not in macros)
    )
    (folder / "netlist.v").symlink_to(netlist.absolute())
    (folder / "cells.lib").symlink_to(library.liberty())
    script = [
        "read_liberty -ignore_miss_func cells.lib; read_liberty -lib -nooverwrite cells.lib",
        "read_verilog -lib macros.v; design -save cells",
        f"read_verilog netlist.v; hierarchy -top {rtl.top}; flatten -noscopeinfo",
        _TO_BLIF.format(top=rtl.top, side="netlist"),
        f"design -load cells; read_verilog rtl.v; hierarchy -top {rtl.top}",
        "proc -norom; attrmap -remove init",
        "setattr -mod -set keep_hierarchy 1 t:$dff %m; flatten -separator _",
        f"synth -top {rtl.top} -run coarse:fine -noshare -nofsm; opt -fast -full",
        "memory_map; setundef -undriven -zero",  # which a read past a memory's end gives in the netlist
        "techmap; opt -fast; setattr -mod -unset keep_hierarchy; flatten -noscopeinfo; opt -fast",
        _TO_BLIF.format(top=rtl.top, side="rtl"),
    ]
    YOSYS.run("-q", "-p", "; ".join(script), cwd=folder)

    files = [folder / f"{side}.blif" for side in ("rtl", "netlist")]
    wanted, built = sides = [_Machine(file.read_text(), rtl.top) for file in files]
    for net in wanted.registers:
        wanted.drive(net, wanted.free(f"state:{net}"))
    states = wanted.states()
    for net, names in built.names().items():
        twin = next(
            (states[name] for name in (*names, *map(_without_brackets, names)) if name in states), None
        )
        if twin is None:
            built.drive(net, built.free(f"unpaired:{net}"))
        elif twin in _CONSTANTS:
            built.drive(net, twin)
            wanted.observe(f"{names[0]}:next", twin)
            built.observe(f"{names[0]}:next", built.registers[net].data)
        else:
            built.drive(net, built.free(f"state:{twin}"))
            for side, register in ((wanted, wanted.registers[twin]), (built, built.registers[net])):
                kind, active = _TRIGGERS[register.trigger]
                side.observe(f"{names[0]}:next", register.data)
                side.observe(f"{names[0]}:{kind}", register.clock, active)

    if unmatched := set(wanted.outputs) ^ set(built.outputs):
        return [f"{pin} is in only one" for pin in sorted(unmatched)]
    for file, side in zip(files, sides, strict=True):
        file.write_text(side.blif(sorted(wanted.inputs | built.inputs)))
    return equivalence.prove(*files)


class _Register(NamedTuple):
    data: str
    trigger: str
    clock: str


class _Machine:
    """A flat BLIF, with its registers and macros cut out."""

    def __init__(self, blif: str, top: str) -> None:
        models = {text.split()[0]: text for text in blif.split("\n.model ")[1:]}
        ports = {
            name: [re.findall(rf"(?m)^\.{way}(.*)", text)[0].split() for way in ("inputs", "outputs")]
            for name, text in models.items()
        }
        body = models[top]
        self.inputs, self.outputs = set(ports[top][0]), list(ports[top][1])
        self.gates = re.findall(r"(?m)^\.names .*(?:\n[-01 ]+$)*", body)
        self.registers = {
            net: _Register(data, trigger, clock)
            for data, net, trigger, clock in re.findall(r"(?m)^\.latch (\S+) (\S+) (\w+) (\S+)", body)
        }
        self._sources = {alias: net for net, alias in re.findall(r"(?m)^\.names (\S+) (\S+)\n1 1$", body)}
        for cell, pins, name in re.findall(r"(?m)^\.subckt (\S+)(.*)\n\.cname (\S+)$", body):
            if cell not in ports:
                raise RuntimeError(f"the proof has no model of {name}, which is a {cell}")
            for pin, net in (each.split("=") for each in pins.split()):
                if pin in ports[cell][0]:
                    self.observe(f"{_plain(name)}:{pin}", net)
                else:
                    self.drive(net, self.free(f"{_plain(name)}:{pin}"))

    def free(self, name: str) -> str:
        self.inputs.add(name)
        return name

    def drive(self, net: str, source: str, active: int = 1) -> None:
        self.gates.append(f".names {source} {net}\n{active} 1")

    def observe(self, name: str, net: str, active: int = 1) -> None:
        self.outputs.append(name)
        self.drive(name, net, active)

    def states(self) -> dict[str, str]:
        """The register or the constant behind each name that has one."""
        found = {
            _plain(name): net for name, net in self._aliases() if net in self.registers or net in _CONSTANTS
        }
        return {_without_brackets(name): net for name, net in found.items()} | found

    def names(self) -> dict[str, list[str]]:
        """What each register may be called in the RTL. Synthesis names its cell after that, with ``_reg``."""
        names: dict[str, list[str]] = {net: [] for net in self.registers}
        for name, net in self._aliases():
            if net in names and name.endswith(".IQ"):
                names[net].insert(0, _plain(name.removesuffix(".IQ").removesuffix("_reg")))
            elif net in names:
                names[net].append(_plain(name))
        return names

    def blif(self, inputs: list[str]) -> str:
        ports = [f".inputs {' '.join(inputs)}", f".outputs {' '.join(sorted(self.outputs))}"]
        return "\n".join([".model logic", *ports, *self._needed_gates(), ".end\n"])

    def _needed_gates(self) -> Iterator[str]:
        """The rest includes names of bits that nothing drives any more, which ABC would take for a fault."""
        drivers = {gate.partition("\n")[0].rpartition(" ")[2]: gate for gate in self.gates}
        waiting = list(self.outputs)
        while waiting:
            if gate := drivers.pop(waiting.pop(), None):
                yield gate
                waiting += gate.partition("\n")[0].split()[1:-1]

    def _aliases(self) -> Iterator[tuple[str, str]]:
        for name in (*self._sources, *self.registers):
            net = name
            while net in self._sources:
                net = self._sources[net]
            yield name, net


def _plain(name: str) -> str:
    """Synthesis writes the path through a module without registers with underscores."""
    return name.replace(".", "_")


def _without_brackets(name: str) -> str:
    """As the netlist names a memory's bits. It comes second, since ``x[2]`` may then clash with ``x_2``."""
    return name.replace("[", "_").replace("]", "")
