"""Sign-off timing of a routed tile or chip: one pass at each corner, and no large reports."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import librelane.common
from librelane.state import DesignFormat
from librelane.steps import StepError

from ..project import FIGURES
from . import parasitics, slacks, tile_model
from .corners import AtCorners, Run

ACTIVITY = 1.0
"""Transitions of each net in a cycle, for power: random data makes half of that, and glitches the rest."""

_HERE = Path(__file__).parent


class ChipTiming(AtCorners):
    """Nine corners under the constraints of the stated clock."""

    id = "Megamul.Timing"
    name = "Sign-off Timing"
    parts: tuple[str, ...] = ()  # of the script, at every corner
    sources = (_HERE / "timing.tcl",)

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        corners, typical = self.config["STA_CORNERS"], self.config["DEFAULT_CORNER"]
        runs = {corner: Run(corner, settings=self._settings(corner)) for corner in corners}
        files = self.time(runs, state_in, kwargs)
        rows = {run: slacks.read_rows(file) for run, file in files.items()}

        metrics = {
            f"{name}__corner:{corner}": value
            for corner in corners
            for name, value in self._measure(rows[corner], files[corner].with_name("pulses.rpt"))
        }
        metrics["megamul__power"] = float(rows[typical]["power"][0][1])
        overloaded = {pin for found in rows.values() for (pin,) in found["overloaded"]}
        metrics["megamul__beyond_limits__count"] = len(overloaded)
        Path(self.step_dir, "summary.rpt").write_text("".join(self._summary(rows)))
        figures = {corner: librelane.common.Path(str(files[corner])) for corner in corners}
        return {FIGURES: state_in[FIGURES] | figures} | self._models(rows), metrics

    def _settings(self, run: str) -> dict[str, object]:
        # What is constrained and extracted is the same at each corner of the process.
        extras = {"coverage": "_tt_" in run, "power": run == self.config["DEFAULT_CORNER"]}
        return {
            "_PARTS": [*self.parts, *(part for part, wanted in extras.items() if wanted)],
            "_ACTIVITY": ACTIVITY,
            "_SLEWS": list(tile_model.SLEWS),
            "_LOADS": list(tile_model.LOADS),
        }

    def _measure(self, rows: slacks.Table, pulses: Path) -> Iterator[tuple[str, float]]:
        for check in ("setup", "hold"):
            groups = slacks.groups(rows, check)
            yield f"timing__{check}__ws", min(group.slack for group in groups)
            yield f"timing__{check}_vio__count", len(rows[f"failing_{check}"])
            if border := [group.slack for group in groups if "tile" in (group.start, group.end)]:
                yield f"megamul__border__{check}__ws", min(border)
        yield "megamul__pulse__count", pulses.read_text().count("VIOLATED")
        yield "megamul__unconstrained", len(rows["untimed"])
        yield "design__max_slew_violation__count", int(rows["slews"][0][0])
        yield "megamul__period", slacks.shortest_period(_limits(rows), self._period)
        yield "megamul__inner_period", self._inner_period(rows)
        for leakage, _ in rows["power"]:
            yield "megamul__leakage", float(leakage)

    def _summary(self, rows: Mapping[str, slacks.Table]) -> Iterator[str]:
        for run, found in rows.items():
            yield f"{run}\n"
            holds = {(group.start, group.end): group.slack for group in slacks.groups(found, "hold")}
            for group in slacks.groups(found, "setup"):
                period = slacks.shortest_period([group], self._period)
                figures = f"setup {group.slack:7.3f}  hold {holds[group.start, group.end]:7.3f}"
                yield f"  {group.start:>9} to {group.end:<9} {figures}  shortest period {period:7.3f}\n"
            for (phase, *_), limit in zip(found["pulse"], slacks.pulses(found), strict=True):
                period = slacks.shortest_period([limit], self._period)
                figures = f"slack {limit.slack:7.3f}"
                yield f"  clock's {phase:<14} {figures:<27}  shortest period {period:7.3f}\n"
            if beyond := len(found["overloaded"]):
                yield f"  {beyond} slews or loads are beyond the libraries' limits: see limits.rpt\n"
            yield from (f"  untimed: {cause}\n" for (cause,) in found["untimed"][:20])

    @property
    def _period(self) -> float:
        return float(self.config["CLOCK_PERIOD"])

    def _inner_period(self, rows: slacks.Table) -> float:
        return slacks.shortest_period([limit for limit in _limits(rows) if limit.inner], self._period)

    def _models(self, rows: Mapping[str, slacks.Table]) -> dict[Any, Any]:
        return {}


class TileTiming(ChipTiming):
    """Also writes the tile's timing model at each corner."""

    outputs = (FIGURES, DesignFormat.LIB)
    parts = ("clock", "ports")

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        for wires in ("nom", "min", "max"):
            whole = Path(state_in[DesignFormat.SPEF][f"{wires}_*"]).read_text()
            Path(self.step_dir, f"outputs.{wires}.spef").write_text(parasitics.of_outputs(whole))
        return super().run(state_in, **kwargs)

    def _settings(self, run: str) -> dict[str, object]:
        return super()._settings(run) | {"_OUTPUT_SPEF": f"{self.step_dir}/outputs.{run.split('_')[0]}.spef"}

    def _models(self, rows: Mapping[str, slacks.Table]) -> dict[Any, Any]:
        top = self.config["DESIGN_NAME"]
        constraints = Path(self.config["SIGNOFF_SDC_FILE"]).read_text()
        derates = dict(re.findall(r"set_timing_derate -(early|late) (\S+)", constraints))
        models = {}
        for run, found in rows.items():
            for group in slacks.groups(found, "setup"):
                if not group.inner and "rise" not in (group.start, group.end):
                    cause = f"a path runs from {group.start} to {group.end} (see {run}/setup.rpt)"
                    raise StepError(f"a tile's ports need registers on the rising edge, but {cause}")
            model = Path(self.step_dir, f"{top}_{run}.lib")
            model.write_text(
                tile_model.liberty(
                    top,
                    run,
                    found,
                    phases=slacks.shortest_phases(_limits(found), self._period),
                    derates={"min": float(derates["early"]), "max": float(derates["late"])},
                )
            )
            models[run] = librelane.common.Path(str(model))
        return {DesignFormat.LIB: models}


def _limits(rows: slacks.Table) -> list[slacks.Group]:
    return slacks.groups(rows, "setup") + slacks.pulses(rows)
