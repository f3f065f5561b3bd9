"""Where a routed design needs repair for setup, and how much room that leaves for the delays of hold."""

from pathlib import Path
from typing import Any

import librelane.common
from librelane.state import DesignFormat

from ..project import FIGURES
from ..repeated import REPAIRS
from ..scripted import SignoffScript
from . import slacks
from .corners import corner_of

_LISTED = "megamul__near_setup__count"
_NEAR_NS, _LATER_NS = 0.25, 0.05  # before and after the first repair
_MOST_PATHS = 200


class NearSetup(SignoffScript):
    """Lists nets that need a buffer and registers that need a later clock, at the typical corner's most wire.

    It comes round again while there is something to repair for setup or hold.
    """

    id = "Megamul.NearSetup"
    name = "Setup Slacks"
    inputs = (DesignFormat.ODB, DesignFormat.SPEF, FIGURES)
    outputs = (FIGURES,)
    sources = (Path(__file__).with_name("setup_slacks.tcl"),)

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        corner, metrics = corner_of(self.config, "max", "tt"), state_in.metrics
        early = (slacks.read_rows(Path(file))["failing_hold"] for file in state_in[FIGURES].values())
        stops = sorted({pin for paths in early for end, _, *more in paths for pin in (end, *more[1:])})
        failed_sign_off = metrics.get(f"timing__setup_vio__count__corner:{corner}")
        if not (stops or metrics.get(_LISTED, 1) or failed_sign_off):
            return {}, {}
        Path(self.step_dir, "stops.txt").write_text("".join(f"{pin}\n" for pin in stops))
        margin = _LATER_NS if REPAIRS in metrics else _NEAR_NS
        self.run_corner(state_in, corner, _FOLDER=self.step_dir, _MARGIN=margin, _MOST=_MOST_PATHS)
        figures = Path(self.step_dir, "figures.tsv")
        rows = slacks.read_rows(figures)
        views = {FIGURES: state_in[FIGURES] | {"setup_tt": librelane.common.Path(str(figures))}}
        return views, {_LISTED: len(rows["late_clock"] + rows["overloaded"])}
