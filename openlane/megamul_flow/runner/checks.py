"""The steps that check the final GDS. Each reports metrics, and leaves the verdict to the caller."""

from pathlib import Path
from typing import Any

from librelane.state import DesignFormat
from librelane.steps import OpenROAD, Step, StepError
from librelane.steps.magic import MagicStep

from . import lvs, macro_rules, macros, netgen, wires
from .scripted import SCRIPTS, Scripted


def _macro_files(step: Any) -> dict[str, Path]:
    return {name: Path(macro.gds[0]) for name, macro in (step.config["MACROS"] or {}).items()}


def _from_outside(step: Any, state: Any) -> Any:
    layout = macros.read(state[DesignFormat.GDS])
    macros.hollow(layout, _macro_files(step))
    return layout


class MacroGeometry(Step):
    """Streaming out can leave a macro empty, and say nothing."""

    id = "Megamul.MacroGeometry"
    name = "Macro Geometry"
    inputs = (DesignFormat.GDS,)
    outputs = ()
    sources = (Path(macros.__file__),)

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        layout = macros.read(state_in[DesignFormat.GDS])
        lines, missing = [], 0
        for name, source in _macro_files(self).items():
            found, wanted = (
                macros.intact_copies(layout, name, source),
                len(self.config["MACROS"][name].instances),
            )
            missing += abs(wanted - found)
            lines.append(f"{name}: {found} of {wanted} are in the GDS and intact\n")
        Path(self.step_dir, "macros.rpt").write_text("".join(lines))
        return {}, {"megamul__macro__missing": missing}


class MacroRules(Step):
    id = "Megamul.MacroRules"
    name = "Design Rules inside Macros"
    inputs = ()
    outputs = ()
    sources = (Path(macro_rules.__file__),)

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        return {}, {
            f"megamul__macro_drc__count:{name}:{rule}": count
            for name, gds in _macro_files(self).items()
            for rule, count in macro_rules.findings(macros.read(gds), name)
        }


class DesignRules(Scripted, MagicStep):
    id = "Megamul.DRC"
    name = "Design Rules"
    sources = (SCRIPTS / "drc.tcl", Path(macros.__file__))

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        gds, report = Path(self.step_dir, "hollow_macros.gds"), Path(self.step_dir, "drc.rpt")
        _from_outside(self, state_in).write(str(gds))
        _, variables = self.extract_env({})
        variables |= {"DRC_GDS": str(gds), "DRC_CELL": self.config["DESIGN_NAME"], "DRC_REPORT": str(report)}
        super().run(state_in, env=variables)
        gds.unlink()
        if not report.exists():
            raise StepError("Magic stopped before it had checked the layout")
        return {}, {"megamul__drc__count": len(report.read_text().splitlines())}


class LayoutVersusSchematic(Scripted, OpenROAD.OpenROADStep):
    id = "Megamul.LVS"
    name = "Layout versus Schematic"
    inputs = (DesignFormat.ODB, DesignFormat.GDS)
    outputs = ()
    sources: tuple[Path, ...] = (
        SCRIPTS / "schematic.tcl",
        Path(lvs.__file__),
        Path(macros.__file__),
        Path(wires.__file__),
    )

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        super().run(state_in, **kwargs)
        layout = _from_outside(self, state_in)
        faults = self.compare(
            lvs.trace(layout, self.config["DESIGN_NAME"], Path(self.step_dir, "schematic.tsv"))
        )
        Path(self.step_dir, "lvs.rpt").write_text("".join(f"{fault}\n" for fault in faults))
        return {}, {"megamul__lvs__count": len(faults)}

    def compare(self, circuits: lvs.Circuits) -> list[str]:
        return lvs.compare(circuits)


class LayoutVersusSchematicWithNetgen(LayoutVersusSchematic):
    sources = (*LayoutVersusSchematic.sources, Path(netgen.__file__))

    def compare(self, circuits: lvs.Circuits) -> list[str]:
        return super().compare(circuits) + netgen.compare(circuits, Path(self.step_dir))
