"""Power connection and IR drop of a tile or chip, which is fed at the top layer of its supply ports."""

import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from librelane.state import DesignFormat
from librelane.steps import OpenROAD, StepError

from ..project import FIGURES, SRAM_PREFIX, project_folder
from ..scripted import Scripted
from ..timing import slacks
from .mesh import Extent, Mesh

_VOLTS = 1.8
_SRAM_JOULES_PER_UM2 = 240e-18  # for a read or a write: the top of the range that the report assumes
_TILE_LOAD_PITCH_UM = 100


class SolveSupply(Scripted, OpenROAD.OpenROADStep):
    """Cells draw what timing found at the typical corner, and each SRAM reads and writes in every cycle.

    The project's ``supply.json`` gives ``tiles``, each with its ``watts`` and its own ``drop_v``, and
    ``sram_duty``, the share of the SRAMs that can be busy at once. That lowers the power, but not the drop.
    """

    id = "Megamul.Supply"
    name = "Power Connection and IR Drop"
    inputs = (DesignFormat.ODB, FIGURES)
    outputs = ()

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
        hertz = 1e9 / float(self.config["CLOCK_PERIOD"])
        for name, master, *edges in rows["macro"]:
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
        faults, report = [], []
        for net in ("VPWR", "VGND"):
            grid = _draw(rows, net, tiles=list(inner_drops))
            faults += [f"{net}: {fault}" for fault in _connect(grid, rows, net, watts)]
            drops, unfed = grid.solve()
            faults += [f"{net}: {fault}" for fault in unfed]
            totals = ((drop + inner_drops.get(name, 0), name) for name, drop in drops.items())
            worst, name = max(totals, default=(0.0, "nothing"))
            metrics[f"ir__drop__worst__net:{net}"] = worst
            report.append(f"{net}: {1000 * worst:.1f} mV at {name}")
        Path(self.step_dir, "supply.rpt").write_text("".join(f"{line}\n" for line in report + faults))
        metrics["ir__drop__worst"] = max(metrics[f"ir__drop__worst__net:{net}"] for net in ("VPWR", "VGND"))
        return {}, metrics | {"design__power_grid_violation__count": len(faults)}


def _draw(rows: slacks.Table, net: str, tiles: list[str]) -> Mesh:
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
    for lower, upper, resistance, x, y in rows[f"via:{net}"]:
        grid.add_via(lower, upper, float(x), float(y), float(resistance))
    return grid


def _connect(grid: Mesh, rows: slacks.Table, net: str, watts: Mapping[str, float]) -> Iterator[str]:
    """Hang every cell and macro on ``grid``, and name the macros that offer no place for it."""
    for name, orientation, *edges in rows["cell"]:
        box = _box(edges)
        y = box.top if (orientation in ("R0", "MY")) == (net == "VPWR") else box.bottom
        grid.load_wire("met1", (box.left + box.right) / 2, y, watts.get(name, 0) / _VOLTS, name)

    # An SRAM is fed from above, by the vias that land on its rings.
    vias = [(lower, float(x), float(y)) for lower, _, _, x, y in rows[f"via:{net}"] if lower >= "met3"]
    for name, master, *edges in rows["macro"]:
        pins = rows[f"pin:{net}:{name}"]
        if master.startswith(SRAM_PREFIX):
            outline, rings = _box(edges), [(layer, _box(ring)) for layer, *ring in pins]
            load, places = (
                grid.load_via,
                [
                    (layer, x, y)
                    for layer, x, y in vias
                    if outline.holds(x, y) and any(layer == on and ring.holds(x, y) for on, ring in rings)
                ],
            )
        else:
            load, places = (
                grid.load_wire,
                [
                    (layer, x, y)
                    for layer, box in _topmost(pins)
                    for x, y in box.points(math.ceil((box.right - box.left) / _TILE_LOAD_PITCH_UM))
                ],
            )
        for place in places:
            load(*place, watts[name] / _VOLTS / len(places), name)
        if not places:
            yield f"{name} is not connected"


def _topmost(shapes: list[list[str]]) -> list[tuple[str, Extent]]:
    top = max((layer for layer, *_ in shapes), default=None)
    return [(layer, _box(edges)) for layer, *edges in shapes if layer == top]


def _box(edges: list[str]) -> Extent:
    return Extent(*map(float, edges))
