"""Sign-off timing of a routed tile or chip: one pass at each corner, and no large reports."""

import re
import subprocess
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import librelane.common
from librelane.state import DesignFormat
from librelane.steps import OpenROAD, StepError
from librelane.steps.tclstep import TclStep

from ..project import FIGURES, project_folder, tiles
from ..scripted import Scripted
from . import slacks, tile_model

ACTIVITY = 1.0
"""Transitions of each net in a cycle, for power: random data makes half of that, and glitches the rest."""

_HERE = Path(__file__).parent
_PARASITICS = "tt_parasitics"  # the typical corner again, with the allowance for wires inside the SRAM


class ChipTiming(Scripted, OpenROAD.OpenROADStep):
    """Nine corners under the constraints of the stated clock."""

    id = "Megamul.Timing"
    name = "Sign-off Timing"
    inputs = (DesignFormat.ODB, DesignFormat.SPEF)
    outputs: tuple[Any, ...] = (FIGURES,)
    config_vars = OpenROAD.STAPostPNR.config_vars
    parts: tuple[str, ...] = ()  # of the script, at every corner

    @property
    def sources(self) -> tuple[Path, ...]:  # type: ignore[override]
        return (_HERE / "timing.tcl", *self._with_parasitics().values())

    def run(self, state_in: Any, **kwargs: Any) -> Any:
        corners, typical = self.config["STA_CORNERS"], self.config["DEFAULT_CORNER"]
        runs = [*corners, *([_PARASITICS] if self._with_parasitics() else [])]
        env = self.prepare_env(self.extract_env(kwargs)[1], state_in)
        with ThreadPoolExecutor(self.config["STA_THREADS"]) as pool:
            files = dict(zip(runs, pool.map(lambda run: self._time(run, env, state_in), runs), strict=True))
        rows = {run: slacks.read_rows(file) for run, file in files.items()}
        rows.setdefault(_PARASITICS, rows[typical])

        metrics = {
            f"{name}__corner:{corner}": value
            for corner in corners
            for name, value in self._measure(rows[corner], files[corner].with_name("pulses.rpt"))
        }
        metrics["megamul__power"] = float(rows[typical]["power"][0][1])
        metrics["megamul__period_with_parasitics"] = self._period_in_use(rows[_PARASITICS])
        Path(self.step_dir, "summary.rpt").write_text("".join(self._summary(rows)))
        views = {FIGURES: {corner: librelane.common.Path(str(files[corner])) for corner in corners}}
        return views | self._models(rows), metrics

    def _time(self, run: str, env: Mapping[str, str], state: Any) -> Path:
        typical = self.config["DEFAULT_CORNER"]
        corner = typical if run == _PARASITICS else run
        _, libraries, _, _ = self.toolbox.get_timing_files_categorized(self.config, corner)
        parts = list(self.parts)
        if run == _PARASITICS:
            for macro, library in self._with_parasitics().items():
                plain = self.toolbox.filter_views(self.config, self.config["MACROS"][macro].lib, corner)
                libraries = [*(other for other in libraries if other not in plain), library]
        elif run.startswith("nom_"):
            parts += ["clock", "power"]
        folder = Path(self.step_dir, run)
        folder.mkdir()
        settings = {
            "_SDC_IN": self.config["SIGNOFF_SDC_FILE"],
            "_LIB_CORNER_0": [corner, *map(str, libraries)],
            "_SPEF": self.toolbox.filter_views(self.config, state[DesignFormat.SPEF], corner)[0],
            "_FOLDER": str(folder),
            "_PARTS": parts,
            "_TILES": tiles(self.config),
            "_ACTIVITY": ACTIVITY,
            "_SLEWS": list(tile_model.SLEWS),
            "_LOADS": list(tile_model.LOADS),
        }
        try:
            self.run_subprocess(
                [self.get_openroad_path(), "-exit", "-no_splash", self.get_script_path()],
                env={**env, **{name: TclStep.value_to_tcl(value) for name, value in settings.items()}},
                log_to=folder / "timing.log",
                report_dir=folder,
                silent=True,
            )
        except subprocess.CalledProcessError as error:
            raise StepError(f"the timer stopped at {run}") from error
        return folder / "figures.tsv"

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
        for times in rows["clock"]:
            for name, time in zip(("min", "mean", "max"), times, strict=True):
                yield f"megamul__clock_arrival__{name}", float(time)

    def _summary(self, rows: Mapping[str, slacks.Table]) -> Iterator[str]:
        for run, found in rows.items():
            yield f"{run}\n"
            holds = {(group.start, group.end): group.slack for group in slacks.groups(found, "hold")}
            for group in slacks.groups(found, "setup"):
                period = slacks.shortest_period([group], self._period)
                figures = f"setup {group.slack:7.3f}  hold {holds[group.start, group.end]:7.3f}"
                yield f"  {group.start:>5} to {group.end:<6} {figures}  shortest period {period:7.3f}\n"
            for (phase, _), limit in zip(found["pulse"], slacks.pulses(found), strict=True):
                period = slacks.shortest_period([limit], self._period)
                yield f"  clock's {phase:<7} slack {limit.slack:7.3f}{'':14}  shortest period {period:7.3f}\n"
            yield from (f"  untimed: {cause}\n" for (cause,) in found["untimed"][:20])

    def _with_parasitics(self) -> dict[str, Path]:
        folder = project_folder(self.config) / "macros"
        libraries = {name: folder / f"{name}_{_PARASITICS}.lib" for name in self.config["MACROS"] or {}}
        if missing := [path for path in libraries.values() if not path.exists()]:
            raise StepError(f"there is no {missing[0]}")
        return libraries

    @property
    def _period(self) -> float:
        return float(self.config["CLOCK_PERIOD"])

    def _inner_period(self, rows: slacks.Table) -> float:
        return slacks.shortest_period([limit for limit in _limits(rows) if limit.inner], self._period)

    def _period_in_use(self, rows: slacks.Table) -> float:
        return slacks.shortest_period(_limits(rows), self._period)

    def _models(self, rows: Mapping[str, slacks.Table]) -> dict[Any, Any]:
        return {}


class TileTiming(ChipTiming):
    """Also writes the tile's timing model at each corner, and ``TOP_tt_parasitics.lib``."""

    outputs = (FIGURES, DesignFormat.LIB)
    parts = ("clock", "ports")

    def _period_in_use(self, rows: slacks.Table) -> float:
        return self._inner_period(rows)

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
                    max_slew=float(self.config["MAX_TRANSITION_CONSTRAINT"]),
                )
            )
            models[run] = librelane.common.Path(str(model))
        return {DesignFormat.LIB: {corner: models[corner] for corner in self.config["STA_CORNERS"]}}


def _limits(rows: slacks.Table) -> list[slacks.Group]:
    return slacks.groups(rows, "setup") + slacks.pulses(rows)
