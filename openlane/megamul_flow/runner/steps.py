"""The flow of a flat block, from its gate-level netlist: LibreLane's steps, and a few of our own."""

from pathlib import Path
from typing import Any

from librelane.common import Path as View
from librelane.state import DesignFormat
from librelane.steps import Odb, OpenROAD

from . import finishing
from .scripted import SCRIPTS, Scripted, SignoffScript
from .timing import ChipTiming


class EarlyMacroClock(Scripted, OpenROAD.OpenROADStep):
    id = "Megamul.EarlyMacroClock"
    name = "Early Macro Clock"
    sources = (SCRIPTS / "early_macro_clock.tcl",)


class RepairSetup(Scripted, OpenROAD.ResizerTimingPostCTS):
    """At the typical corner only. The slow one cannot meet that clock, and trying takes most of an hour."""

    id = "Megamul.RepairSetup"
    name = "Setup Repair"
    sources: tuple[Path, ...] = (SCRIPTS / "repair_setup.tcl",)


class PlacedClock(SignoffScript):
    id = "Megamul.PlacedClock"
    name = "Clock after Placement"
    outputs = ()
    sources = (SCRIPTS / "placed_clock.tcl", SCRIPTS / "shortest_period.tcl")


class WriteAbstract(Scripted, OpenROAD.OpenROADStep):
    id = "Megamul.WriteAbstract"
    name = "Abstract"
    outputs = (DesignFormat.LEF,)
    sources = (SCRIPTS / "abstract.tcl",)


class WriteModels(SignoffScript):
    id = "Megamul.WriteModels"
    name = "Delays and Timing Models"
    inputs = (DesignFormat.ODB, DesignFormat.SPEF)
    outputs = (DesignFormat.SDC, DesignFormat.SDF, DesignFormat.LIB)
    sources = (SCRIPTS / "models.tcl",)

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        stems = {
            name: f"{self.step_dir}/{name}" for name in self.config["STA_CORNERS"] if name.startswith("nom_")
        }
        for corner, stem in stems.items():
            views = self.run_corner(state_in, corner, _STEM=stem)
        for view in (DesignFormat.SDF, DesignFormat.LIB):
            views[view] = {corner: View(f"{stem}.{view.id}") for corner, stem in stems.items()}
        return views, {}


def sequence(*, macros: bool, magic: bool, netgen: bool, place_only: bool) -> list[Any]:
    placing = [
        OpenROAD.Floorplan,
        Odb.ManualMacroPlacement,
        OpenROAD.CutRows,
        OpenROAD.TapEndcapInsertion,
        OpenROAD.GeneratePDN,
        OpenROAD.GlobalPlacementSkipIO,
        OpenROAD.IOPlacement,
        OpenROAD.GlobalPlacement,
        OpenROAD.RepairDesignPostGPL,
        OpenROAD.CTS,
        *([EarlyMacroClock] if macros else []),
        RepairSetup,
    ]
    if place_only:
        return [*placing, PlacedClock]
    return placing + finishing.sequence(
        ChipTiming, views=[WriteAbstract, WriteModels], magic=magic, netgen=netgen
    )
