"""Takes a block from RTL to a checked GDS, in a folder of the cache that outlives an interruption."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from megamul_pdk import cache, library, process

from . import signoff
from .block import Block
from .project import write_project
from .result import Result
from .run import Progress, Step, run_steps
from .synthesis import synthesise
from .toolset import Toolset

_SIGNED_OFF = "signed_off"


@dataclass(frozen=True)
class Layout:
    """A finished run, which may have failed its checks."""

    result: Result
    steps: list[Step]

    @property
    def views(self) -> dict[str, Path]:
        """The files that a user takes away, by the names that they get."""
        state, top = self.steps[-1].state, self.result.top
        suffixes = {"gds": "gds", "lef": "lef", "def": "def", "nl": "v", "pnl": "powered.v", "sdc": "sdc"}
        views = {f"{top}.{suffix}": state[view] for view, suffix in suffixes.items()}
        views[f"{top}.png"] = state["render"]
        views |= {f"{top}.{wires.strip('_*')}.spef": path for wires, path in state["spef"].items()}
        for corner, name in library.CORNERS.items():
            views |= {f"{top}.{corner}.{view}": state[view][f"nom_{name}"] for view in ("sdf", "lib")}
        views[f"{top}.synthesised.v"] = self.steps[0].folder.parents[1] / "project" / "netlist.v"
        return {name: Path(path) for name, path in views.items()}

    def write(self, folder: Path) -> None:
        for name, view in self.views.items():
            shutil.copyfile(view, folder / name)
        (folder / "result.json").write_text(self.result.text())

    def require_signed_off(self) -> None:
        signoff.require_signed_off(self.result, self.steps)


@dataclass(frozen=True)
class Placement:
    """A block with its clock tree, not routed. Its clock is for estimated wires, at the typical corner."""

    area_mm2: float
    cells_mm2: float
    estimated_mhz: float


def run_folder(block: Block) -> Path:
    """Blocks with the same RTL and clock share a folder, whichever configuration they came from."""
    return cache.root() / "harden" / f"{block.name}-{cache.digest(block.rtl_digest, block.period_ns)}"


def harden(
    block: Block,
    *,
    native: Collection[str] = (),
    threads: int | None = None,
    progress: Progress = lambda number, total, title: None,
    gds: Path | None = None,
) -> Layout:
    """Run the steps that have not been run on this input. A second caller waits for the first.

    With ``gds``, the checks read that file in place of the flow's own, and report beside it.
    """
    toolset, threads = Toolset(native), threads or os.cpu_count() or 1
    with _project(block) as folder:
        steps = run_steps(folder, toolset, threads=threads, progress=progress, gds=gds)
        layout = Layout(signoff.measure(block, synthesise(block), steps, toolset.versions, threads), steps)
        if not gds:
            _publish(layout, folder / _SIGNED_OFF)
    return layout


def place(block: Block, *, native: Collection[str] = (), progress: Progress) -> Placement:
    """Stop before routing, which is most of a run. ``harden`` goes on from there."""
    toolset = Toolset(native)
    with _project(block) as folder:
        steps = run_steps(folder, toolset, threads=1, progress=progress, place_only=True)
        metrics = steps[-1].state["metrics"]
    return Placement(
        area_mm2=round(metrics["design__die__area"] / 1e6, 4),
        cells_mm2=round(metrics["design__instance__area__stdcell"] / 1e6, 4),
        estimated_mhz=round(1000 / metrics["megamul__placed__period"], 1),
    )


@contextmanager
def _project(block: Block) -> Iterator[Path]:
    """The block's run folder, locked, with its project written."""
    process.sky130()  # say so now if there is none, before any tool is fetched
    folder = run_folder(block)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        write_project(block, synthesise(block), folder / "project")
        yield folder


def find_signed_off(block: Block) -> Path | None:
    """The folder of a finished run's views, if this block has been signed off here. Runs nothing."""
    folder = run_folder(block) / _SIGNED_OFF
    return folder if (folder / "result.json").exists() else None


def _publish(layout: Layout, folder: Path) -> None:
    """Keep a copy of the views that passed, where a later run that is interrupted cannot spoil it."""
    marker = folder / "result.json"
    if marker.exists() and marker.read_text() == layout.result.text():
        return  # a simulator may be reading these
    shutil.rmtree(folder, ignore_errors=True)
    if layout.result.signed_off:
        folder.mkdir()
        layout.write(folder)
