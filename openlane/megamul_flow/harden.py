"""Takes a block from RTL to a checked GDS, in a folder of the cache that outlives an interruption."""

import os
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from megamul_pdk import cache, library, precheck, system, tools

from . import signoff
from .block import PhysicalBlock
from .caravel import proofs
from .caravel.project import write_bank, write_wrapper
from .hierarchy.project import write_chip, write_tile
from .project import write_project
from .result import Result
from .run import FinishedStep, Progress, run_steps
from .synthesis import Synthesis, synthesise
from .toolset import Toolset
from .verification import checks_of
from .verification.step import run_check

MAGIC_CELLS = 5_000  # the most that Magic checks too. It takes about a minute for each 2,000.
_SIGNED_OFF = "signed_off"


@dataclass(frozen=True)
class RoutedLayout:
    """A finished run, which may have failed its checks."""

    result: Result
    steps: list[FinishedStep]
    tile: "RoutedLayout | None" = None

    @property
    def views(self) -> dict[str, Path]:
        """The files that a user takes away, by the names that they get."""
        state, top = self.steps[-1].state, self.result.top
        project = self.steps[0].folder.parents[1] / "project"
        suffixes = {"gds": "gds", "def": "def", "nl": "v", "pnl": "powered.v", "render": "png"}
        views = {suffix: state[view] for view, suffix in suffixes.items()}
        views |= {f"{wires.strip('_*')}.spef": path for wires, path in state["spef"].items()}
        views["synthesised.v"] = project / "netlist.v"
        is_repeated = self.result.block in ("tile", "bank")
        if is_repeated:
            views |= {f"{corner}.lib": path for corner, path in state["lib"].items()}
            # Users' scripts know the typical model with the most wire by this name too.
            views["tt_parasitics.lib"] = state["lib"][f"max_{library.CORNERS['tt']}"]
            views |= {"lef": project / "abstract.lef", "feeds.json": state["supply_feeds"]}
        if is_repeated or self.result.tile:
            views["sdc"] = project / "signoff.sdc"
        else:
            views |= {"lef": state["lef"], "sdc": state["sdc"]}
            for corner, name in library.CORNERS.items():
                views |= {f"{corner}.{view}": state[view][f"nom_{name}"] for view in ("sdf", "lib")}
        return {f"{top}.{suffix}": Path(path) for suffix, path in views.items()}

    def write(self, folder: Path) -> None:
        for name, view in self.views.items():
            shutil.copyfile(view, folder / name)
        if self.tile:
            (folder / "tile").mkdir()
            self.tile.write(folder / "tile")
        (folder / "result.json").write_text(self.result.text())

    def require_signed_off(self) -> None:
        signoff.require_signed_off(self.result, self.steps)


@dataclass(frozen=True)
class Placement:
    """A block with its clock tree, not routed. Its clock is for estimated wires, at the typical corner."""

    area_mm2: float
    cells_mm2: float
    estimated_mhz: float


def run_folder(block: PhysicalBlock) -> Path:
    """Blocks with the same RTL and settings share a folder, whichever configuration they came from."""
    key = cache.digest(block.rtl_digest, block.period_ns, block.router, block.denser_pct)
    return cache.root() / "harden" / f"{block.name}-{key}"


def harden(
    block: PhysicalBlock,
    *,
    native: Collection[str] = (),
    threads: int | None = None,
    progress: Progress = lambda number, total, title: None,
    foundry: bool = False,
    gds: Path | None = None,
) -> RoutedLayout:
    """Run the steps that have not been run on this input. A second caller waits for the first.

    A chip's tile is hardened first. ``foundry`` adds the checks that take longest. With ``gds``, the checks
    read that file in place of the flow's own, and report beside it.
    """
    toolset, threads = Toolset(native), threads or os.cpu_count() or 1
    versions = toolset.versions | ({"cf-precheck": precheck.version()} if foundry else {})
    tile = _signed_off_tile(block, native, threads, progress, foundry=foundry)
    with _project(block) as (folder, synthesis):
        magic = not block.is_level and len(synthesis.instances) <= MAGIC_CELLS and _magic_can_check()
        checks = checks_of(block, synthesis, foundry=foundry, threads=threads)
        if block.name in ("bank", "wrapper"):
            checks.append(proofs.against_rtl(block, synthesis))
        steps = run_steps(
            folder,
            toolset,
            threads=threads,
            progress=lambda number, total, title: progress(number, total + len(checks), title),
            level=_level(block),
            magic=magic,
            router=block.router,
            gds=gds,
        )
        total = len(steps) + len(checks)
        for check in checks:
            progress(len(steps) + 1, total, check.title)
            steps.append(run_check(check, steps[-1]))
        result = signoff.measure(block, synthesis, steps, versions, threads, tile.result if tile else None)
        layout = RoutedLayout(result, steps, tile)
        if not gds:
            _publish(layout, folder / _SIGNED_OFF)
    return layout


def place(block: PhysicalBlock, *, native: Collection[str] = (), progress: Progress) -> Placement:
    """Stop before routing. ``harden`` goes on from there. A chip's tile is hardened in full."""
    toolset = Toolset(native)
    _signed_off_tile(block, native, None, progress)
    with _project(block) as (folder, _):
        steps = run_steps(folder, toolset, threads=1, progress=progress, level=_level(block), place_only=True)
        metrics = steps[-1].state["metrics"]
    return Placement(
        area_mm2=round(metrics["design__die__area"] / 1e6, 4),
        cells_mm2=round(metrics["design__instance__area__stdcell"] / 1e6, 4),
        estimated_mhz=round(1000 / metrics["megamul__placed__period"], 1),
    )


def _magic_can_check() -> bool:
    if problem := tools.magic_problem():
        print(f"Magic gives no second opinion on the design rules: {problem}", file=sys.stderr)
    return not problem


def _level(block: PhysicalBlock) -> str | None:
    return block.name if block.is_level else None


def _signed_off_tile(
    block: PhysicalBlock,
    native: Collection[str],
    threads: int | None,
    progress: Progress,
    *,
    foundry: bool = False,
) -> RoutedLayout | None:
    if not block.tile:
        return None
    name = block.tile.name.capitalize()
    layout = harden(
        block.tile,
        native=native,
        threads=threads,
        foundry=foundry,
        progress=lambda number, total, title: progress(number, total, f"{name}: {title}"),
    )
    layout.require_signed_off()
    return layout


@contextmanager
def _project(block: PhysicalBlock) -> Iterator[tuple[Path, Synthesis]]:
    """The block's run folder, locked, with its project written."""
    if problem := system.layout_problem() or system.cache_problem():  # these speak before any tool is fetched
        raise RuntimeError(problem)
    library.require_files()
    folder = run_folder(block)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        synthesis = synthesise(block)
        if block.tile:
            write = write_wrapper if block.name == "wrapper" else write_chip
            write(block, synthesis, run_folder(block.tile) / _SIGNED_OFF, folder / "project")
        elif block.name == "bank":
            write_bank(block, synthesis, folder / "project")
        else:
            (write_tile if block.is_level else write_project)(block, synthesis, folder / "project")
        yield folder, synthesis


def find_signed_off(block: PhysicalBlock) -> Path | None:
    """The folder of a finished run's views, if this block has been signed off here. Runs nothing."""
    folder = run_folder(block) / _SIGNED_OFF
    return folder if (folder / "result.json").exists() else None


def _publish(layout: RoutedLayout, folder: Path) -> None:
    """Keep a copy of the views that passed, where a later run that is interrupted cannot spoil it."""
    marker = folder / "result.json"
    if marker.exists() and marker.read_text() == layout.result.text():
        return  # a simulator may be reading these
    shutil.rmtree(folder, ignore_errors=True)
    if layout.result.signed_off:
        folder.mkdir()
        layout.write(folder)
