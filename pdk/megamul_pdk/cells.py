"""Simulation models of the sky130_fd_sc_hd standard cells."""

import re
from pathlib import Path

from . import cache
from .environment import Wheel

MODELS = Wheel("sky130", "1.0.0")
UNIT_DELAY = "#1"


def verilog() -> list[Path]:
    """The cells' functional models, without power pins, and needing no include path or macro.

    Gates have no delay. Flip-flops and latches take 1 ns, so that a clock tree cannot race its data.
    """
    return [cache.entry("cells", cache.digest(MODELS.version, Path(__file__)), _gather) / "cells.v"]


def _gather(folder: Path) -> None:
    library = MODELS.folder() / "sky130" / "src" / "sky130_fd_sc_hd"
    primitives = [
        model / f"sky130_fd_sc_hd__{model.name}.v" for model in sorted(library.glob("models/udp_*"))
    ]
    cells = sorted(library.glob("cells/*/*_[0-9]*.functional.v"))
    text = "".join(source.read_text() for source in primitives + cells)
    (folder / "cells.v").write_text(
        f"`define UNIT_DELAY {UNIT_DELAY}\n" + re.sub(r"(?m)^`include .*$", "", text)
    )
