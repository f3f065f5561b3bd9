"""Setup repair for any block, and our own floorplan, placement and repeaters for a tile or a spine."""

from pathlib import Path
from typing import Any

from librelane.steps import Odb, OpenROAD

from ..scripted import DatabaseOnly, Scripted

_HERE = Path(__file__).parent
_BEYOND_OUTLINE = (".lib", ".gds")  # so that a tile hardened anew leaves its chip's placement standing


def _settings(*names: str) -> list[Any]:
    """LibreLane gives a step only the settings that it declares."""
    owners = (OpenROAD.Floorplan, OpenROAD.GlobalPlacement, Odb.ApplyDEFTemplate, OpenROAD.TapEndcapInsertion)
    known = {setting.name: setting for owner in owners for setting in owner.config_vars}
    return [known[name] for name in names]


class LoadFrame(Scripted, DatabaseOnly, OpenROAD.Floorplan):
    id = "Megamul.Frame"
    name = "Floorplan and Power Mesh"
    sources = (_HERE / "frame.tcl",)
    config_vars = OpenROAD.Floorplan.config_vars + _settings("FP_TAPCELL_DIST", "FP_DEF_TEMPLATE")
    unread = _BEYOND_OUTLINE


class PlaceCells(Scripted, DatabaseOnly, OpenROAD.OpenROADStep):
    id = "Megamul.Place"
    name = "Global Placement"
    sources = (_HERE / "place.tcl", _HERE / "placed.tcl")
    config_vars = OpenROAD.OpenROADStep.config_vars + _settings(
        "CORE_AREA", "PL_TARGET_DENSITY_PCT", "GPL_CELL_PADDING", "PL_ROUTABILITY_DRIVEN"
    )
    unread = _BEYOND_OUTLINE

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        for script in self.sources:
            self.script = script
            updates = super().run(state_in, **kwargs)
        return updates


class SpreadLinks(Scripted, DatabaseOnly, OpenROAD.OpenROADStep):
    id = "Megamul.SpreadLinks"
    name = "Links"
    sources = (_HERE / "spread_links.tcl",)
    unread = _BEYOND_OUTLINE


class Repeaters(Scripted, DatabaseOnly, OpenROAD.RepairDesignPostGPL):
    id = "Megamul.Repeaters"
    name = "Repeaters"
    sources = (_HERE / "repeaters.tcl",)
    config_vars = OpenROAD.RepairDesignPostGPL.config_vars + _settings("CORE_AREA")


class RepairSetup(Scripted, OpenROAD.ResizerTimingPostCTS):
    """At the typical corner only. The slow one cannot meet that clock, and trying takes most of an hour."""

    id = "Megamul.RepairSetup"
    name = "Setup Repair"
    sources: tuple[Path, ...] = (_HERE / "repair_setup.tcl",)


class RepairSpine(DatabaseOnly, RepairSetup):
    sources = (_HERE / "repair_spine.tcl",)


class RepairTile(DatabaseOnly, RepairSetup):
    pass
