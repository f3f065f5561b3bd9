"""Parasitics of a routed tile or chip, for the least, nominal and most wire."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import librelane.common
from librelane.state import DesignFormat
from librelane.steps import OpenROAD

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

        paths = {f"{wires}_*": folder / f"{self.config['DESIGN_NAME']}.{wires}.spef" for wires in _WIRES}
        scales = [parasitics.via_scale(technology, technologies[0]) for technology in technologies]
        with ExitStack() as files:
            outputs = [files.enter_context(path.open("w")) for path in paths.values()]
            parasitics.split(files.enter_context((folder / "all.spef").open()), outputs, scales)
        (folder / "all.spef").unlink()
        return {DesignFormat.SPEF: {key: librelane.common.Path(str(path)) for key, path in paths.items()}}, {}
