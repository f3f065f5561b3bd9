"""Steps that run the timer at several corners, side by side, under the constraints of the stated clock."""

import subprocess
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from librelane.state import DesignFormat
from librelane.steps import OpenROAD, StepError
from librelane.steps.tclstep import TclStep

from ..project import FIGURES, tiles
from ..scripted import Scripted


@dataclass(frozen=True)
class Run:
    """``settings`` are the script's variables."""

    corner: str
    settings: Mapping[str, object] = field(default_factory=dict)


def corner_of(config: Any, wires: str, process: str) -> str:
    return next(str(name) for name in config["STA_CORNERS"] if name.startswith(f"{wires}_{process}"))


class AtCorners(Scripted, OpenROAD.OpenROADStep):
    inputs = (DesignFormat.ODB, DesignFormat.SPEF)
    outputs: tuple[Any, ...] = (FIGURES,)
    config_vars = OpenROAD.STAPostPNR.config_vars

    def time(self, runs: Mapping[str, Run], state: Any, options: dict[str, Any]) -> dict[str, Path]:
        """The ``figures.tsv`` of each run, in a folder of its name."""
        env = self.prepare_env(self.extract_env(options)[1], state)
        with ThreadPoolExecutor(self.config["STA_THREADS"]) as pool:
            files = pool.map(lambda name: self._time(name, runs[name], env, state), runs)
            return dict(zip(runs, files, strict=True))

    def _time(self, name: str, run: Run, env: Mapping[str, str], state: Any) -> Path:
        _, libraries, _, _ = self.toolbox.get_timing_files_categorized(self.config, run.corner)
        folder = Path(self.step_dir, name)
        folder.mkdir()
        settings = {
            "_SDC_IN": self.config["SIGNOFF_SDC_FILE"],
            "_LIB_CORNER_0": [run.corner, *map(str, libraries)],
            "_SPEF": self.toolbox.filter_views(self.config, state[DesignFormat.SPEF], run.corner)[0],
            "_FOLDER": str(folder),
            "_TILES": tiles(self.config),
            **run.settings,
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
            raise StepError(f"the timer stopped at {name}") from error
        return folder / "figures.tsv"
