"""Compiles a design and ``bench.cpp`` into a simulator, once.

Verilator's own makefiles compile its run-time library again for every design, and parse its headers again
for every small file. Together that is most of a build, so the compiler is called from here.
"""

import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from megamul_pdk import cache
from megamul_pdk.tools import VERILATOR, ToolError, compiler
from megamul_rtl.config import ChipConfig
from megamul_rtl.export import Design

from .backend import SimulatorError

_BENCH = Path(__file__).with_name("bench.cpp")
_MOST_JOBS = 4

_OPTIONS = [
    *("--cc", "--prefix", "Vmegamul", "--x-assign", "unique", "--x-initial", "unique"),
    *("--output-split-cfuncs", "2000"),
    # These are for foreign models, which have delays and do not lint clean.
    *("--timing", "--timescale", "1ns/1ps", "-Wno-fatal"),
]
# The tile becomes a model of its own, so the build does not grow with the lanes.
_SHARED_TILE = '`verilator_config\nhier_block -module "megamul_tile"\n'

_CXX_FLAGS = ["-std=gnu++17", "-fcoroutines", "-w", "-fcf-protection=none", "-fno-stack-protector"]
_FAST, _SLOW = "-O1", "-O0"


def simulator(design: Design, config: ChipConfig, *, trace: bool, coverage: bool = False) -> Path:
    """The program that simulates ``design``. ``trace`` and ``coverage`` slow its build and its run."""
    options = ["--trace-vcd"] * trace + ["--coverage-line", "--coverage-toggle"] * coverage

    def build(folder: Path) -> None:
        with tempfile.TemporaryDirectory(prefix="megamul-", dir=_plain_folder(folder)) as scratch:
            try:
                _verilate(design, Path(scratch), options, share_tile=config.lanes > 1 and not coverage)
                _compile(Path(scratch), folder / "bench", config.port_bits, trace=trace, coverage=coverage)
            except ToolError as error:
                raise SimulatorError(f"the simulator could not be built: {error}") from error

    key = cache.digest(
        design.files, config.port_bits, options, _BENCH, Path(__file__), VERILATOR.environment.key
    )
    return cache.entry("simulators", key, build) / "bench"


def _plain_folder(entry: Path) -> Path:
    """Somewhere to build. Verilator runs make, which trips over a space, a quote or a dollar in a path."""
    for folder in (Path(tempfile.gettempdir()), entry, Path("/tmp"), Path("/var/tmp")):
        if re.fullmatch(r"[\w/.+@,-]+", str(folder.resolve())) and os.access(folder, os.W_OK):
            return folder
    raise SimulatorError(
        f"the simulator cannot be built in {tempfile.gettempdir()!r}, for make takes no space or "
        "punctuation in a path; set TMPDIR to a folder with a plain name"
    )


def _verilate(design: Design, scratch: Path, more: list[str], *, share_tile: bool) -> None:
    options = [*_OPTIONS, *more, "--top-module", design.top]
    if share_tile:
        (scratch / "tile.vlt").write_text(_SHARED_TILE)
        options += ["--hierarchical", "tile.vlt"]
    sources = [path.name for path in design.write(scratch)]
    VERILATOR.run(*options, *sources, cwd=scratch, variables={"MAKEFLAGS": ""})


def _compile(scratch: Path, program: Path, port_bits: int, *, trace: bool, coverage: bool) -> None:
    """Each model is two files: what runs in every cycle, and what runs once."""
    top = scratch / "obj_dir"
    units = []
    for model in sorted({source.parent for source in top.rglob("*.cpp")}):
        for level in (_FAST, _SLOW):
            parts = sorted(p for p in model.glob("*.cpp") if p.stem.endswith("Slow") == (level == _SLOW))
            unit = scratch / f"{model.name}{level}.cpp"
            unit.write_text("".join(f'#include "{part.relative_to(scratch)}"\n' for part in parts))
            units.append((unit, level))
    units.append((_BENCH, _FAST))

    def compile_unit(unit: Path, level: str) -> Path:
        target = scratch / f"{unit.stem}.o"
        defines = [f"-DPORT_BITS={port_bits}", f"-DVM_TRACE={trace:d}", f"-DVM_COVERAGE={coverage:d}"]
        _cxx(level, *defines, "-I", top, "-c", unit, "-o", target)
        return target

    library = ["verilated", "verilated_threads"]
    if trace:
        library.append("verilated_vcd_c")
    if coverage:
        library.append("verilated_cov")
    if "VM_TIMING = 1" in (top / "Vmegamul_classes.mk").read_text():
        library.append("verilated_timing")
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_JOBS))
    try:
        jobs = [pool.submit(compile_unit, *unit) for unit in units]
        jobs += [pool.submit(_library_object, name) for name in library]
        objects = [job.result() for job in jobs]
    finally:
        pool.shutdown(cancel_futures=True)  # After an error or Ctrl-C, start no more compilers.
    _cxx(*objects, "-pthread", "-o", program)


def _library_object(name: str) -> Path:
    """One file of Verilator's run-time library, compiled for all designs."""

    def build(folder: Path) -> None:
        _cxx(_FAST, "-c", _include() / f"{name}.cpp", "-o", folder / f"{name}.o")

    key = cache.digest(name, _CXX_FLAGS, _FAST, VERILATOR.environment.key)
    return cache.entry("verilator-library", key, build) / f"{name}.o"


def _include() -> Path:
    return VERILATOR.environment.prefix() / "share" / "verilator" / "include"


def _cxx(*arguments: str | Path) -> None:
    compiler().run(*_CXX_FLAGS, "-I", _include(), "-I", _include() / "vltstd", *arguments)
