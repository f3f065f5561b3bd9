"""What is done to one block, here or on a worker. Figures come back, and files stay in the cache folder."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from megamul_flow.block import PhysicalBlock
from megamul_flow.harden import Placement, find_signed_off, harden, place
from megamul_flow.result import Result
from megamul_flow.run import FlowError
from megamul_pdk import cache


@dataclass(frozen=True)
class Hardened:
    result: Result
    gds: Path
    """In the run's folder."""
    failure: str | None = None
    """Why it is not signed off."""


@dataclass(frozen=True)
class Request:
    place_only: bool
    native: tuple[str, ...]
    threads: int | None
    names_blocks: bool
    """Whether each line of progress starts with its block."""
    foundry: bool = False

    def run(self, block: PhysicalBlock, note: Callable[[str], None]) -> Placement | Hardened:
        def show_step(number: int, total: int, title: str) -> None:
            note(f"{block.name} " * self.names_blocks + f"[{number:2}/{total}] {title}")

        if self.place_only:
            return place(block, native=self.native, progress=show_step)
        layout = harden(
            block, native=self.native, threads=self.threads, foundry=self.foundry, progress=show_step
        )
        gds = layout.views[f"{block.rtl.top}.gds"]
        try:
            layout.require_signed_off()
        except FlowError as error:
            return Hardened(layout.result, gds, str(error))
        return Hardened(layout.result, gds)


def copy_views(block: PhysicalBlock, result: Result, folder: Path) -> None:
    """From the signed-off copy, since a chip that waited for this tile may be rewriting its project."""
    views = find_signed_off(block)
    if not views or (views / "result.json").read_text() != result.text():
        raise RuntimeError(
            f"{block.name} is signed off, but that layout is not in {cache.root()}; "
            "workers must share that folder"
        )
    shutil.copytree(views, folder, dirs_exist_ok=True)
