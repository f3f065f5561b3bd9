"""Repair after routing: delay cells where data is too early or too late, and buffers on overloaded nets."""

import math
from pathlib import Path
from typing import Any

import librelane.common
from librelane.state import DesignFormat

from ..project import FIGURES, tiles
from ..repeated import REPAIRS
from ..scripted import SignoffScript
from . import delay_cells, slacks
from .corners import AtCorners, Run, corner_of
from .delay_cells import EarlyPath

_HERE = Path(__file__).parent
_MARGIN_NS = 0.04

# Less hold slack than this is repaired too, for the corners between and for the wires that a repair moves.
# Those to a tile are long, and move the most.
_NEAR_NS = {"ff": 0.03, "ss": 0.08}
_NEAR_AT_TILE_NS = {"ff": 0.1, "ss": 0.25}
_LATER_SHARE = 0.5  # of those margins after the first repair, so that a wire that moves a little needs none

# An SRAM's read has no time to spare, so it gets the finest steps and no more than the margin above.
_READ_DELAY, _READ_DELAY_NS = "sky130_fd_sc_hd__buf_1", 0.045  # at the fast corner
_CLOCK_DELAY, _CLOCK_DELAY_NS = "sky130_fd_sc_hd__clkbuf_2", 0.1  # at the typical corner


class Margins(AtCorners):
    """Lists the pins that fail hold or nearly do, and the overloaded ones, with coupling at its worst.

    What launches data has the least wire and no coupling. What captures it, and every slew, has the most wire
    and twice the coupling. That bounds all three sets of wires, at the two extreme corners of the process.
    """

    id = "Megamul.Margins"
    name = "Hold and Slews with Crosstalk"
    sources = (_HERE / "margins.tcl",)

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        is_later = REPAIRS in state_in.metrics
        share = _LATER_SHARE if is_later else 1
        spefs = state_in[DesignFormat.SPEF]
        # Twice the coupling gives slews a margin, once. In a spine that would overload too many nets.
        is_spine = bool(tiles(self.config))
        coupled = {
            "_SPEF": spefs["early_*"],
            "_LATE_SPEF": spefs["late_*"],
            "_LISTS_OVERLOADED": int(not is_spine and not is_later),
        }
        runs = {}
        for process, ns in _NEAR_NS.items():
            margins = {"_MARGIN": share * ns, "_TILE_MARGIN": share * _NEAR_AT_TILE_NS[process]}
            runs[f"coupled_{process}"] = Run(corner_of(self.config, "nom", process), margins | coupled)
            # The tiles' clock has more wire than the spine's, so either extreme may be worst.
            for wires in ("min", "max") if is_spine else ("max",) * (is_later and process == "ss"):
                runs[f"{wires}_{process}"] = Run(
                    corner_of(self.config, wires, process), margins | {"_LISTS_OVERLOADED": 1}
                )
        files = self.time(runs, state_in, kwargs)

        metrics, failing = {}, []
        for process in _NEAR_NS:
            rows = slacks.read_rows(files[f"coupled_{process}"])
            metrics[f"megamul__coupled_hold__ws__corner:{process}"] = float(rows["worst_hold"][0][0])
            near = rows["failing_hold"] + rows["waiting_hold"] + rows["early_read"]
            worst = {pin: ns for pin, _, ns, *_ in sorted(near, key=lambda row: -float(row[2]))}
            failing += [f"{process}\t{pin}\t{ns}\n" for pin, ns in worst.items() if float(ns) < 0]
        Path(self.step_dir, "hold.rpt").write_text("".join(failing))
        figures = {run: librelane.common.Path(str(file)) for run, file in files.items()}
        return {FIGURES: figures}, metrics | {"megamul__coupled_hold__count": len(failing)}


class NearSetup(SignoffScript):
    """Lists the few registers that need a later clock, at the typical corner with the most wire."""

    id = "Megamul.NearSetup"
    name = "Setup Slacks"
    inputs = (DesignFormat.ODB, DesignFormat.SPEF, FIGURES)
    outputs = (FIGURES,)
    sources = (_HERE / "setup_slacks.tcl",)

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        corner = corner_of(self.config, "max", "tt")
        figures = librelane.common.Path(f"{self.step_dir}/{corner}.tsv")
        self.run_corner(state_in, corner, _FIGURES=figures, _MARGIN=0.25, _MOST=50)
        return {FIGURES: state_in[FIGURES] | {corner: figures}}, {}


class RepairRouted(SignoffScript):
    """Adds delay cells and buffers in free sites. No cell moves, and the changed nets lose their wires."""

    id = "Megamul.RepairRouted"
    name = "Repair after Routing"
    inputs = (DesignFormat.ODB, DesignFormat.SPEF, FIGURES)
    outputs = (DesignFormat.ODB,)
    sources = (_HERE / "repair.tcl", _HERE / "setup_room.tcl")

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        early: list[EarlyPath] = []
        chains: dict[str, list[str]] = {}
        overloaded: set[str] = set()
        for corner, figures in state_in[FIGURES].items():
            process, rows = corner.split("_")[1], slacks.read_rows(Path(figures))
            for pin, ns in rows["late_clock"]:
                chains[pin] = [_CLOCK_DELAY] * math.ceil(float(ns) / _CLOCK_DELAY_NS)
            for pin, spare, *_ in rows["early_read"]:
                cells = [_READ_DELAY] * math.ceil(-float(spare) / _READ_DELAY_NS)
                chains[pin] = max(chains.get(pin, []), cells, key=len)
            for pin, spare, *more in rows["failing_hold"]:
                early.append(EarlyPath(process, _MARGIN_NS - float(spare), [pin, *more[1:]]))
            overloaded.update(pin for (pin,) in rows["overloaded"])
        chains |= delay_cells.chains(early, self._room(state_in, early)) if early else {}
        count = {REPAIRS: sum(map(len, chains.values())) + len(overloaded)}
        if not count[REPAIRS]:
            return {}, count
        lines = (f"{pin}\t{cell}\n" for pin, cells in chains.items() for cell in cells)
        Path(self.step_dir, "delays.tsv").write_text("".join(lines))
        Path(self.step_dir, "overloaded.txt").write_text("".join(f"{pin}\n" for pin in sorted(overloaded)))
        self.script = self.sources[0]
        views, metrics = super().run(state_in, **kwargs)
        return views, metrics | count

    def _room(self, state_in: Any, paths: list[EarlyPath]) -> dict[str, float]:
        """At the typical corner, with the most wire."""
        stops = sorted({pin for path in paths for pin in path.stops})
        Path(self.step_dir, "stops.txt").write_text("".join(f"{pin}\n" for pin in stops))
        self.script = self.sources[1]
        self.run_corner(state_in, corner_of(self.config, "max", "tt"))
        return {pin: float(ns) for pin, ((ns,),) in slacks.read_rows(Path(self.step_dir, "room.tsv")).items()}
