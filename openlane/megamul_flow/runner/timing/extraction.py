"""Parasitics of a routed tile or chip, for the least, nominal and most wire, and for the worst coupling."""

import os
from pathlib import Path
from typing import Any

import librelane.common
from librelane.state import DesignFormat
from librelane.steps import OpenROAD

from ..project import tiles
from ..scripted import Scripted
from . import parasitics

_HERE = Path(__file__).parent
_WIRES = ("nom", "min", "max")

# Each set's place in those, and the factor on its coupling.
_SETS = {"nom": (0, 1), "min": (1, 1), "max": (2, 1), "early": (1, 0), "late": (2, 2)}
_QUICK_PS = 0.3


class Extract(Scripted, OpenROAD.OpenROADStep):
    id = "Megamul.Extract"
    name = "Parasitics"
    outputs = (DesignFormat.SPEF,)
    sources = (_HERE / "extract.tcl", *sorted((_HERE.parents[1] / "wire_sets").iterdir()))
    config_vars = OpenROAD.RCX.config_vars

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        folder = Path(self.step_dir)
        rules, technologies = (
            [Path(self.config[setting][f"{wires}_*"]).read_text() for wires in _WIRES]
            for setting in ("RCX_RULESETS", "TECH_LEFS")
        )
        (folder / "rules.txt").write_text(parasitics.combined_rules(rules, technologies))
        super().run(state_in, env=self.extract_env(kwargs)[1] | {"_MODELS": " ".join([*_WIRES, "vias"])})

        scales = [parasitics.via_scale(technology, technologies[0]) for technology in technologies]
        paths = {f"{wires}_*": folder / f"{self.config['DESIGN_NAME']}.{wires}.spef" for wires in _SETS}
        # A spine's clock runs for millimetres, to tiles whose own trees are fixed in their models.
        steady = folder / "clock_nets.txt" if tiles(self.config) else os.devnull
        command = ["wire_sets", folder / "all.spef", steady, _QUICK_PS]
        for path, (model, coupling) in zip(paths.values(), _SETS.values(), strict=True):
            command += [path, model, scales[model], coupling]
        self.run_subprocess(list(map(str, command)), log_to=folder / "wire_sets.log")
        (folder / "all.spef").unlink()
        return {DesignFormat.SPEF: {key: librelane.common.Path(str(path)) for key, path in paths.items()}}, {}
