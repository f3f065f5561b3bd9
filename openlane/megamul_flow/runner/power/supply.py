"""Power connection, IR drop and currents of a level that is fed at the top layer of its supply ports."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import librelane.common
from librelane.state import DesignFormat
from librelane.steps import OpenROAD, StepError

from ..project import FEEDS, FIGURES, SRAM_PREFIX, project_folder
from ..scripted import Scripted
from ..timing import slacks
from . import currents
from .mesh import Extent, Mesh

_VOLTS = 1.8
_SRAM_JOULES_PER_UM2 = 240e-18  # for a read or a write: the top of the range that the report assumes


class SolveSupply(Scripted, OpenROAD.OpenROADStep):
    """Cells draw what timing found at the typical corner, and each SRAM reads and writes whenever it can.

    The project's ``supply.json`` gives ``tiles``, each with its ``watts``, its own ``drop_v`` and the
    ``feeds`` that this step found for it. An SRAM's access takes ``sram_cycles``. ``sram_duty`` is the share
    of the SRAMs that can be busy at once, which lowers the power but not the drop.
    """

    id = "Megamul.Supply"
    name = "Power Connection and IR Drop"
    inputs = (DesignFormat.ODB, FIGURES)
    outputs = (FEEDS,)

    @property
    def sources(self) -> tuple[Path, ...]:  # type: ignore[override]
        settings = project_folder(self.config).glob("supply.json")
        return (Path(__file__).with_suffix(".tcl"), *settings)

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        super().run(state_in, **kwargs)
        shapes = Path(self.step_dir, "shapes.tsv")
        rows = slacks.read_rows(shapes)
        shapes.unlink()
        file = project_folder(self.config) / "supply.json"
        settings = json.loads(file.read_text()) if file.exists() else {}

        loads = Path(state_in[FIGURES][self.config["DEFAULT_CORNER"]]).with_name("loads.tsv")
        watts = {name: float(power) for name, ((power,),) in slacks.read_rows(loads).items()}
        srams, inner_drops = [], {}
        hertz = 1e9 / float(self.config["CLOCK_PERIOD"]) / settings.get("sram_cycles", 1)
        for name, master, _, *edges in rows["macro"]:
            if master.startswith(SRAM_PREFIX):
                box = _box(edges)
                area = (box.right - box.left) * (box.top - box.bottom)
                watts[name] = 2 * hertz * _SRAM_JOULES_PER_UM2 * area
                srams.append(name)
            elif tile := settings.get("tiles", {}).get(master):
                watts[name], inner_drops[name] = tile["watts"], tile["drop_v"]
            else:
                raise StepError(f"{file} does not give the power of {master}")
        idle = (1 - settings.get("sram_duty", 1)) * sum(watts[name] for name in srams)

        metrics: dict[str, float] = {"megamul__supply__watts": sum(watts.values()) - idle}
        most = currents.limits(Path(self.config["TECH_LEFS"]["nom_*"]).read_text())
        faults, report, feeds = [], [], {}
        stresses: list[currents.Stress] = []
        for net in ("VPWR", "VGND"):
            vias = [
                currents.Via(lower, upper, cut, int(cuts), *map(float, figures))
                for lower, upper, cut, cuts, *figures in rows[f"via:{net}"]
            ]
            grid = _draw(rows, net, vias, tiles=list(inner_drops))
            _connect_cells(grid, rows, net, watts)
            _connect_tiles(grid, rows, net, settings.get("tiles", {}))
            unconnected = list(_connect_srams(grid, rows, net, vias, watts))
            drops, unfed = grid.solve()
            faults += [f"{net}: {fault}" for fault in unconnected + unfed]
            totals = ((drop + inner_drops.get(name, 0), name) for name, drop in drops.items())
            worst, name = max(totals, default=(0.0, "nothing"))
            metrics[f"ir__drop__worst__net:{net}"] = worst
            report.append(f"{net}: {1000 * worst:.1f} mV at {name}")
            stresses += currents.stresses(grid, vias, most)
            feeds[net] = _feeds(grid, vias)

        stresses.sort()
        beyond = [stress for stress in stresses if stress.share > 1]
        report += map(str, [*{stress.layer: stress for stress in stresses}.values(), *beyond])
        Path(self.step_dir, "supply.rpt").write_text("".join(f"{line}\n" for line in report + faults))
        Path(self.step_dir, "feeds.json").write_text(json.dumps(feeds))
        return {FEEDS: librelane.common.Path(f"{self.step_dir}/feeds.json")}, metrics | {
            "ir__drop__worst": max(metrics[f"ir__drop__worst__net:{net}"] for net in ("VPWR", "VGND")),
            "design__power_grid_violation__count": len(faults),
            "megamul__supply__ports": len(rows["port:VPWR"] + rows["port:VGND"]),
            "megamul__current__count": len(beyond),
            "megamul__current__share": stresses[-1].share,
        }


def _draw(rows: slacks.Table, net: str, vias: list[currents.Via], tiles: list[str]) -> Mesh:
    grid = Mesh()
    ohms = {layer: float(value) for layer, value in rows["layer"]}
    for layer, *edges in rows[f"wire:{net}"]:
        grid.add_wire(layer, _box(edges), ohms[layer])
    for tile in tiles:
        for layer, box in _topmost(rows[f"pin:{net}:{tile}"]):
            if box not in grid.wires_over(layer, box).values():  # else it is the same metal as a strap
                grid.add_wire(layer, box, ohms[layer])
    for layer, box in _topmost(rows[f"port:{net}"]):
        grid.add_feed(layer, box)
    for via in vias:
        grid.add_via(via.lower, via.upper, via.x, via.y, via.ohms)
    return grid


def _connect_cells(grid: Mesh, rows: slacks.Table, net: str, watts: Mapping[str, float]) -> None:
    for name, orientation, *edges in rows["cell"]:
        box = _box(edges)
        y = box.top if (orientation in ("R0", "MY")) == (net == "VPWR") else box.bottom
        grid.load_wire("met1", (box.left + box.right) / 2, y, watts.get(name, 0) / _VOLTS, name)


def _connect_tiles(grid: Mesh, rows: slacks.Table, net: str, tiles: Mapping[str, Any]) -> None:
    """A tile draws its current where it did from its own ideal straps."""
    for name, master, orientation, *edges in rows["macro"]:
        box = _box(edges)
        for layer, x, y, amperes in tiles[master]["feeds"][net] if master in tiles else ():
            across = box.right - x if orientation in ("MY", "R180") else box.left + x
            up = box.top - y if orientation in ("MX", "R180") else box.bottom + y
            grid.load_wire(layer, across, up, amperes, name)


def _connect_srams(
    grid: Mesh, rows: slacks.Table, net: str, vias: list[currents.Via], watts: Mapping[str, float]
) -> Iterator[str]:
    """An SRAM is fed from above, by the vias that land on its rings. Names those that have none."""
    from_above = [via for via in vias if via.lower >= "met3"]
    for name, master, _, *edges in rows["macro"]:
        if not master.startswith(SRAM_PREFIX):
            continue
        outline, rings = _box(edges), [(layer, _box(ring)) for layer, *ring in rows[f"pin:{net}:{name}"]]
        landed = [
            via
            for via in from_above
            if outline.holds(via.x, via.y)
            and any(via.lower == on and ring.holds(via.x, via.y) for on, ring in rings)
        ]
        for via in landed:
            grid.load_via(via.lower, via.x, via.y, watts[name] / _VOLTS / len(landed), name)
        if not landed:
            yield f"{name} is not connected"


def _feeds(grid: Mesh, vias: list[currents.Via]) -> list[tuple[str, float, float, float]]:
    """The layer, place and amperes of each via that takes current from a port."""
    return [
        (via.upper, via.x, via.y, round(amperes, 9))
        for via, (amperes, is_fed) in zip(vias, grid.via_currents(), strict=True)
        if is_fed
    ]


def _topmost(shapes: list[list[str]]) -> list[tuple[str, Extent]]:
    top = max((layer for layer, *_ in shapes), default=None)
    return [(layer, _box(edges)) for layer, *edges in shapes if layer == top]


def _box(edges: list[str]) -> Extent:
    return Extent(*map(float, edges))
