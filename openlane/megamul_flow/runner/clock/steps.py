"""A flat block gets OpenROAD's tree and then early macro clocks. A tile or a spine gets a tree of our own."""

from pathlib import Path

from librelane.steps import OpenROAD

from ..scripted import DatabaseOnly, Scripted

_HERE = Path(__file__).parent


class EarlyMacroClock(Scripted, OpenROAD.OpenROADStep):
    id = "Megamul.EarlyMacroClock"
    name = "Early Macro Clock"
    sources = (_HERE / "early_macro_clock.tcl",)


class ClockTree(Scripted, DatabaseOnly, OpenROAD.CTS):
    id = "Megamul.ClockTree"
    sources = (_HERE / "clock_tree.tcl",)
