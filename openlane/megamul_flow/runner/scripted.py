"""LibreLane steps that run a script of ours."""

from pathlib import Path

SCRIPTS = Path(__file__).parents[1] / "scripts"


class Scripted:
    """``sources`` are the files that decide a step's result. The first is its script."""

    sources: tuple[Path, ...]

    def get_script_path(self) -> str:
        return str(self.sources[0])
