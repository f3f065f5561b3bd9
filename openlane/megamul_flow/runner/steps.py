"""The flow from a gate-level netlist to a checked GDS: LibreLane's steps, and a few of our own."""

from typing import Any

from librelane.state import DesignFormat
from librelane.steps import KLayout, Odb, OpenROAD

from . import checks
from .picture import Picture
from .scripted import SCRIPTS, Scripted


class EarlyMacroClock(Scripted, OpenROAD.OpenROADStep):
    id = "Megamul.EarlyMacroClock"
    name = "Early Macro Clock"
    sources = (SCRIPTS / "early_macro_clock.tcl",)


class RepairSetup(Scripted, OpenROAD.ResizerTimingPostCTS):
    """At the typical corner only. The slow one cannot meet that clock, and trying takes most of an hour."""

    id = "Megamul.RepairSetup"
    name = "Setup Repair"
    sources = (SCRIPTS / "repair_setup.tcl",)


class RepairHold(Scripted, OpenROAD.OpenROADStep):
    id = "Megamul.RepairHold"
    name = "Hold Repair"
    sources = (SCRIPTS / "repair_hold.tcl",)
    config_vars = OpenROAD.ResizerTimingPostCTS.config_vars

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        corners = [corner for corner in self.config["STA_CORNERS"] if corner.startswith("nom_")]
        return super().run(state_in, corners=corners, **kwargs)


class Spread(OpenROAD.DetailedPlacement):
    """Leaves a gap beside every cell. Where two abut, the router tries each pair of ways into their pins."""

    id = "Megamul.Spread"
    name = "Cell Spreading"

    def prepare_env(self, env: dict[str, str], state: Any) -> Any:
        return super().prepare_env(env, state) | {"DPL_CELL_PADDING": "2"}


class PlacedClock(Scripted, OpenROAD.OpenROADStep):
    id = "Megamul.PlacedClock"
    name = "Clock after Placement"
    outputs = ()
    sources = (SCRIPTS / "placed_clock.tcl", SCRIPTS / "shortest_period.tcl")
    config_vars = OpenROAD.STAPostPNR.config_vars

    def prepare_env(self, env: dict[str, str], state: Any) -> Any:
        return super().prepare_env(env, state) | {"_SDC_IN": self.config["SIGNOFF_SDC_FILE"]}


class InsertDiodes(OpenROAD.RepairAntennas.Steps[0]):
    """LibreLane's antenna repair, without the slow check that follows it."""

    id = "Megamul.InsertDiodes"
    name = "Antenna Repair"


class Route(Scripted, OpenROAD.DetailedRouting):
    id = "Megamul.Route"
    sources = (SCRIPTS / "route.tcl",)


class Fill(OpenROAD.FillInsertion):
    """Decoupling goes in the gaps between cells. Open space stays empty, which shortens DRC severalfold."""

    id = "Megamul.Fill"

    def prepare_env(self, env: dict[str, str], state: Any) -> Any:
        sizes = {
            "DECAP_CELLS": ("decap_6", "decap_4", "decap_3"),
            "FILL_CELLS": ("fill_8", "fill_2", "fill_1"),
        }
        cells = {name: " ".join(f"sky130_fd_sc_hd__{size}" for size in sizes[name]) for name in sizes}
        return super().prepare_env(env, state) | cells


class WriteAbstract(Scripted, OpenROAD.OpenROADStep):
    id = "Megamul.WriteAbstract"
    name = "Abstract"
    outputs = (DesignFormat.LEF,)
    sources = (SCRIPTS / "abstract.tcl",)


class SignOffTiming(OpenROAD.STAPostPNR):
    """Nine corners: three of the transistors by three of the wires."""

    id = "Megamul.Timing"
    name = "Sign-off Timing"
    sources = (SCRIPTS / "fastest_clock.tcl", SCRIPTS / "shortest_period.tcl")

    def prepare_env(self, env: dict[str, str], state: Any) -> Any:
        return super().prepare_env(env, state) | {"STA_EXTRA_CORNER_TCL_FILE": str(self.sources[0])}


FIRST_GDS_CHECK = checks.MacroGeometry


def sequence(*, macros: bool, netgen: bool, place_only: bool) -> list[Any]:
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
        RepairHold,
        Spread,
    ]
    if place_only:
        return [*placing, PlacedClock]
    return [
        *placing,
        OpenROAD.GlobalRouting,
        InsertDiodes,
        Route,
        OpenROAD.CheckAntennas,
        Fill,
        WriteAbstract,
        OpenROAD.RCX,
        SignOffTiming,
        OpenROAD.IRDropReport,
        KLayout.StreamOut,
        Picture,
        checks.MacroRules,
        checks.MacroGeometry,
        checks.DesignRules,
        checks.LayoutVersusSchematicWithNetgen if netgen else checks.LayoutVersusSchematic,
    ]
