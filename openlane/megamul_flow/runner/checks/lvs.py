"""Layout versus schematic: traces the wires of the GDS itself, and compares what they join with the netlist.

Cells and macros are compared at their pins. Each is found by its place, so that a fault has a name. A
library cell is traced once, down to its gates and wells; the layout is traced only from met1 up.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from klayout import db

from ..geometry import macros, wires
from ..geometry.layers import MCON, MET1, STACK
from ..geometry.pins import GROUND, POWER, SUBSTRATE, WELL, CellPins, macro_pins
from ..geometry.rows import FILL, CellRun, Master, Rows, contacts, placements, stray_li1, without_collector

Origin = tuple[str, int, int, int]  # a cell's name, KLayout's code for its orientation, and its origin
Terminal = tuple[str, str]  # an instance and its pin; the instance is "" for a port

_ORIENTATIONS = {"R0": 0, "R90": 1, "R180": 2, "R270": 3, "MX": 4, "MXR90": 5, "MY": 6, "MYR90": 7}


@dataclass(frozen=True)
class Circuits:
    """The routed netlist, and the layout as it was traced. Fill has no device, and is in neither."""

    instances: dict[Origin, str]
    net_of: dict[Terminal, str]
    drawn: list[Origin]
    wires_at: list[tuple[Terminal, str]]  # a pin that is drawn in several pieces comes once for each
    untraced: list[db.Box]  # wires where none may be, which could hide a short


@without_collector()
def trace(top: db.Cell, schematic: Path, *, threads: int = 1) -> Circuits:
    """This takes the layout apart."""
    instances, net_of = _read_schematic(schematic)
    untraced = stray_li1(top) + macros.trespasses(top)
    macros.hollow(top)
    tracing = _Tracing(top, instances)
    tracing.ports()
    tracing.macros()
    tracing.cells()
    tracing.rows.fold_rails()
    joined = wires.Wires()
    joined.join(wires.across(top, tracing.probes, threads))
    wires_at = [(terminal, joined.root(node)) for terminal, node in tracing.terminals]
    return Circuits(instances, net_of, tracing.drawn, wires_at, untraced)


@without_collector()
def compare(circuits: Circuits) -> list[str]:
    """One line for each missing or extra instance, short and open."""
    instances, net_of = circuits.instances, circuits.net_of
    unmatched, extra = set(instances), []
    for place in circuits.drawn:
        if place in unmatched:
            unmatched.remove(place)
        else:
            extra.append(place)
    faults = [f"missing: {instances[place]} is not in the layout" for place in sorted(unmatched)]
    faults += [f"extra: {name} at {x},{y} is not in the netlist" for name, _, x, y in sorted(extra)]
    faults += [f"untraced: a wire on li1 or over a tile at {box}" for box in circuits.untraced]

    nets_on: dict[str, set[str]] = defaultdict(set)
    wires_of: dict[str, set[str]] = defaultdict(set)
    for terminal, wire in circuits.wires_at:
        net = net_of.get(terminal) or "/".join(terminal)
        nets_on[wire].add(net)
        wires_of[net].add(wire)

    faults += [f"short: {' and '.join(sorted(nets)[:4])}" for nets in nets_on.values() if len(nets) > 1]
    wanted = set(net_of.values())
    faults += [
        f"open: {net} is in {len(wires_of[net])} pieces" for net in sorted(wanted) if len(wires_of[net]) > 1
    ]
    unreached = net_of.keys() - dict(circuits.wires_at).keys()
    return faults + [f"open: {net_of[pin]} does not reach {'/'.join(pin)}" for pin in sorted(unreached)]


def _read_schematic(path: Path) -> tuple[dict[Origin, str], dict[Terminal, str]]:
    """Read what schematic.tcl wrote."""
    instances: dict[Origin, str] = {}
    net_of: dict[Terminal, str] = {}
    names, inputs = set(), {}
    for line in path.read_text().splitlines():
        match line.split("\t"):
            case ["instance", name, cell, orientation, x, y] if not cell.startswith(FILL):
                if (place := (cell, _ORIENTATIONS[orientation], int(x), int(y))) in instances:
                    raise ValueError(f"{name} and {instances[place]} are in the same place")
                instances[place] = name
                names.add(name)
            case ["inputs", cell, *pins]:
                inputs[cell] = pins
            case ["net", net, *pins]:
                terminals = (pin.rpartition("/")[::2] for pin in pins)
                net_of |= {(instance, pin): net for instance, pin in terminals if instance in names}
            case ["port", port, net]:
                net_of["", port] = net
    for (cell, *_), name in instances.items():
        for pin in inputs[cell]:
            if (name, pin) not in net_of:
                raise ValueError(f"{name}/{pin} is connected to nothing")
    return instances, net_of


class _Tracing:
    """Gives each terminal a node, and each node a probe wherever it meets the layers that are traced."""

    def __init__(self, top: db.Cell, instances: dict[Origin, str]) -> None:
        self.top, self.instances, self.rows = top, instances, Rows(top)
        self.drawn: list[Origin] = []
        self.terminals: list[tuple[Terminal, str]] = []
        self.probes: list[wires.Probe] = []
        self._pins = {master: CellPins(master) for master in self.rows.masters if not master.is_fill}

    def ports(self) -> None:
        for number, (port, layer, x, y) in enumerate(wires.labels(self.top)):
            if layer in STACK[2:]:
                self.terminals.append((("", port), f"port {number}"))
                self.probes.append((f"port {number}", layer, x, y))

    def macros(self) -> None:
        for macro in macros.placed(self.top):
            pins = macro_pins(macro)
            for at in placements(self.top, macro):
                name = self._name((macro.name, at.rot, at.disp.x, at.disp.y))
                for pin, layer, x, y in pins:
                    node, point = f"macro {len(self.probes)}", at * db.Point(x, y)
                    self.terminals.append(((name, pin), node))
                    self.probes.append((node, layer, point.x, point.y))

    def cells(self) -> None:
        tapped = [run for run in self.rows.runs if any(self._is_tap(master) for _, master, _ in run.cells)]
        tapped_along = defaultdict(list)
        for run in tapped:
            tapped_along[run.power_y].append(run)
        for run in self.rows.runs:
            supplies = _rails(run)
            self.probes.append((supplies[POWER], MET1.layer, run.left, run.power_y))
            self.probes.append((supplies[GROUND], MET1.layer, run.left, run.ground_y))
            # A tap joins a well to the rail above it. The substrate is too poor a wire to join two rails.
            if any(each.left < run.right and run.left < each.right for each in tapped_along[run.power_y]):
                supplies[WELL] = supplies[POWER]
            if tapped:
                supplies[SUBSTRATE] = _rails(tapped[0])[GROUND]
            self._run(run, supplies)
        self.probes += self._landings()

    def _is_tap(self, master: Master) -> bool:
        return master in self._pins and self._pins[master].is_tap

    def _run(self, run: CellRun, supplies: dict[str, str]) -> None:
        for placed in run.cells:
            left, master, mirrored = placed
            if master.is_fill:
                continue
            pins, origin = self._pins[master], run.origin(placed)
            name = self._name((master.name, *origin))
            prefix = f"{left} {run.y} "
            self.terminals += [
                ((name, pin), supplies[wire]) for pin, wire in pins.supplies if wire in supplies
            ]
            self.terminals += [((name, pin), prefix + wire) for pin, wire in pins.signals]
            for wire, layer, x, y in pins.metal:
                at = origin[1] + (-x if mirrored else x), origin[2] + (-y if run.flipped else y)
                self.probes.append((supplies.get(wire, prefix + wire), layer, *at))

    def _landings(self) -> Iterator[wires.Probe]:
        """An mcon joins the met1 above it to all the li1 that it touches, of one cell or two."""
        half, inner = MCON.size // 2, set()
        for x, y in contacts(self.top):
            found = self.rows.under(x, y)
            sides = [(found, 0)]
            if not (found and half < found[2] < found[1][1].width - half):
                sides += [(self.rows.under(x + step, y), step) for step in (-half - 1, half)]
            for side, step in sides:
                if side:
                    run, placed, local_x, local_y = side
                    left, master, mirrored = placed
                    pins = self._pins[master]
                    for wire in pins.touched(local_x + (step if mirrored else -step), local_y):
                        node = _rails(run)[wire] if wire in (POWER, GROUND) else f"{left} {run.y} {wire}"
                        yield node, MET1.layer, x, y
                        if wire in pins.buried and node not in inner:
                            inner.add(node)
                            name = self.instances.get((master.name, *run.origin(placed)), master.name)
                            self.terminals.append(((name, f"(inside {wire})"), node))

    def _name(self, place: Origin) -> str:
        self.drawn.append(place)
        return self.instances.get(place) or f"{place[0]} at {place[2]},{place[3]}"


def _rails(run: CellRun) -> dict[str, str]:
    return {POWER: f"rail {run.left} {run.power_y}", GROUND: f"rail {run.left} {run.ground_y}"}
