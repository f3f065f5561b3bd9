"""One module of Amaranth's netlist as RTLIL, shaped so that Yosys prints Verilog that lints clean.

This leans on the private back end of the pinned Amaranth release.
"""

import operator
import re
from typing import Any

from amaranth.back import rtlil
from amaranth.hdl import _nir

from .wires import WireNames, rename_ports, unique

UNNAMED = "megamul_unnamed_module"
"""Stands for a module's name until its text has been compared with the others'."""

_COMPARISONS = {"u<": operator.lt, "u<=": operator.le, "u>": operator.gt, "u>=": operator.ge}
_PORT_NUMBER = re.compile(r"(?:(?<= input )|(?<= output ))\d+")


def module_rtlil(netlist: Any, module: Any, children: dict[int, str]) -> str:
    """The text of a module. ``children`` names the module of each submodule, converted before it."""
    if module.parent is not None:
        rename_ports(netlist, module)
    design = rtlil.Design(emit_src=False)
    builder = design.module(UNNAMED)
    builder.attributes.clear()
    _Emitter(builder, netlist, module, children).emit()
    for item in builder.contents.values():
        if isinstance(item, rtlil.Process):
            _complete_switches(item.contents)
    # Amaranth counts ports from 0 and Yosys from 1, which would print the first one last.
    return _PORT_NUMBER.sub(lambda number: str(int(number[0]) + 1), str(design))


def _complete_switches(statements: list[Any]) -> None:
    """Give each ``case`` a default. A chain of one-bit tests needs none, for Yosys prints it as ``if``."""
    for switch in statements:
        if not isinstance(switch, rtlil.Switch):
            continue
        for case in switch.cases:
            _complete_switches(case.contents)
        patterns = [[pattern.lstrip("-") for pattern in case.patterns] for case in switch.cases]
        if all(patterns) and patterns != [["1" + "-" * bit] for bit in range(len(patterns))]:
            switch.default()


def _bounds(value: Any) -> tuple[int, int]:
    """The least and the greatest that an unsigned value can be."""
    return (
        sum(1 << bit for bit, net in enumerate(value) if net == 1),
        sum(1 << bit for bit, net in enumerate(value) if net != 0),
    )


class _Emitter(rtlil.ModuleEmitter):
    def __init__(self, builder: Any, netlist: Any, module: Any, children: dict[int, str]) -> None:
        super().__init__(builder, netlist, module, name_map={}, empty_checker=None)
        self.children = children
        self.taken = set(module.ports)
        self.instances = {
            index: self._instance_name(netlist.modules[index].name[-1], kind)
            for index, kind in children.items()
        }
        for index in module.cells:
            cell = netlist.cells[index]
            if isinstance(cell, _nir.Instance | _nir.Memory):
                cell.name = self._instance_name(cell.name, getattr(cell, "type", "memory"))
        self.names = WireNames(netlist, module, self.instances, self.taken)

    def _instance_name(self, name: str, kind: str) -> str:
        """An instance without a name of its own is called after its module."""
        return unique(re.sub(r"^megamul_|_\d+$", "", kind) if name.startswith("U$") else name, self.taken)

    def collect_init_attrs(self) -> None:
        """No register has an initial value, which would hide a missing reset."""

    def emit_memory(self, cell_idx: int, cell: Any) -> None:
        """Nor has a memory."""

    def emit_signal_fields(self) -> None:
        """A wire for each field of a layout would be read by nothing."""

    def emit_signal_wires(self) -> None:
        """Nor would one for each alias. Each value gets one wire, where it is driven."""
        for signal in self.module.signal_names:
            self.value_attrs.setdefault(self.netlist.signals[signal], {}).update(signal.attrs)

    def assign_value_names(self) -> None:
        for name, (value, flow) in self.module.ports.items():
            if flow == _nir.ModuleNetFlow.Output:
                self.value_names.setdefault(value, name)

    def emit_port_wires(self) -> None:
        """Ports are unsigned, like every wire here; operators say when they are signed."""
        self.module.signal_names = {}
        super().emit_port_wires()

    def emit_driven_wire(self, value: Any) -> Any:
        if value not in self.value_names:
            name = self.value_names[value] = self.names.take(value)
            wire = self.builder.wire(len(value), name=name, attrs=self.value_attrs.get(value))
            self.sigport_wires[name] = wire, value
        return super().emit_driven_wire(value)

    def emit_submodules(self) -> None:
        for index, kind in self.children.items():
            ports = self.netlist.modules[index].ports
            connections = {name: self.sigspec(value) for name, (value, _) in ports.items()}
            self.builder.cell(f"\\{kind}", self.instances[index], ports=connections)

    def shorten_operand(self, value: Any, *, signed: bool) -> Any:
        """Operands keep the width of their result, so nothing is extended implicitly."""
        return value

    def emit_operator(self, cell_idx: int, cell: Any) -> None:
        """A comparison with the end of a range is a constant, and a linter says so."""
        if compare := _COMPARISONS.get(cell.operator):
            (a_least, a_most), (b_least, b_most) = map(_bounds, cell.inputs)
            if (result := compare(a_least, b_most)) == compare(a_most, b_least):
                self.builder.connect(self.cell_wires[cell_idx].name, f"1'{result:d}")
                return
        super().emit_operator(cell_idx, cell)

    def emit_part(self, cell_idx: int, cell: Any) -> None:
        """A select at a variable offset, as a shift whose widths all match."""
        offset, offset_bits = self.sigspec(cell.offset), len(cell.offset)
        if cell.stride.bit_count() == 1:
            zeros = _nir.Value.zeros(cell.stride.bit_length() - 1)
            offset, offset_bits = self.sigspec(zeros, cell.offset), offset_bits + len(zeros)
        else:
            zeros = _nir.Value.zeros(cell.stride.bit_length())
            offset_bits += len(zeros)
            stride = self.sigspec(_nir.Value.from_const(cell.stride, offset_bits))
            offset = self._binary("$mul", self.sigspec(cell.offset, zeros), offset_bits, stride, offset_bits)
        fill = cell.value[-1] if cell.value_signed else _nir.Net.from_const(0)
        value = _nir.Value([*cell.value, *[fill] * (cell.width - len(cell.value))])
        kind = "$sshr" if cell.value_signed else "$shr"
        shifted = self._binary(kind, self.sigspec(value), len(value), offset, offset_bits)
        self.builder.connect(self.cell_wires[cell_idx].name, f"{shifted} [{cell.width - 1}:0]")

    def _binary(self, kind: str, a: str, width: int, b: str, b_width: int) -> str:
        result: str = self.builder.wire(width, name=unique("select", self.taken)).name
        widths = {"A_WIDTH": width, "B_WIDTH": b_width, "Y_WIDTH": width}
        signs = {"A_SIGNED": kind == "$sshr", "B_SIGNED": False}
        self.builder.cell(kind, ports={"A": a, "B": b, "Y": result}, parameters=widths | signs)
        return result
