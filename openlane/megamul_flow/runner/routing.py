"""The steps around our own router, which is in ../router."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from librelane.state import DesignFormat
from librelane.steps import OpenROAD

from .scripted import SCRIPTS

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


class GridRoute(OpenROAD.OpenROADStep):
    id = "Megamul.Route"
    name = "Routing"
    outputs = (DesignFormat.ODB, DesignFormat.DEF, DesignFormat.NETLIST, DesignFormat.POWERED_NETLIST)
    sources = (
        SCRIPTS / "routing_problem.tcl",
        SCRIPTS / "routed.tcl",
        *sorted((SCRIPTS.parent / "router").iterdir()),
    )
    _script = sources[0]

    def get_script_path(self) -> str:
        return str(self._script)

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        return self.route(state_in, [], **kwargs)

    def route(self, state_in: Any, checkpoint: list[str], **kwargs: Any) -> Any:
        folder = Path(self.step_dir)
        lefs = [*self.config["CELL_LEFS"], *self.toolbox.get_macro_views(self.config, DesignFormat.LEF)]
        (folder / "antenna_areas.txt").write_text(antenna_areas(map(Path, lefs)))
        super().run(state_in, **kwargs)
        routed = self.run_subprocess(["router", self.step_dir, *checkpoint], log_to=folder / "router.log")
        self._script = self.sources[1]
        views, metrics = super().run(state_in, **kwargs)
        for large in ("problem.txt", "wires.def"):
            (folder / large).unlink()
        return views, metrics | routed["generated_metrics"] | {"megamul__routes": str(folder / "routes.bin")}


class Reroute(GridRoute):
    """Routes the nets that a repair has changed, and keeps the rest."""

    name = "Routing of Repairs"

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        if not state_in.metrics["megamul__hold_repair__count"]:
            return {}, {}
        return self.route(state_in, [state_in.metrics["megamul__routes"]], **kwargs)
