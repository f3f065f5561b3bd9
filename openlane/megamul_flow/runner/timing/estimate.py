"""The clock of a block that is placed but not routed."""

from pathlib import Path

from ..scripted import SignoffScript

_HERE = Path(__file__).parent


class PlacedClock(SignoffScript):
    id = "Megamul.PlacedClock"
    name = "Clock after Placement"
    outputs = ()
    sources = (_HERE / "placed_clock.tcl",)
