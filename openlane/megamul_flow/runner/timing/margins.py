"""Where a routed design needs repair for hold, slews or loads."""

from pathlib import Path
from typing import Any

import librelane.common
from librelane.state import DesignFormat

from ..project import FIGURES, tiles
from ..repeated import REPAIRS
from . import slacks
from .corners import AtCorners, Run, corner_of

_HERE = Path(__file__).parent
_FAILING = "megamul__coupled_hold__count"

# Less hold slack than this is repaired too, for the corners between and for the wires that a repair moves.
# Those to a tile are long, and move the most.
_NEAR_NS = {"ff": 0.03, "ss": 0.08}
_NEAR_AT_TILE_NS = {"ff": 0.1, "ss": 0.25}
# After the first repair, so that a wire that moves a little needs no other.
_LATER_NS = {"ff": 0.015, "ss": 0.04}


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
        spefs = state_in[DesignFormat.SPEF]
        # Twice the coupling gives slews a margin, once. In a spine that would overload too many nets.
        is_spine = bool(tiles(self.config))
        coupled = {
            "_SPEF": spefs["early_*"],
            "_LATE_SPEF": spefs["late_*"],
            "_LISTS_OVERLOADED": int(not is_spine and not is_later),
        }
        # The tiles' clock has more wire than the spine's, so while hold fails either extreme may be worst.
        both_wires = is_spine and state_in.metrics.get(_FAILING, 1)
        runs = {}
        near, near_at_tile = (_LATER_NS, _LATER_NS) if is_later else (_NEAR_NS, _NEAR_AT_TILE_NS)
        for process in near:
            margins = {"_MARGIN": near[process], "_TILE_MARGIN": near_at_tile[process]}
            runs[f"coupled_{process}"] = Run(corner_of(self.config, "nom", process), margins | coupled)
            for wires in ("min", "max") if both_wires else ("max",) * (is_later and process == "ss"):
                runs[f"{wires}_{process}"] = Run(
                    corner_of(self.config, wires, process), margins | {"_LISTS_OVERLOADED": 1}
                )
        files = self.time(runs, state_in, kwargs)

        metrics, failing = {}, []
        for process in _NEAR_NS:
            rows = slacks.read_rows(files[f"coupled_{process}"])
            metrics[f"megamul__coupled_hold__ws__corner:{process}"] = float(rows["worst_hold"][0][0])
            early = rows["failing_hold"] + rows["waiting_hold"] + rows["early_read"]
            worst = {pin: ns for pin, _, ns, *_ in sorted(early, key=lambda row: -float(row[2]))}
            failing += [f"{process}\t{pin}\t{ns}\n" for pin, ns in worst.items() if float(ns) < 0]
        Path(self.step_dir, "hold.rpt").write_text("".join(failing))
        figures = {run: librelane.common.Path(str(file)) for run, file in files.items()}
        return {FIGURES: figures}, metrics | {_FAILING: len(failing)}
