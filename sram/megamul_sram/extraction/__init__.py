"""A macro's transistors, and its wires' capacitance, as Magic extracts them from the GDS."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path

from megamul_pdk import cache, library
from megamul_pdk.tools import MAGIC, ToolError, magic_problem

_FLATTEN, _EXTRACT = (Path(__file__).with_name(name) for name in ("flatten.py", "extract.tcl"))

Kept = tuple[Sequence[int], Sequence[int]]
"""Rows and columns of the array."""


def extract(gds: Path, top: str, kept: Kept | None = None) -> Path:
    """A flat netlist. With ``kept``, it has capacitances, and only the bit cells in or beside those lines.

    Word lines are then named as ``wl_PORT_ROW``, and the inner clocks as ``clk_buf_rw`` and ``clk_buf_r``.
    """
    if problem := magic_problem():
        raise RuntimeError(problem)

    def run(folder: Path) -> None:
        python = MAGIC.environment.prefix() / "bin" / "python"
        done = subprocess.run(
            [python, "-I", _FLATTEN, gds, folder / "flat.gds", json.dumps(kept)],
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise ToolError("KLayout", done.returncode, done.stderr)
        (folder / "sky130A.tech").symlink_to(library.magic_technology())
        (folder / "extract.tcl").symlink_to(_EXTRACT)
        options = "-dnull", "-noconsole", "-norcfile", "-T", "./sky130A.tech", "extract.tcl"
        log = MAGIC.run(*options, cwd=folder, variables={"TOP": top, "CAPACITANCE": str(int(bool(kept)))})
        if "exttospice finished" not in log:
            raise ToolError("magic", 0, log)
        for used in ("flat.gds", f"{top}.ext", "sky130A.tech", "extract.tcl"):
            (folder / used).unlink()

    return cache.entry("extractions", f"{top}-{cache.digest(key(gds), kept)}", run) / "extracted.spice"


def key(gds: Path) -> str:
    return cache.digest(gds, _FLATTEN, _EXTRACT, library.magic_technology(), MAGIC.version)
