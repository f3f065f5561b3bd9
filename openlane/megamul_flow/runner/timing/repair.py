"""Timing repair after routing: delay cells on data that is too early, and on the clock where it is late."""

import math
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import librelane.common
from librelane.state import DesignFormat
from librelane.steps import OpenROAD

from ..project import FIGURES, tiles
from ..scripted import Scripted, SignoffScript
from . import slacks

_HERE = Path(__file__).parent
_MARGIN_NS = 0.04

# Less hold slack than this is repaired too, for the corners between and for the wires that a repair moves.
# Those to a tile are long, and move the most.
_NEAR_NS = {"ff": 0.03, "ss": 0.08}
_NEAR_AT_TILE_NS = {"ff": 0.1, "ss": 0.25}

# The least that each cell adds, in ns: its faster edge into one gate, derated. The quickest is first.
_DELAYS = {
    "sky130_fd_sc_hd__buf_1": {"ff": 0.04, "tt": 0.06, "ss": 0.12},
    "sky130_fd_sc_hd__dlygate4sd1_1": {"ff": 0.1, "tt": 0.16, "ss": 0.32},
    "sky130_fd_sc_hd__dlygate4sd3_1": {"ff": 0.31, "tt": 0.47, "ss": 0.92},
}
_CLOCK_DELAY, _CLOCK_DELAY_NS = "sky130_fd_sc_hd__clkbuf_2", 0.1  # at the typical corner


class NearHold(SignoffScript):
    """Lists the pins that fail hold or nearly do, at the extreme corners only."""

    id = "Megamul.NearHold"
    name = "Hold Slacks"
    inputs = (DesignFormat.ODB, DesignFormat.SPEF)
    outputs = (FIGURES,)
    sources = (_HERE / "hold_slacks.tcl",)

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        extremes = [("min", "ff"), ("max", "ss")]
        if tiles(self.config):  # their clock has more wire than the spine's, so any pairing may be worst
            extremes += [("max", "ff"), ("min", "ss")]
        figures = {}
        for wires, process in extremes:
            corner = _corner(self.config, wires, process)
            figures[corner] = librelane.common.Path(f"{self.step_dir}/{corner}.tsv")
            self.run_corner(
                state_in,
                corner,
                _FIGURES=figures[corner],
                _TILES=" ".join(tiles(self.config)),
                _MARGIN=_NEAR_NS[process],
                _TILE_MARGIN=_NEAR_AT_TILE_NS[process],
            )
        return {FIGURES: figures}, {}


class NearSetup(SignoffScript):
    """Lists the few registers that need a later clock, at the typical corner with the most wire."""

    id = "Megamul.NearSetup"
    name = "Setup Slacks"
    inputs = (DesignFormat.ODB, DesignFormat.SPEF, FIGURES)
    outputs = (FIGURES,)
    sources = (_HERE / "setup_slacks.tcl",)

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        corner = _corner(self.config, "max", "tt")
        figures = librelane.common.Path(f"{self.step_dir}/{corner}.tsv")
        self.run_corner(state_in, corner, _FIGURES=figures, _MARGIN=0.25, _MOST=50)
        return {FIGURES: state_in[FIGURES] | {corner: figures}}, {}


class RepairRoutedHold(Scripted, OpenROAD.OpenROADStep):
    """Puts delay cells beside each failing pin. No cell moves, and the changed nets lose their wires."""

    id = "Megamul.RepairRoutedHold"
    name = "Hold Repair after Routing"
    inputs = (DesignFormat.ODB, FIGURES)
    sources = (_HERE / "delay_pins.tcl",)

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        lacking: dict[str, dict[str, float]] = defaultdict(dict)
        chains = {}
        for corner, figures in state_in[FIGURES].items():
            process, rows = corner.split("_")[1], slacks.read_rows(Path(figures))
            for pin, ns in rows["late_clock"]:
                chains[pin] = [_CLOCK_DELAY] * math.ceil(float(ns) / _CLOCK_DELAY_NS)
            for pin, slack in rows["failing_hold"]:
                lacking[pin][process] = max(lacking[pin].get(process, 0), _MARGIN_NS - float(slack))
        chains |= {pin: _chain(delays) for pin, delays in lacking.items()}
        count = {"megamul__hold_repair__count": sum(map(len, chains.values()))}
        if not chains:
            return {}, count
        lines = (f"{pin}\t{cell}\n" for pin, cells in chains.items() for cell in cells)
        Path(self.step_dir, "delays.tsv").write_text("".join(lines))
        views, metrics = super().run(state_in, **kwargs)
        return views, metrics | count


def _corner(config: Any, wires: str, process: str) -> str:
    return next(str(name) for name in config["STA_CORNERS"] if name.startswith(f"{wires}_{process}"))


def _chain(lacking: Mapping[str, float]) -> list[str]:
    """Up to two of the quickest cell that will do, since delay costs setup; or more of the slowest."""
    for cell, delays in _DELAYS.items():
        count = max(math.ceil(ns / delays[process]) for process, ns in lacking.items())
        if count <= 2:
            return [cell] * count
    return [cell] * count
