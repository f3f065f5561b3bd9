"""Compiles a design and ``bench.cpp`` into a simulator, once."""

import os
import shutil
import tempfile
from pathlib import Path

from megamul_pdk import cache
from megamul_pdk.tools import VERILATOR, ToolError
from megamul_rtl.export import Design

from .backend import SimulatorError

_BENCH = Path(__file__).with_name("bench.cpp")
_MOST_JOBS = 8

_OPTIONS = [
    *("--cc", "--exe", "--build", "--prefix", "Vmegamul", "-o", "bench"),
    *("--x-assign", "unique", "--x-initial", "unique"),
    # These are for foreign models, which have delays and do not lint clean.
    *("--timing", "--timescale", "1ns/1ps", "-Wno-fatal"),
    *("-MAKEFLAGS", "OPT_FAST=-O1 OPT_GLOBAL=-O1"),
]


def simulator(design: Design, port_bits: int, *, trace: bool) -> Path:
    """The program that simulates ``design``. One that can ``trace`` is slower to build and to run."""
    options = [*_OPTIONS, "--top-module", design.top, "-CFLAGS", f"-DPORT_BITS={port_bits}"]
    if trace:
        options.append("--trace-vcd")

    def build(folder: Path) -> None:
        # The objects are large, and make cannot work under a path with a space, as a home folder's may be.
        with tempfile.TemporaryDirectory(prefix="megamul-") as scratch:
            sources = [*design.write(Path(scratch)), Path(shutil.copy(_BENCH, scratch))]
            jobs = str(min(os.cpu_count() or 1, _MOST_JOBS))
            try:
                VERILATOR.run(*options, "-j", jobs, *sources, cwd=Path(scratch), variables={"MAKEFLAGS": ""})
            except ToolError as error:
                raise SimulatorError(f"the simulator could not be built: {error}") from error
            shutil.move(Path(scratch, "obj_dir", "bench"), folder)

    key = cache.digest(design.files, options, _BENCH, VERILATOR.version)
    return cache.entry("simulators", key, build) / "bench"
