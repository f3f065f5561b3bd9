"""The flow of a tile or of a chip of tiles, which are placed on floorplans and clock trees of our own."""

from typing import Any

from librelane.state import DesignFormat
from librelane.steps import Odb, OpenROAD

from . import finishing, steps
from .scripted import SCRIPTS, Scripted
from .timing import ChipTiming, TileTiming

_BEYOND_OUTLINE = (".lib", ".gds")  # so that a tile hardened anew leaves its chip's placement standing


class DatabaseOnly:
    """Netlists and DEF take longer to write than many of these steps take to run."""

    outputs: Any = (DesignFormat.ODB,)


def _settings(*names: str) -> list[Any]:
    """LibreLane gives a step only the settings that it declares."""
    owners = (OpenROAD.Floorplan, OpenROAD.GlobalPlacement, Odb.ApplyDEFTemplate, OpenROAD.TapEndcapInsertion)
    known = {setting.name: setting for owner in owners for setting in owner.config_vars}
    return [known[name] for name in names]


class Frame(Scripted, DatabaseOnly, OpenROAD.Floorplan):
    id = "Megamul.Frame"
    name = "Floorplan and Power Mesh"
    sources = (SCRIPTS / "frame.tcl",)
    config_vars = OpenROAD.Floorplan.config_vars + _settings("FP_TAPCELL_DIST", "FP_DEF_TEMPLATE")
    unread = _BEYOND_OUTLINE


class Place(Scripted, DatabaseOnly, OpenROAD.OpenROADStep):
    id = "Megamul.Place"
    name = "Global Placement"
    sources = (SCRIPTS / "place.tcl", SCRIPTS / "placed.tcl")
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
    sources = (SCRIPTS / "spread_links.tcl", SCRIPTS / "buffers.tcl")
    unread = _BEYOND_OUTLINE


class Repeaters(Scripted, DatabaseOnly, OpenROAD.RepairDesignPostGPL):
    id = "Megamul.Repeaters"
    name = "Repeaters"
    sources = (SCRIPTS / "repeaters.tcl", SCRIPTS / "buffers.tcl")


class ClockTree(Scripted, DatabaseOnly, OpenROAD.CTS):
    id = "Megamul.ClockTree"
    sources = (SCRIPTS / "clock_tree.tcl", SCRIPTS / "buffers.tcl", SCRIPTS / "sram_clocks.tcl")


class RepairSpine(DatabaseOnly, steps.RepairSetup):
    sources = (SCRIPTS / "repair_spine.tcl", SCRIPTS / "buffers.tcl")


class RepairSetup(DatabaseOnly, steps.RepairSetup):
    pass


def sequence(*, is_tile: bool, netgen: bool, place_only: bool) -> list[Any]:
    if is_tile:
        placing = [Frame, Place, Repeaters, ClockTree, RepairSetup]
    else:
        placing = [Frame, Place, SpreadLinks, Repeaters, RepairSpine, ClockTree]
    if place_only:
        return [*placing, steps.PlacedClock]
    timing = TileTiming if is_tile else ChipTiming
    return placing + finishing.sequence(timing, late_clocks=not is_tile, netgen=netgen)
