"""Cuts a design into modules at its blocks, and keeps one copy of each."""

from dataclasses import dataclass
from typing import Any

from amaranth.hdl import (
    ClockDomain,
    ClockSignal,
    Const,
    Elaboratable,
    Fragment,
    Instance,
    Module,
    ResetSignal,
    Value,
)
from amaranth.hdl._ast import SignalDict
from amaranth.hdl._ir import PortDirection
from amaranth.hdl._xfrm import EnableInserter, ResetInserter, TransformedElaboratable
from amaranth.lib import wiring
from amaranth.lib.memory import Memory

from .block import Block, snake_case
from .netlist import build_netlist
from .rtlil import UNNAMED, module_rtlil
from .wires import unique

TOP = "megamul"


class ExportError(ValueError):
    """Hardware whose Verilog would not behave as it does in Amaranth's simulator."""


@dataclass(frozen=True)
class Definition:
    """A converted block: its module, and which of ``clk`` and ``rst`` that takes."""

    name: str
    timing_ports: tuple[str, ...]


class Hierarchy:
    """The platform that blocks are elaborated for. It collects their modules, children first."""

    def __init__(self) -> None:
        self.current: Any = None
        self.rtlil: dict[str, str] = {}
        self.verilog: dict[str, str] = {}
        self._definitions: dict[str, Definition] = {}
        self._names: dict[tuple[str, str], str] = {}
        self._taken: set[str] = set()
        self._owners = SignalDict()

    def instantiate(self, block: Block) -> Instance:
        """An instance of the block's module, which is converted on first sight."""
        if block.recipe not in self._definitions:
            self._definitions[block.recipe] = self.define(block)
        _mark_used(block)
        definition = self._definitions[block.recipe]
        timing = {
            "clk": ClockSignal(),
            "rst": ResetSignal() if block.late_reset is None else block.late_reset,
        }
        return Instance(
            definition.name,
            *(("i", name, timing[name]) for name in definition.timing_ports),
            *(("i" if flow == wiring.In else "o", name, value) for name, flow, value in _ports(block)),
        )

    def get_memory(self, memory: Memory) -> Any:
        """A chip powers up with nothing in its memories, so one that is never written becomes logic."""
        if not memory.write_ports:
            return _table(memory)
        if any(memory.data.init._raw):
            raise ExportError(f"a writable memory in {type(self.current).__name__} has initial contents")
        return memory.elaborate(None)

    def define(self, component: wiring.Component, name: str | None = None) -> Definition:
        """Convert a component and all below it."""
        name = name or _module_name(component)
        if isinstance(component, Block) and (text := component.verilog(UNNAMED)):
            _mark_used(component)
            return Definition(self._add(self.verilog, name, text), ("clk",))

        parent, self.current = self.current, component
        fragment = Fragment.get(component, self)
        self.current = parent
        _refuse_inserters(fragment)

        sync = ClockDomain("sync")
        fragment.add_domains(sync)
        ports = [("clk", sync.clk, PortDirection.Input), ("rst", sync.rst, PortDirection.Input)]
        for port, flow, value in _ports(component):
            ports.append((port, value, PortDirection.Input if flow == wiring.In else PortDirection.Output))
        design = fragment.prepare(ports, hierarchy=(name,))
        netlist = build_netlist(design)
        self._claim(netlist.signals, SignalDict((signal, None) for _, signal, _ in ports), name)

        top = netlist.modules[0]
        read = set().union(*(cell.input_nets() for cell in netlist.cells))
        timing_ports = tuple(port for port in ("clk", "rst") if top.ports[port][0][0] in read)
        order = [*timing_ports, *(port for port, _, _ in _ports(component))]
        top.ports = {port: top.ports[port] for port in order}

        origins = {info.name: part.origins for part, info in design.fragments.items()}

        def add(index: int, wanted: str) -> str | None:
            module = netlist.modules[index]
            children = {}
            for child in module.submodules:
                path = netlist.modules[child].name
                if kind := add(child, _submodule_name(origins[path], wanted, path[-1])):
                    children[child] = kind
            if not module.cells and not children:
                return None
            return self._add(self.rtlil, wanted, module_rtlil(netlist, module, children))

        return Definition(add(0, name) or name, timing_ports)

    def _add(self, modules: dict[str, str], wanted: str, text: str) -> str:
        if (wanted, text) not in self._names:
            name = self._names[wanted, text] = unique(wanted, self._taken)
            modules[name] = text.replace(UNNAMED, name)
        return self._names[wanted, text]

    def _claim(self, signals: SignalDict, ports: SignalDict, name: str) -> None:
        """Outside its own module a signal would silently be a constant."""
        for signal in signals:
            if signal in ports:
                continue
            if signal in self._owners:
                raise ExportError(
                    f"signal {signal.name} is used in {self._owners[signal]} and in {name}, but is not a port"
                )
            self._owners[signal] = name


def _ports(component: wiring.Component) -> list[tuple[str, wiring.Flow, Value]]:
    ports = [
        ("_".join(map(str, path)), member.flow, Value.cast(value))
        for path, member, value in component.signature.flatten(component)
    ]
    # A stream that is always ready or always valid has a constant where that wire would be.
    return [(name, flow, value) for name, flow, value in ports if len(value) and not isinstance(value, Const)]


def _mark_used(part: Any) -> None:
    """Keep Amaranth from warning that the parts of a repeated block were never elaborated."""
    if isinstance(part, list | tuple):
        for member in part:
            _mark_used(member)
    elif isinstance(part, Elaboratable) and not hasattr(part, "_exported"):
        part._MustUse__used = part._exported = True
        _mark_used(list(vars(part).values()))


def _module_name(elaboratable: Any) -> str:
    name = getattr(elaboratable, "module_name", None) or snake_case(type(elaboratable).__name__)
    return f"{TOP}_{name}"


def _submodule_name(origins: tuple[Any, ...], parent: str, instance: str) -> str:
    """After its class if it has one, or else after its place."""
    for origin in origins or ():
        if not isinstance(origin, Module | TransformedElaboratable):
            return _module_name(origin)
    return f"{parent}_{instance.replace('$', '')}"


def _refuse_inserters(fragment: Fragment, inserted: bool = False) -> None:
    """Amaranth's inserters pass over an instance without a word."""
    inserted = inserted or any(
        isinstance(transform, EnableInserter | ResetInserter)
        for origin in fragment.origins or ()
        if isinstance(origin, TransformedElaboratable)
        for transform in origin._transforms_
    )
    if inserted and isinstance(fragment, Instance) and "clk" in fragment.ports:
        raise ExportError(f"an inserted enable or reset cannot reach into {fragment.type}")
    for part, _, _ in fragment.subfragments:
        _refuse_inserters(part, inserted)


def _table(memory: Memory) -> Module:
    m = Module()
    for port in memory.read_ports:
        with m.If(port.en), m.Switch(port.addr):
            for address, word in enumerate(memory.data.init._raw):
                with m.Case(address):
                    m.d[port.domain] += Value.cast(port.data).eq(word)
    return m
