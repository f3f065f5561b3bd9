"""Parasitics of a routed tile or chip, for the least, nominal and most wire, and for the worst coupling."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any, TextIO

import librelane.common
from librelane.state import DesignFormat
from librelane.steps import OpenROAD

from ..project import tiles
from ..scripted import Scripted
from . import parasitics

_HERE = Path(__file__).parent
_WIRES = ("nom", "min", "max")


class Extract(Scripted, OpenROAD.OpenROADStep):
    id = "Megamul.Extract"
    name = "Parasitics"
    outputs = (DesignFormat.SPEF,)
    sources = (_HERE / "extract.tcl",)
    config_vars = OpenROAD.RCX.config_vars

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        folder = Path(self.step_dir)
        rules, technologies = (
            [Path(self.config[setting][f"{wires}_*"]).read_text() for wires in _WIRES]
            for setting in ("RCX_RULESETS", "TECH_LEFS")
        )
        (folder / "rules.txt").write_text(parasitics.combined_rules(rules, technologies))
        super().run(state_in, env=self.extract_env(kwargs)[1] | {"_MODELS": " ".join([*_WIRES, "vias"])})

        kinds = {
            wires: parasitics.WireSet(model, parasitics.via_scale(technologies[model], technologies[0]))
            for model, wires in enumerate(_WIRES)
        }
        kinds |= {"early": kinds["min"]._replace(coupling=0), "late": kinds["max"]._replace(coupling=2)}
        # A spine's clock runs for millimetres, to tiles whose own trees are fixed in their models.
        steady = set((folder / "clock_nets.txt").read_text().split()) if tiles(self.config) else ()
        paths = {f"{wires}_*": folder / f"{self.config['DESIGN_NAME']}.{wires}.spef" for wires in kinds}
        with ExitStack() as files:
            outputs: dict[TextIO, parasitics.WireSet] = {
                files.enter_context(paths[f"{name}_*"].open("w")): kinds[name] for name in kinds
            }
            parasitics.split(files.enter_context((folder / "all.spef").open()), outputs, steady)
        (folder / "all.spef").unlink()
        return {DesignFormat.SPEF: {key: librelane.common.Path(str(path)) for key, path in paths.items()}}, {}
