"""The steps that check the routed wires and the final GDS."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from librelane.state import DesignFormat
from librelane.steps import OpenROAD, Step, StepError
from librelane.steps.magic import MagicStep

from .. import keys
from ..geometry import macros
from ..project import SRAM_PREFIX, macro_files
from ..repeated import DRC_REPORT
from ..scripted import Scripted
from . import drc, lvs, macro_rules, netgen

_HERE = Path(__file__).parent
_THREADS = [each for each in OpenROAD.DetailedRouting.config_vars if each.name == "DRT_THREADS"]


@contextmanager
def _top(step: Any, state: Any) -> Iterator[Any]:
    """The design's cell. A layout that cannot be checked fails the step."""
    layout = macros.read(state[DesignFormat.GDS])
    try:
        yield layout.cell(step.config["DESIGN_NAME"])
    except ValueError as error:
        raise StepError(str(error)) from error


def _by_openroad(state: Any) -> bool:
    """Only OpenROAD's router counts its vias."""
    return "route__vias" in state.metrics


def _report(step: Any, name: str, lines: list[str]) -> int:
    Path(step.step_dir, name).write_text("".join(f"{line}\n" for line in lines))
    return len(lines)


def _drc_metrics(step: Any, found: list[str]) -> dict[str, object]:
    return {"megamul__drc__count": _report(step, "drc.rpt", found), DRC_REPORT: f"{step.step_dir}/drc.rpt"}


def _threads(step: Any) -> int:
    return int(step.config["DRT_THREADS"] or 1)


class Antennas(Scripted, OpenROAD.CheckAntennas):
    id = OpenROAD.CheckAntennas.id
    sources = (_HERE / "antennas.tcl",)
    config_vars = OpenROAD.CheckAntennas.config_vars + _THREADS


class MacroGeometry(Step):
    """Streaming out can leave a macro empty, and say nothing."""

    id = "Megamul.MacroGeometry"
    name = "Macro Geometry"
    inputs = (DesignFormat.GDS,)
    outputs = ()

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        lines, missing = [], 0
        if files := macro_files(self.config):
            with _top(self, state_in) as top:
                for name, source in files.items():
                    found = macros.intact_copies(top, name, source)
                    wanted = len(self.config["MACROS"][name].instances)
                    missing += abs(wanted - found)
                    lines.append(f"{name}: {found} of {wanted} are in the GDS and intact")
        _report(self, "macros.rpt", lines)
        return {}, {"megamul__macro__missing": missing}


class MacroRules(Step):
    """SRAMs only. A tile was checked when it was hardened."""

    id = "Megamul.MacroRules"
    name = "Design Rules inside Macros"
    inputs = ()
    outputs = ()

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        return {}, {
            f"megamul__macro_drc__count:{name}:{rule}": count
            for name, gds in macro_files(self.config).items()
            if name.startswith(SRAM_PREFIX)
            for rule, count in self._findings(name, gds)
        }

    def _findings(self, name: str, gds: Path) -> Any:
        """Kept beside the run folders, since blocks share a macro and it takes over a minute."""
        key = keys.digest(keys.contents([gds, Path(macro_rules.__file__)]))[:16]
        kept = Path(self.step_dir).parents[2] / f"{name}-{key}.json"
        if not kept.exists():
            draft = kept.with_suffix(f".{os.getpid()}")
            draft.write_text(json.dumps(list(macro_rules.findings(macros.read(gds), name))))
            draft.replace(kept)
        return json.loads(kept.read_text())


class WiringRules(Step):
    """The rules of the wires, and of the rows below them."""

    id = "Megamul.DRC"
    name = "Design Rules"
    inputs = (DesignFormat.GDS,)
    outputs = ()
    config_vars = _THREADS

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        with _top(self, state_in) as top:
            found = drc.check(top, threads=_threads(self), adds_li1=_by_openroad(state_in))
        return {}, _drc_metrics(self, found)


class AllRules(Scripted, MagicStep):
    """Those, and Magic's full rules as a second opinion. Magic takes forty times as long."""

    id = "Megamul.DRC"
    name = "Design Rules, with Magic"
    sources = (_HERE / "drc.tcl",)

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        gds, report = Path(self.step_dir, "hollow_macros.gds"), Path(self.step_dir, "magic.rpt")
        with _top(self, state_in) as top:
            macros.hollow(top)
            top.layout().write(str(gds))
        _, variables = self.extract_env({})
        variables |= {"DRC_GDS": str(gds), "DRC_CELL": self.config["DESIGN_NAME"], "DRC_REPORT": str(report)}
        super().run(state_in, env=variables)
        gds.unlink()
        if not report.exists():
            raise StepError("Magic stopped before it had checked the layout")
        with _top(self, state_in) as top:
            found = drc.check(top, adds_li1=_by_openroad(state_in)) + report.read_text().splitlines()
        return {}, _drc_metrics(self, found)


class LayoutVersusSchematic(Scripted, OpenROAD.OpenROADStep):
    id = "Megamul.LVS"
    name = "Layout versus Schematic"
    inputs = (DesignFormat.ODB, DesignFormat.GDS)
    outputs = ()
    config_vars = OpenROAD.OpenROADStep.config_vars + _THREADS
    sources = (_HERE / "schematic.tcl",)

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        super().run(state_in, **kwargs)
        with _top(self, state_in) as top:
            circuits = lvs.trace(top, Path(self.step_dir, "schematic.tsv"), threads=_threads(self))
        return {}, {"megamul__lvs__count": _report(self, "lvs.rpt", self.compare(circuits))}

    def compare(self, circuits: lvs.Circuits) -> list[str]:
        return lvs.compare(circuits)


class LayoutVersusSchematicWithNetgen(LayoutVersusSchematic):
    def compare(self, circuits: lvs.Circuits) -> list[str]:
        return super().compare(circuits) + netgen.compare(circuits, Path(self.step_dir))
