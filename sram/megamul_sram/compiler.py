"""Runs OpenRAM, which is installed in an environment of its own on first use, and caches what it writes."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from megamul_pdk import cache, process
from megamul_pdk.environment import Environment, Wheel
from megamul_pdk.tools import ToolError

from .macro import Macro
from .repairs import PIN_DEPTH_UM

OPENRAM = Wheel("openram", "1.2.48")
# OpenRAM needs NumPy 1. Its routes follow the order of Python's sets, so Python is pinned too.
PYTHON = Environment("openram", conda=("python=3.12", "pip"), pip=("numpy==1.26.4", "klayout==0.30.14"))

_PROGRAM = Path(__file__).with_name("openram_run")

# Files that the technology insists on finding, for simulations and checks that are not run here.
_UNREAD_FILES = ("ngspice/sky130.lib.spice", "magic/sky130A.magicrc", "netgen/setup.tcl")


def compiled(macro: Macro) -> Path:
    """The cache folder that holds OpenRAM's own views of ``macro``, built now if need be."""
    cells = _cell_files()
    # The speed-ups are not in the key, because they must not change the result.
    mends = [_PROGRAM / "__main__.py", *sorted(_PROGRAM.glob("mends/*.py"))]
    key = cache.digest(OPENRAM.version, PYTHON.conda, PYTHON.pip, _options(macro), cells, mends)
    return cache.entry("openram", f"{macro.name}-{key}", lambda folder: run_openram(macro, folder))


def run_openram(macro: Macro, folder: Path, *, speed_ups: bool = True, mends: bool = True) -> None:
    """Write OpenRAM's views and its log to ``folder``. With neither option, it runs as it is shipped."""
    python, package = PYTHON.prefix() / "bin" / "python", OPENRAM.folder()
    print(f"Running OpenRAM for {macro.words} × {macro.width} (first use only)", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix="megamul-openram-") as name:
        scratch = Path(name)
        _lay_out_technology(package / "openram" / "technology" / "sky130", scratch)
        shutil.copytree(_PROGRAM, scratch / "openram_run")
        options = {**_options(macro), "output_path": str(folder.resolve()), "pin_depth_um": PIN_DEPTH_UM}
        config = scratch / "macro_options.py"
        config.write_text("".join(f"{name} = {value!a}\n" for name, value in options.items()))
        variables = {
            **PYTHON.variables(),
            "PYTHONPATH": str(package),
            "PYTHONHASHSEED": "0",
            "OPENBLAS_NUM_THREADS": "1",
            "OPENRAM_HOME": str(package / "openram" / "compiler"),
            "OPENRAM_TECH": str(scratch / "technology"),
            "OPENRAM_TMP": str(scratch / "temporary"),
            "PDK_ROOT": str(scratch),
        }
        done = subprocess.run(
            [
                python,
                "-m",
                "openram_run",
                config,
                *["--slow"] * (not speed_ups),
                *["--unmended"] * (not mends),
            ],
            cwd=scratch,
            env=variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
    if done.returncode:
        raise ToolError("OpenRAM", done.returncode, done.stdout)


def _options(macro: Macro) -> dict[str, object]:
    return {
        "output_name": macro.name,
        "num_words": macro.words,
        "word_size": macro.width,
        "words_per_row": macro.words_per_row,
        "num_rw_ports": 1,
        "num_r_ports": 1,
        "tech_name": "sky130",
        "supply_pin_type": "ring",
        "nominal_corner_only": True,
        "check_lvsdrc": False,
        "use_conda": False,
    }


def _cell_files() -> dict[str, Path]:
    """The layout and netlists of each of the SRAM library's cells, by the path where OpenRAM wants them."""
    folder = process.sram_cells()
    if missing := process.missing_sram_files(folder):
        raise FileNotFoundError(process.lacking(folder, missing))
    # A later rule overrides an earlier one: where a cell has a base netlist, that is the one to simulate.
    rules = (
        (".gds", "gds_lib/{}.gds"),
        (".spice", "sp_lib/{}.sp"),
        (".base.spice", "sp_lib/{}.sp"),
        (".lvs.spice", "lvs_lib/{}.sp"),
    )
    return {
        place.format(file.name.removesuffix(suffix)): file
        for suffix, place in rules
        for file in folder.glob(f"cells/openram_*/*{suffix}")
        if "".join(file.suffixes) == suffix
    }


def _lay_out_technology(shipped: Path, scratch: Path) -> None:
    """OpenRAM ships its sky130 technology without cells. Make a copy that has them."""
    technology = shutil.copytree(shipped, scratch / "technology" / "sky130")
    for place, file in _cell_files().items():
        (technology / place).parent.mkdir(exist_ok=True)
        shutil.copyfile(file, technology / place)
    for place in _UNREAD_FILES:
        placeholder = scratch / "sky130A" / "libs.tech" / place
        placeholder.parent.mkdir(parents=True)
        placeholder.touch()
