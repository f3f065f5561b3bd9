"""Names for a module's ports and wires that mean something to its reader."""

import re
from typing import Any

from amaranth.hdl import _nir


def unique(wanted: str, taken: set[str]) -> str:
    """Take a plain identifier like ``wanted``, numbered from 2 if need be."""
    stem = re.sub(r"\W+", "_", re.sub(r"\$\d+$", "", wanted)).replace("__", "_").strip("_") or "net"
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem}_{number}"
    taken.add(name)
    return name


def rename_ports(netlist: Any, module: Any) -> None:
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


class WireNames:
    """Names each value that a module drives: after its signal, or else after the signal that it feeds."""

    def __init__(self, netlist: Any, module: Any, instances: dict[int, str], taken: set[str]) -> None:
        self._taken = taken
        self._wanted: dict[int, str] = {}  # by a value's first net
        self._stems: dict[int, str] = {}  # by cell

        holders = _holders(netlist, module)
        signals = [(netlist.signals[signal], name) for signal, name in module.signal_names.items()]
        self._exact = {value: name for value, name in reversed(signals) if name}
        for index, instance in instances.items():
            for port, (value, flow) in netlist.modules[index].ports.items():
                if flow == _nir.ModuleNetFlow.Output:
                    self._exact[value] = f"{instance}_{port}"

        cells = {index: netlist.cells[index] for index in module.cells}
        for index, cell in cells.items():
            if isinstance(cell, _nir.Instance):
                for port, (start, _) in cell.ports_o.items():
                    self._wanted[_nir.Net.from_cell(index, start)] = f"{cell.name}_{port}"
                self._stems[index] = cell.name
            elif held := [holders[net] for net in sorted(cell.output_nets(index)) if net in holders]:
                self._stems[index] = re.sub(r"\$\d+$", "", held[0])
        for index, cell in cells.items():
            if isinstance(cell, _nir.FlipFlop) and cell.data and cell.data[0].is_cell:
                self._stems.setdefault(cell.data[0].cell, f"{self._stems.get(index, 'net')}_next")

        # Cells come after their operands, so one backward sweep hands each name to all that feed it.
        for index, cell in reversed(cells.items()):
            stem = self._stems.setdefault(index, "net").removesuffix("_t").removesuffix("_next")
            for source in {net.cell for net in cell.input_nets() if net.is_cell}:
                self._stems.setdefault(source, f"{stem}_t")

    def take(self, value: Any) -> str:
        """A fresh name for the wire that carries ``value``."""
        if not value:
            return unique("empty", self._taken)
        first = value[0]
        wanted = self._wanted.get(first) or self._exact.get(value) or self._stems.get(first.cell, "net")
        return unique(wanted, self._taken)


def _holders(netlist: Any, module: Any) -> dict[int, str]:
    """For each net, the first signal that holds it."""
    return {
        net: name
        for signal, name in reversed(list(module.signal_names.items()))
        if name
        for net in netlist.signals[signal]
    }
