"""Amaranth's netlist, built quickly. This leans on the private parts of the pinned release."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from typing import Any

from amaranth.hdl import _ir, _nir

_COMBINATIONAL = (
    _nir.Operator,
    _nir.Part,
    _nir.Matches,
    _nir.PriorityMatch,
    _nir.AssignmentList,
    _nir.AsyncReadPort,
)


@contextmanager
def without_overheads() -> Iterator[None]:
    """Stop two things that each walk millions of bits for nothing, and together double an export's time.

    One is Amaranth's assertion of every bit's type whenever a vector is copied, the other Python's collector.
    """

    def unchecked(cls: type[Any], nets: Any = ()) -> Any:
        return tuple.__new__(cls, (nets,) if isinstance(nets, _nir.Net) else nets)

    checked, collecting = _nir.Value.__new__, gc.isenabled()
    _nir.Value.__new__ = unchecked
    gc.disable()
    try:
        yield
    finally:
        _nir.Value.__new__ = checked
        if collecting:
            gc.enable()


def build_netlist(design: Any) -> Any:
    """The steps of Amaranth's function of the same name, for a design without pads."""
    netlist = _nir.Netlist()
    _ir._emit_netlist(netlist, design)
    drivers = _drivers(netlist)
    _check_loops(netlist, drivers)
    netlist.resolve_value = lambda value: _nir.Value(map(drivers.get, value, value))
    netlist.resolve_all_nets()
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
