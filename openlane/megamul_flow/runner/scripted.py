"""LibreLane steps that run a script of ours."""

from pathlib import Path
from typing import Any

from librelane.state import DesignFormat
from librelane.steps import OpenROAD


class Scripted:
    """``sources`` are the scripts that a step starts and the data that it reads. ``keys`` finds the rest.

    The first runs, unless ``script`` is set.
    """

    sources: tuple[Path, ...]
    script: Path | None = None

    def get_script_path(self) -> str:
        return str(self.script or self.sources[0])


class DatabaseOnly:
    """Netlists and DEF take longer to write than many of these steps take to run."""

    outputs: Any = (DesignFormat.ODB,)


class SignoffScript(Scripted, OpenROAD.OpenROADStep):
    """Reads the constraints of the stated clock, not the tighter ones that layout aims at."""

    config_vars = OpenROAD.STAPostPNR.config_vars

    def prepare_env(self, env: dict[str, str], state: Any) -> Any:
        return super().prepare_env(env, state) | {"_SDC_IN": self.config["SIGNOFF_SDC_FILE"]}

    def run_corner(self, state_in: Any, corner: str, **settings: object) -> Any:
        """With that corner's extracted wires as ``_SPEF``. Returns the views."""
        spef = self.toolbox.filter_views(self.config, state_in["spef"], corner)[0]
        variables = {name: str(value) for name, value in {"_SPEF": spef, **settings}.items()}
        return super().run(state_in, corners=[corner], env=self.extract_env({})[1] | variables)[0]
