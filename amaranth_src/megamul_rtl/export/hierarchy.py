"""Cuts a design into modules at its blocks, and keeps one copy of each."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from amaranth.hdl import (
    ClockSignal,
    Const,
    Fragment,
    Instance,
    Module,
    ResetSignal,
    ShapeCastable,
    Signal,
    Value,
)
from amaranth.lib import wiring
from amaranth.lib.memory import Memory

from .amaranth_internals import UNNAMED, BlockNetlist, instances_under_inserters, mark_used
from .block import Block, snake_case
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
        self._owners: dict[int, tuple[Signal, str]] = {}  # by identity, which lasts while the signal is held

    def instantiate(self, block: Block) -> Instance:
        """An instance of the block's module, which is converted on first sight."""
        if block.recipe not in self._definitions:
            self._definitions[block.recipe] = self.define(block)
        mark_used(block)
        definition = self._definitions[block.recipe]
        timing = {
            "clk": ClockSignal() if block.gated_clock is None else block.gated_clock,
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
        if any(_initial_words(memory)):
            raise ExportError(f"a writable memory in {type(self.current).__name__} has initial contents")
        return memory.elaborate(None)

    def define(self, component: wiring.Component, name: str | None = None) -> Definition:
        """Convert a component and all below it."""
        name = name or _module_name(component)
        if isinstance(component, Block) and (text := component.verilog(UNNAMED)):
            mark_used(component)
            return Definition(self._add(self.verilog, name, text), ("clk",))

        parent, self.current = self.current, component
        fragment = Fragment.get(component, self)
        self.current = parent
        for module in instances_under_inserters(fragment):
            raise ExportError(f"an inserted enable or reset cannot reach into {module}")

        netlist = BlockNetlist(fragment, name, _ports(component))
        self._claim(netlist.inner_signals, name)
        given = netlist.emit(name, _module_name, partial(self._add, self.rtlil))
        return Definition(given or name, netlist.timing_ports)

    def _add(self, modules: dict[str, str], wanted: str, text: str) -> str:
        if (wanted, text) not in self._names:
            name = self._names[wanted, text] = unique(wanted, self._taken)
            modules[name] = text.replace(UNNAMED, name)
        return self._names[wanted, text]

    def _claim(self, signals: list[Signal], name: str) -> None:
        """Outside its own module a signal would silently be a constant."""
        for signal in signals:
            if id(signal) in self._owners:
                _, owner = self._owners[id(signal)]
                raise ExportError(f"signal {signal.name} is used in {owner} and in {name}, but is not a port")
            self._owners[id(signal)] = signal, name


def _ports(component: wiring.Component) -> list[tuple[str, wiring.Flow, Value]]:
    ports = [
        ("_".join(map(str, path)), member.flow, Value.cast(value))
        for path, member, value in component.signature.flatten(component)
    ]
    # A stream that is always ready or always valid has a constant where that wire would be.
    return [(name, flow, value) for name, flow, value in ports if len(value) and not isinstance(value, Const)]


def _module_name(elaboratable: Any) -> str:
    name = getattr(elaboratable, "module_name", None) or snake_case(type(elaboratable).__name__)
    return f"{TOP}_{name}"


def _initial_words(memory: Memory) -> list[int]:
    if isinstance(memory.shape, ShapeCastable):
        return [Const.cast(memory.shape.const(word)).value for word in memory.init]
    return list(memory.init)


def _table(memory: Memory) -> Module:
    m = Module()
    for port in memory.read_ports:
        with m.If(port.en), m.Switch(port.addr):
            for address, word in enumerate(_initial_words(memory)):
                with m.Case(address):
                    m.d[port.domain] += Value.cast(port.data).eq(word)
    return m
