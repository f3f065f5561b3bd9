"""Proves a routed netlist equal to its synthesised one, register to register, with Yosys and ABC.

Registers and macros are matched by name and cut out. Their outputs become inputs of the logic that is left,
and their inputs, clocks included, become its outputs.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from megamul_pdk import library
from megamul_pdk.tools import YOSYS, ToolError

from .step import Check, State, report

_ABC = replace(YOSYS, name="yosys-abc")
_SIZE = re.compile(rf"(?<=^{library.NAME}__)(\w+)_\d+$")
_LONGEST_PROOF_S = 1800


def check(top: str, synthesised: Path, macros: Mapping[str, str]) -> Check:
    """``macros`` holds Verilog with each macro's ports."""

    def run(state: State, folder: Path) -> dict[str, int]:
        found = differences(top, synthesised, Path(state["nl"]), macros, folder)
        return {"megamul__equivalence__count": report(folder / "equivalence.rpt", found)}

    def inputs(state: State) -> object:
        return synthesised, Path(state["nl"]), macros, library.liberty(), Path(__file__), YOSYS.version

    return Check("Megamul.Equivalence", "Equivalence", inputs, run)


def differences(top: str, one: Path, other: Path, macros: Mapping[str, str], folder: Path) -> list[str]:
    """Nothing if the two are proved equal. ``folder`` is for working in."""
    (folder / "macros.v").write_text("\n".join(macros.values()))
    (folder / "cells.lib").symlink_to(library.liberty())
    script = [
        "read_liberty -ignore_miss_func cells.lib",
        "read_liberty -lib -nooverwrite cells.lib",
        "read_verilog -lib macros.v",
        "design -save cells",
    ]
    for name, netlist in (("one", one), ("other", other)):
        (folder / f"{name}.v").symlink_to(netlist.absolute())
        script += ["design -load cells", f"read_verilog {name}.v", f"hierarchy -purge_lib -top {top}"]
        script += [f"write_blif -cname -blackbox {name}.blif"]
    YOSYS.run("-q", "-p", "; ".join(script), cwd=folder)

    files = [folder / f"{name}.blif" for name in ("one", "other")]
    first, second = sides = [_Logic.of(file.read_text(), top) for file in files]
    found = [f"{name} is a {kind} in only one" for name, kind in sorted(first.cut ^ second.cut)]
    found += [f"{pin} is connected in only one" for pin in sorted(set(first.outputs) ^ set(second.outputs))]
    if found:
        return found
    for file, side in zip(files, sides, strict=True):
        file.write_text(side.blif(top, sorted({*first.inputs, *second.inputs})))
    return prove(*files)


def prove(*files: Path) -> list[str]:
    """Compares the logic in two BLIF files of one folder, whose ports have the same names."""
    folder, names = files[0].parent, " ".join(file.name for file in files)
    log = _ABC.run("-s", "-c", f"cec -T {_LONGEST_PROOF_S} -C 1000000 {names}", cwd=folder)
    (folder / "abc.log").write_text(log)
    if undriven := re.search(r"Constant-0 drivers added to \d+ non-driven nets.*\n.*", log):
        return [f"a net has no driver: {undriven[0].splitlines()[1]}"]
    if "Networks are equivalent" not in log:
        verdict = re.search(r"Networks are (NOT EQUIVALENT|undecided)", log, re.IGNORECASE)
        if not verdict:
            raise ToolError("ABC", 0, log)
        return [" ".join([verdict[0], *re.findall(r"(?m)^Verification failed.*|^Output .*", log)[:1]])]
    for file in files:
        file.unlink()
    return []


@dataclass
class _Logic:
    inputs: list[str]
    outputs: list[str]
    lines: list[str] = field(default_factory=list)
    cut: set[tuple[str, str]] = field(default_factory=set)  # instances, and their cells without the size
    gates: str = ""

    @classmethod
    def of(cls, blif: str, top: str) -> "_Logic":
        models = {text.split()[0]: text for text in blif.split("\n.model ")[1:]}
        ports = {
            name: [re.findall(rf"(?m)^\.{way}(.*)", text)[0].split() for way in ("inputs", "outputs")]
            for name, text in models.items()
        }
        body, logic = models.pop(top), cls(*ports[top])
        gates = {name for name, text in models.items() if not re.search(r"\.(latch|subckt|blackbox)", text)}
        instance = r"(?m)^\.subckt (\S+)(.*)\n\.cname (\S+)\n"
        for cell, pins, name in re.findall(instance, body):
            nets = dict(pin.split("=") for pin in pins.split())
            if not nets:  # a tap
                continue
            inputs, outputs = ports[cell]
            if cell in gates or not outputs:
                if not nets.keys().isdisjoint(outputs):  # or it is a diode, or a load that balances the clock
                    logic.lines.append(f".subckt {cell}{pins}")
                continue
            logic.cut.add((name, _SIZE.sub(r"\1", cell)))
            for pin, net in nets.items():
                port = f"{name}/{pin}"
                (logic.outputs if pin in inputs else logic.inputs).append(port)
                logic.lines.append(
                    f".names {net} {port}\n1 1" if pin in inputs else f".names {port} {net}\n1 1"
                )
        logic.lines += (
            re.sub(instance, "", body).partition("\n.end")[0].splitlines()[3:]
        )  # constants and aliases
        used = (models[name] for name in sorted(gates) if ports[name][1])
        logic.gates = "".join(f".model {re.sub(r'(?m)^[.]cname .*', '', text)}\n" for text in used)
        return logic

    def blif(self, top: str, inputs: list[str]) -> str:
        ports = [f".inputs {' '.join(inputs)}", f".outputs {' '.join(sorted(self.outputs))}"]
        return "\n".join([f".model {top}", *ports, *self.lines, ".end", self.gates])
