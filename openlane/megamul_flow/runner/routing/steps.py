"""Hands the placed design to the program in ``megamul_flow/router``, and takes its wires back."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from librelane.state import DesignFormat
from librelane.steps import OpenROAD

from ..repeated import DRC_REPORT, REPAIRS
from ..scripted import Scripted

_HERE = Path(__file__).parent
_FLOW = _HERE.parents[1]
_ROUTES = "megamul__routes"
_FINDINGS = "megamul__findings"
_LAYERS = {
    "mcon": 0,
    "met1": 0,
    "via": 1,
    "met2": 1,
    "via2": 2,
    "met3": 2,
    "via3": 3,
    "met4": 3,
}  # the router's
_MOST_FINDINGS = 1000  # more are no accident
_MACRO = re.compile(r"^MACRO (\w+)$(.*?)^END +\1", re.MULTILINE | re.DOTALL)
_PIN = re.compile(r"^ +PIN (\S+)$(.*?)^ +END \1", re.MULTILINE | re.DOTALL)


def antenna_areas(lefs: Iterable[Path]) -> str:
    """A Tcl dictionary from ``cell/pin`` to its gate and diffusion areas."""
    lines = []
    for lef in lefs:
        for cell, pins in _MACRO.findall(lef.read_text()):
            for pin, text in _PIN.findall(pins):
                found = (re.search(rf"ANTENNA{kind}AREA +([\d.]+)", text) for kind in ("GATE", "DIFF"))
                lines.append(f"{cell}/{pin} {{{' '.join(area[1] if area else '0' for area in found)}}}\n")
    return "".join(lines)


class GridRoute(Scripted, OpenROAD.OpenROADStep):
    """Run again after a repair, it routes the nets that have changed and keeps the rest."""

    id = "Megamul.Route"
    name = "Routing"
    outputs = (DesignFormat.ODB, DesignFormat.DEF, DesignFormat.NETLIST, DesignFormat.POWERED_NETLIST)
    sources = (
        _HERE / "routing_problem.tcl",
        _HERE / "routed.tcl",
        _FLOW / "programs.py",
        *sorted((_FLOW / "router").iterdir()),
    )

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        folder = Path(self.step_dir)
        lefs = [*self.config["CELL_LEFS"], *self.toolbox.get_macro_views(self.config, DesignFormat.LEF)]
        (folder / "antenna_areas.txt").write_text(antenna_areas(map(Path, lefs)))
        super().run(state_in, **kwargs)
        (folder / "findings.txt").write_text(state_in.metrics.get(_FINDINGS, ""))
        checkpoint = [state_in.metrics[_ROUTES]] if _ROUTES in state_in.metrics else []
        routed = self.run_subprocess(["router", self.step_dir, *checkpoint], log_to=folder / "router.log")
        self.script = self.sources[1]
        views, metrics = super().run(state_in, **kwargs)
        for large in ("problem.txt", "wires.def"):
            (folder / large).unlink()
        return views, metrics | routed["generated_metrics"] | {_ROUTES: str(folder / "routes.bin")}


class ShunFindings(Scripted, OpenROAD.OpenROADStep):
    """Hands the router the places where its wires broke a design rule, and leaves it room to move."""

    id = "Megamul.ShunFindings"
    name = "Findings for the Router"
    outputs = (DesignFormat.ODB,)
    sources = (_HERE / "undecouple.tcl",)

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        found = re.findall(r"(?m)^(\w+) .*\t(.*)$", Path(state_in.metrics[DRC_REPORT]).read_text())
        lines = [
            f"{_LAYERS[layer]} {' '.join(str(round(1000 * float(um))) for um in box.split())}\n"
            for layer, box in found
            if layer in _LAYERS
        ]
        if not 0 < len(lines) <= _MOST_FINDINGS:
            return {}, {REPAIRS: 0}
        views, metrics = super().run(state_in, **kwargs)
        return views, metrics | {REPAIRS: len(lines), _FINDINGS: "".join(lines)}


class OpenRoadRoute(Scripted, OpenROAD.DetailedRouting):
    """The same job by OpenROAD's routers, with LibreLane's settings for them."""

    id = GridRoute.id
    name = "Routing with OpenROAD"
    outputs = GridRoute.outputs
    sources = (_HERE / "openroad.tcl",)

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        again = {"_AGAIN": str(int(REPAIRS in state_in.metrics))}
        return super().run(state_in, env=self.extract_env(kwargs)[1] | again)
