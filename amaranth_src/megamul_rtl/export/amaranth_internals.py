"""Every use of Amaranth's private parts. The rest of megamul keeps to its public interface.

Its public back ends convert a design whole, give every register an initial value, and print Verilog that
does not lint; and it has no public view of an elaborated design. So this file reads its fragments and its
netlist, and derives from its RTLIL emitter. It holds up to ``NEWEST_AMARANTH``, and
tests/rtl/test_amaranth_internals.py fails when any source that it leans on changes.
"""

import operator
import re
from collections.abc import Callable, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any

from amaranth.back import rtlil
from amaranth.hdl import (
    ClockDomain,
    Elaboratable,
    EnableInserter,
    Fragment,
    Instance,
    Module,
    ResetInserter,
    Value,
    _ir,
    _nir,
    _xfrm,
)
from amaranth.lib import wiring

from .wires import NamedCell, WireNames, unique

NEWEST_AMARANTH = "0.5.10"

UNNAMED = "megamul_unnamed_module"
"""Stands for a module's name until its text has been compared with the others'."""

_COMPARISONS = {"u<": operator.lt, "u<=": operator.le, "u>": operator.gt, "u>=": operator.ge}
_PORT_NUMBER = re.compile(r"(?:(?<= input )|(?<= output ))\d+")
_COMBINATIONAL = (
    _nir.Operator,
    _nir.Part,
    _nir.Matches,
    _nir.PriorityMatch,
    _nir.AssignmentList,
    _nir.AsyncReadPort,
)


# Fragments


def mark_used(part: Any) -> None:
    """Keep Amaranth from warning that the parts of a repeated block were never elaborated."""
    if isinstance(part, list | tuple):
        for member in part:
            mark_used(member)
    elif isinstance(part, Elaboratable) and not hasattr(part, "_exported"):
        part._MustUse__used = part._exported = True
        mark_used(list(vars(part).values()))


def instances_under_inserters(fragment: Fragment, inserted: bool = False) -> Iterator[str]:
    """The module of each clocked instance that an inserted enable or reset would pass over without a word."""
    inserted = inserted or any(
        isinstance(transform, EnableInserter | ResetInserter)
        for origin in fragment.origins or ()
        if isinstance(origin, _xfrm.TransformedElaboratable)
        for transform in origin._transforms_
    )
    if inserted and isinstance(fragment, Instance) and "clk" in fragment.ports:
        yield fragment.type
    for part, _, _ in fragment.subfragments:
        yield from instances_under_inserters(part, inserted)


def walk(fragment: Fragment, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Fragment, Any]]:
    """A fragment and all below it, each with its path and its maker. An unnamed one is called ``U``."""
    yield path, fragment, _maker(fragment)
    for part, name, _ in fragment.subfragments:
        yield from walk(part, (*path, name or "U"))


def register_bits(fragment: Fragment) -> int:
    """Those that its own statements clock, in any domain."""
    clocked = (statements for domain, statements in fragment.statements.items() if domain != "comb")
    return sum(len(signal) for statements in clocked for signal in statements._lhs_signals())


def _maker(fragment: Fragment) -> Any:
    """The object whose ``elaborate`` made it, or None for a bare module."""
    origins = fragment.origins or ()
    return next((o for o in origins if not isinstance(o, Module | _xfrm.TransformedElaboratable)), None)


# The netlist


class BlockNetlist:
    """One block, with the submodules that are no blocks. ``ports`` leaves out ``clk`` and ``rst``."""

    def __init__(self, fragment: Fragment, name: str, ports: list[tuple[str, wiring.Flow, Value]]) -> None:
        sync = ClockDomain("sync")
        fragment.add_domains(sync)
        directions = {wiring.In: _ir.PortDirection.Input, wiring.Out: _ir.PortDirection.Output}
        every = [("clk", wiring.In, sync.clk), ("rst", wiring.In, sync.rst), *ports]
        design = fragment.prepare(
            [(n, value, directions[flow]) for n, flow, value in every], hierarchy=(name,)
        )
        self._netlist = netlist = _build_netlist(design)
        self._makers = {info.name: _maker(part) for part, info in design.fragments.items()}

        outer = {id(value) for _, _, value in every}
        self.inner_signals = [signal for signal in netlist.signals if id(signal) not in outer]

        top = netlist.modules[0]
        read = set().union(*(cell.input_nets() for cell in netlist.cells))
        self.timing_ports = tuple(port for port in ("clk", "rst") if top.ports[port][0][0] in read)
        top.ports = {port: top.ports[port] for port in (*self.timing_ports, *(n for n, _, _ in ports))}

    def emit(
        self, name: str, name_of: Callable[[Any], str], keep: Callable[[str, str], str], index: int = 0
    ) -> str | None:
        """Hand ``keep`` each module's wanted name and its RTLIL, children first; it returns the name given.

        A submodule is called ``name_of`` its maker, or else after its place. An empty one is dropped.
        """
        module, children = self._netlist.modules[index], {}
        for child in module.submodules:
            path = self._netlist.modules[child].name
            maker = self._makers[path]
            wanted = f"{name}_{path[-1].replace('$', '')}" if maker is None else name_of(maker)
            if kind := self.emit(wanted, name_of, keep, child):
                children[child] = kind
        return (
            keep(name, _module_rtlil(self._netlist, module, children)) if module.cells or children else None
        )


def _build_netlist(design: Any) -> Any:
    """Amaranth's ``build_netlist`` for a design without pads, less what walks its bits for nothing."""
    netlist = _nir.Netlist()
    _ir._emit_netlist(netlist, design)
    drivers = _drivers(netlist)
    _check_loops(netlist, drivers)
    # Value's own constructor would check the type of each bit again.
    netlist.resolve_value = lambda value: tuple.__new__(_nir.Value, map(drivers.get, value, value))
    netlist.resolve_all_nets()
    if len(netlist.modules) > 1:
        _ir._compute_net_flows(netlist)
    _ir._compute_ports(netlist)
    return netlist


def _drivers(netlist: Any) -> dict[int, int]:
    """For each bit of a signal, which is a negative net, the constant or cell output behind it."""
    connections = netlist.connections
    drivers = {}
    for net, source in connections.items():
        for _ in connections:
            if source >= 0:
                break
            source = connections[source]
        else:
            netlist.check_comb_cycles()
        drivers[net] = source
    return drivers


def _check_loops(netlist: Any, drivers: dict[int, int]) -> None:
    """Amaranth's check takes the square of a shifter's width, so it runs only if whole cells form a loop."""
    sources = {
        index: {drivers.get(net, net) >> 16 for net in cell.input_nets()}
        for index, cell in enumerate(netlist.cells)
        if isinstance(cell, _COMBINATIONAL)
    }
    try:
        TopologicalSorter(sources).prepare()
    except CycleError:
        netlist.check_comb_cycles()


# RTLIL, shaped so that Yosys prints Verilog that lints clean


def _module_rtlil(netlist: Any, module: Any, children: dict[int, str]) -> str:
    """The text of a module. ``children`` names the module of each submodule, converted before it."""
    if module.parent is not None:
        _rename_ports(netlist, module)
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
        self.names = _wire_names(netlist, module, self.instances, self.taken)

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
            name = self.value_names[value] = self.names.take(value, value[0].cell if value else None)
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


def _rename_ports(netlist: Any, module: Any) -> None:
    """Name the ports that Amaranth inferred for a submodule after the signals that they are part of."""
    holders = _holders(netlist, module)
    taken: set[str] = set()
    ports = {}
    for name, (value, flow) in module.ports.items():
        if name.startswith("port$"):
            name = holders.get(value[0], "port")
        ports[unique(name, taken)] = value, flow
    # Amaranth's order depends on the rest of the design, which would tell identical modules apart.
    module.ports = dict(
        sorted(ports.items(), key=lambda port: (port[1][1].value, port[0] not in ("clk", "rst"), port[0]))
    )


def _wire_names(netlist: Any, module: Any, instances: dict[int, str], taken: set[str]) -> WireNames:
    signals = [(netlist.signals[signal], name) for signal, name in module.signal_names.items()]
    exact = {value: name for value, name in reversed(signals) if name}
    for index, instance in instances.items():
        for port, (value, flow) in netlist.modules[index].ports.items():
            if flow == _nir.ModuleNetFlow.Output:
                exact[value] = f"{instance}_{port}"

    holders, cells, outputs = _holders(netlist, module), {}, {}
    for index in module.cells:
        cell = netlist.cells[index]
        if isinstance(cell, _nir.Instance):
            name = cell.name
            for port, (start, _) in cell.ports_o.items():
                outputs[_nir.Net.from_cell(index, start)] = f"{name}_{port}"
        elif held := holders.keys() & cell.output_nets(index):
            name = re.sub(r"\$\d+$", "", holders[min(held)])
        else:
            name = None
        stores = isinstance(cell, _nir.FlipFlop) and cell.data and cell.data[0].is_cell
        sources = {net >> 16 for net in cell.input_nets() if net >= 2}  # Net.cell and is_cell, but quicker
        cells[index] = NamedCell(name, sources, cell.data[0].cell if stores else None)
    return WireNames(cells, outputs, exact, taken)


def _holders(netlist: Any, module: Any) -> dict[int, str]:
    """For each net, the first signal that holds it."""
    return {
        net: name
        for signal, name in reversed(list(module.signal_names.items()))
        if name
        for net in netlist.signals[signal]
    }
