"""Amaranth's netlist, built in linear time. This leans on the private parts of the pinned release."""

from contextlib import suppress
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


def build_netlist(design: Any) -> Any:
    """The steps of Amaranth's function of the same name, for a design without pads."""
    netlist = _nir.Netlist()
    _ir._emit_netlist(netlist, design)
    _check_loops(netlist)
    netlist.resolve_all_nets()
    _ir._compute_net_flows(netlist)
    _ir._compute_ports(netlist)
    return netlist


def _check_loops(netlist: Any) -> None:
    """Amaranth's check goes bit by bit, which takes the square of a shifter's width.

    So it runs only if whole cells form a loop. A node here is a cell's index, or a signal's negative net.
    """
    drivers = {net: [source if source < 0 else source >> 16] for net, source in netlist.connections.items()}
    for index, cell in enumerate(netlist.cells):
        if isinstance(cell, _COMBINATIONAL):
            drivers[index] = list({net if net < 0 else net >> 16 for net in cell.input_nets()})
    with suppress(CycleError):
        return TopologicalSorter(drivers).prepare()
    netlist.check_comb_cycles()
