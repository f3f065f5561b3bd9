"""The sky130 process data: read from ``PDK_ROOT`` when that is set, else fetched once at pinned versions."""

import os
import subprocess
import sys
from pathlib import Path

from . import cache
from .environment import Environment, InstallError

SKY130_VERSION = "8afc8346a57fe1ab7934ba5a6056ea8b43078e71"  # the open_pdks commit that LibreLane pins
SRAM_CELLS_VERSION = "dd64256961317205343a3fd446908b42bafba388"  # the commit that OpenRAM pins
SRAM_CELLS_REPOSITORY = "https://github.com/vlsida/sky130_fd_bd_sram.git"

_CELL_LIBRARY = "sky130_fd_sc_hd"
_SRAM_CELLS = "sky130_fd_bd_sram"
_USED_SRAM_CELLS = (
    *("dff", "sense_amp", "write_driver", "dp_nand2_dec", "dp_nand3_dec", "dp_nand4_dec"),
    *("dp_cell", "dp_cell_dummy", "dp_cell_replica", "dp_cell_cap_col", "dp_cell_cap_row"),
)
_CIEL = Environment("ciel", conda=("python=3.12", "pip"), pip=("ciel==3.2.0",))  # needs an older Click


def find_sky130() -> Path | None:
    """The ``sky130A`` folder if it is on this machine. Never fetches."""
    root = _pdk_root() or cache.find("process", f"sky130-{SKY130_VERSION}")
    return root / "sky130A" if root and _has_cell_library(root) else None


def sky130() -> Path:
    """The ``sky130A`` folder, laid out as open_pdks installs it, and fetched now if need be."""
    root = _pdk_root() or cache.entry("process", f"sky130-{SKY130_VERSION}", _fetch_sky130)
    if not _has_cell_library(root):
        raise FileNotFoundError(
            f"{root} has no sky130A/libs.ref/{_CELL_LIBRARY}: "
            "set PDK_ROOT to the folder that holds sky130A, or unset it to download one"
        )
    return root / "sky130A"


def find_sram_cells() -> Path | None:
    """The folder of OpenRAM's bit cells and periphery if it is on this machine. Never fetches."""
    root = _pdk_root()
    if root and (root / _SRAM_CELLS / "cells").is_dir():
        return root / _SRAM_CELLS
    return cache.find("process", f"{_SRAM_CELLS}-{SRAM_CELLS_VERSION}")


def sram_cells() -> Path:
    """The folder of OpenRAM's cells. open_pdks lacks them, so they are fetched if ``PDK_ROOT`` does too."""
    return find_sram_cells() or cache.entry(
        "process", f"{_SRAM_CELLS}-{SRAM_CELLS_VERSION}", _fetch_sram_cells
    )


def missing_sram_files(folder: Path) -> list[str]:
    """The layouts and netlists of a two-port macro's cells that this folder lacks, or has only empty."""
    names = (
        f"cells/openram_{cell}/{_SRAM_CELLS}__openram_{cell}.{view}"
        for cell in _USED_SRAM_CELLS
        for view in ("gds", "spice")
    )
    return [
        name for name in names if not (os.access(folder / name, os.R_OK) and (folder / name).stat().st_size)
    ]


def lacking(folder: Path, missing: list[str]) -> str:
    """One line on the files that are missing from the process data in ``folder``."""
    more = f" and {len(missing) - 3} more" if len(missing) > 3 else ""
    advice = "complete it, or unset PDK_ROOT to download the pinned version"
    if folder.is_relative_to(fetched := cache.root() / "process"):
        advice = f"delete {fetched} to have it fetched again"
    return f"{folder} has no readable {', '.join(missing[:3])}{more}: {advice}"


def _pdk_root() -> Path | None:
    chosen = os.environ.get("PDK_ROOT")
    return Path(chosen).expanduser().resolve() if chosen else None


def _has_cell_library(root: Path) -> bool:
    return (root / "sky130A" / "libs.ref" / _CELL_LIBRARY).is_dir()


def _fetch_sky130(folder: Path) -> None:
    """ciel takes a mirror's address from ``CIEL_DATA_SOURCE``."""
    try:
        programs = _CIEL.prefix() / "bin"
        ciel = [
            str(programs / "python"),
            "-m",
            "ciel",
            "enable",
            "--pdk-root",
            str(folder),
            "--pdk",
            "sky130",
        ]
        print(f"Fetching sky130A into {folder} (first use only)", file=sys.stderr)
        variables = _CIEL.variables() | {"COLUMNS": "1000"}  # or ciel wraps its error over several lines
        # ciel sends whatever token it finds to any server: this variable, or else that of `gh` on its PATH.
        token = os.environ.get("MEGAMUL_MIRROR_TOKEN", "") if os.environ.get("CIEL_DATA_SOURCE") else ""
        variables |= {"GITHUB_TOKEN": token, "PATH": str(programs)}
        _run([*ciel, "--include-libraries", _CELL_LIBRARY, SKY130_VERSION], variables)
        if not _has_cell_library(folder):
            raise InstallError(f"the download has no {_CELL_LIBRARY}")
    except InstallError as error:
        raise _unavailable("sky130A", error) from error


def _fetch_sram_cells(folder: Path) -> None:
    """git takes a mirror's address from its ``url.<mirror>.insteadOf`` setting."""
    print(f"Fetching {_SRAM_CELLS} into {folder} (first use only)", file=sys.stderr)
    # Inside a git hook, these would point git at the user's own repository.
    foreign = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    variables = {k: v for k, v in os.environ.items() if k not in foreign} | {"GIT_TERMINAL_PROMPT": "0"}
    try:
        for step in (
            ["init", "--quiet"],
            ["fetch", "--quiet", "--depth=1", SRAM_CELLS_REPOSITORY, SRAM_CELLS_VERSION],
            ["checkout", "--quiet", "--detach", SRAM_CELLS_VERSION],
        ):
            _run(["git", "-C", str(folder), *step], variables)
    except (InstallError, FileNotFoundError) as error:
        raise _unavailable(_SRAM_CELLS, error) from error


def _run(command: list[str], variables: dict[str, str]) -> None:
    done = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    if done.returncode:
        # git explains itself first, on stderr; ciel does so last, on stdout.
        lines = done.stderr.strip().splitlines()[:1] or done.stdout.strip().splitlines()[-1:]
        raise InstallError(lines[0].strip() if lines else f"exit status {done.returncode}")


def _unavailable(name: str, cause: Exception) -> InstallError:
    return InstallError(f"cannot fetch {name} ({cause}): set PDK_ROOT to a folder that holds {name}")
