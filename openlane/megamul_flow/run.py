"""Starts the runner in LibreLane's own environment, and follows its steps."""

import json
import os
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from megamul_pdk import cache, library, openroad, system
from megamul_pdk.openroad import LAYOUT

from . import programs
from .toolset import Toolset


class FlowError(RuntimeError):
    """A step or a check failed. The message names the step, the cause and the log."""


@dataclass(frozen=True)
class FinishedStep:
    """A finished step. One that is ``reused`` carries the cost of the run that made it."""

    id: str
    title: str
    folder: Path
    reused: bool
    wall_seconds: float
    cpu_seconds: float
    peak_bytes: int

    @property
    def state(self) -> dict[str, Any]:
        """LibreLane's views and metrics, from this step and all before it."""
        state: dict[str, Any] = json.loads((self.folder / "state_out.json").read_text())
        return state


Progress = Callable[[int, int, str], None]
"""Told, as each step starts: its number, the number of steps, and its title."""


def run_steps(
    folder: Path,
    toolset: Toolset,
    *,
    threads: int,
    progress: Progress,
    level: str | None = None,
    magic: bool = False,
    router: str = "megamul",
    place_only: bool = False,
    until: str | None = None,
    gds: Path | None = None,
) -> list[FinishedStep]:
    """Take ``folder/project`` through the flow, starting at the first step whose inputs have changed.

    ``level`` is ``tile`` or ``chip`` for the hierarchical flow. The checks at the end read ``gds`` if it is
    given, in place of the flow's own.
    """
    versions = dict(toolset.versions)
    netgen = versions.pop("netgen", None)  # it only checks, so choosing it must not cost a new layout
    versions["launcher"] = cache.digest(openroad.LAUNCHER_SOURCES)  # every OpenROAD step runs through it
    command = [
        *(str(LAYOUT.prefix() / "bin" / "python"), "-P", "-m", "runner", str(folder)),
        *("--pdk-root", str(library.librelane_root()), "--threads", str(threads)),
        *("--tools", json.dumps(versions), *(("--netgen", netgen) if netgen else ())),
        *(("--level", level) if level else ()),
        *("--router", router),
        *(("--magic",) if magic else ()),
        *(("--place-only",) if place_only else ()),
        *(("--until", until) if until else ()),
        *(("--gds", str(gds)) if gds else ()),
    ]
    variables = toolset.variables(folder / "bin") | {"PYTHONPATH": str(Path(__file__).parent)}
    for name in () if place_only else programs.NAMES:
        (folder / "bin" / name).symlink_to(programs.path(name))
    log = folder / "flow.log"
    steps: list[FinishedStep] = []
    started: Mapping[str, Any] = {"step": "LibreLane", "folder": folder}
    failure: Mapping[str, str] = {}
    pipe = subprocess.PIPE  # the runner ends when its stdin closes, as it does on any way out of here
    with (
        log.open("w") as chatter,
        subprocess.Popen(command, env=variables, stdin=pipe, stdout=pipe, stderr=chatter) as runner,
    ):
        for event in map(json.loads, runner.stdout or ()):
            if event["event"] == "start":
                started = event
                progress(len(steps) + 1, event["total"], event["title"])
            elif event["event"] == "finish":
                place, cost = Path(started["folder"]), (event["wall"], event["cpu"], event["memory"])
                steps.append(FinishedStep(started["step"], started["title"], place, event["reused"], *cost))
            else:
                failure = event
        runner.wait()
    if runner.returncode:
        last_line = log.read_text().strip().rpartition("\n")[2]
        cause = failure.get("cause") or last_line or f"exit status {runner.returncode}"
        logs = Path(started["folder"]).rglob(failure.get("log", "*.log"))
        latest = max(logs, key=os.path.getmtime, default=log)
        cause = " ".join(cause.split())[:300] + system.path_hint()
        raise FlowError(f"{started['step']} failed: {cause} (see {latest})")
    return steps
