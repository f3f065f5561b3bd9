"""Hold repair after routing, from the failures that the timing step has listed."""

import math
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import librelane.common
from librelane.state import DesignFormat
from librelane.steps import OpenROAD

from . import slacks
from .scripted import SCRIPTS, Scripted, SignoffScript
from .timing import FIGURES

_MARGIN_NS = 0.04

# The least that each cell adds, in ns: its faster edge into one gate, derated. The quickest is first.
_DELAYS = {
    "sky130_fd_sc_hd__buf_1": {"ff": 0.04, "tt": 0.06, "ss": 0.12},
    "sky130_fd_sc_hd__dlygate4sd1_1": {"ff": 0.1, "tt": 0.16, "ss": 0.32},
    "sky130_fd_sc_hd__dlygate4sd3_1": {"ff": 0.31, "tt": 0.47, "ss": 0.92},
}


class NearHold(SignoffScript):
    """Lists the pins that fail hold or nearly do, at the two extreme corners only."""

    id = "Megamul.NearHold"
    name = "Hold Slacks"
    inputs = (DesignFormat.ODB, DesignFormat.SPEF)
    outputs = (FIGURES,)
    sources = (SCRIPTS / "hold_slacks.tcl",)
    margins_ns = (("min_ff", 0.03), ("max_ss", 0.08))  # for the corners between, and for new wires

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        figures = {}
        for start, margin_ns in self.margins_ns:
            corner = next(name for name in self.config["STA_CORNERS"] if name.startswith(start))
            figures[corner] = librelane.common.Path(f"{self.step_dir}/{corner}.tsv")
            self.run_corner(state_in, corner, _FIGURES=figures[corner], _MARGIN=margin_ns)
        return {FIGURES: figures}, {}


class RepairRoutedHold(Scripted, OpenROAD.OpenROADStep):
    """Puts delay cells beside each failing pin. No cell moves, and the changed nets lose their wires."""

    id = "Megamul.RepairRoutedHold"
    name = "Hold Repair after Routing"
    inputs = (DesignFormat.ODB, FIGURES)
    sources = (SCRIPTS / "delay_pins.tcl", Path(__file__))

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        lacking: dict[str, dict[str, float]] = defaultdict(dict)
        for corner, figures in state_in[FIGURES].items():
            process = corner.split("_")[1]
            for pin, slack in slacks.read_rows(Path(figures))["failing_hold"]:
                lacking[pin][process] = max(lacking[pin].get(process, 0), _MARGIN_NS - float(slack))
        chains = {pin: _chain(delays) for pin, delays in lacking.items()}
        count = {"megamul__hold_repair__count": sum(map(len, chains.values()))}
        if not chains:
            return {}, count
        lines = (f"{pin}\t{cell}\n" for pin, cells in chains.items() for cell in cells)
        Path(self.step_dir, "delays.tsv").write_text("".join(lines))
        views, metrics = super().run(state_in, **kwargs)
        return views, metrics | count


def _chain(lacking: Mapping[str, float]) -> list[str]:
    """Up to two of the quickest cell that will do, since delay costs setup; or more of the slowest."""
    for cell, delays in _DELAYS.items():
        count = max(math.ceil(ns / delays[process]) for process, ns in lacking.items())
        if count <= 2:
            return [cell] * count
    return [cell] * count
