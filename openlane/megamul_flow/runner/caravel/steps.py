"""The floorplan, the repeaters and the clock tree, for rows that do not fill a rectangle."""

from pathlib import Path

from ..clock.steps import ClockTree
from ..placement.steps import LoadFrame, Repeaters

_HERE = Path(__file__).parent
_LOGIC = [setting for setting in LoadFrame.config_vars if setting.name == "CORE_AREA"]


class LoadCaravelFrame(LoadFrame):
    sources = (_HERE / "frame.tcl",)


class WrapperRepeaters(Repeaters):
    sources = (_HERE / "repeaters.tcl",)


class WrapperClockTree(ClockTree):
    sources = (_HERE / "clock_tree.tcl",)
    config_vars = ClockTree.config_vars + _LOGIC
