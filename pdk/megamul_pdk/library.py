"""The files of sky130A that we read, wherever open_pdks has put them, as Yosys and LibreLane want them."""

import os
import re
from pathlib import Path

from . import cache, process
from .environment import Wheel

NAME = "sky130_fd_sc_hd"
CORNERS = {"tt": "tt_025C_1v80", "ss": "ss_100C_1v60", "ff": "ff_n40C_1v95"}

PRECHECK = Wheel("cf-precheck", "1.4.0")
"""ChipFoundry's tape-out checks."""

_SETTINGS = Path(__file__).with_name("librelane")
_WIRES = ("nom", "min", "max")
_CELLS = f"libs.ref/{NAME}"
_CELL_LEF = f"{_CELLS}/lef/{NAME}.lef"
_MAGIC_TECH = "libs.tech/magic/sky130A.tech"
_SYNTHESIS_LIST = f"libs.tech/librelane/{NAME}/synth_excluded.cells"
_LAYOUT_LIST = f"libs.tech/librelane/{NAME}/pnr_excluded.cells"

FILES = (
    *(f"{_CELLS}/lib/{NAME}__{corner}.lib" for corner in CORNERS.values()),
    *(f"{_CELLS}/techlef/{NAME}__{wires}.tlef" for wires in _WIRES),
    *(f"{_CELLS}/{view}/{NAME}.{view}" for view in ("lef", "gds", "cdl", "spice")),
    *(f"libs.tech/librelane/rules.openrcx.sky130A.{wires}.calibre" for wires in _WIRES),
    *(f"libs.tech/klayout/tech/sky130A.{suffix}" for suffix in ("lyt", "lyp", "map")),
    _MAGIC_TECH,
    _SYNTHESIS_LIST,
    _LAYOUT_LIST,
)
"""By their places in a current open_pdks, which renamed the folder ``openlane`` and later the two lists."""

_OLDER_NAMES = {"synth_excluded.cells": "no_synth.cells", "pnr_excluded.cells": "drc_exclude.cells"}

# The pinned open_pdks excludes these and later ones do not. The flow has never been tried with them.
_UNTRIED_CELLS = (
    *("a2111oi_0", "a21boi_0", "and2_0", "o21ai_0", "o311ai_0", "or2_0", "buf_16", "fa_4", "mux4_4"),
    *(f"{gate}_{size}" for gate in ("xor3", "xnor3") for size in (1, 2, 4)),
)


def liberty(corner: str = "tt") -> Path:
    return _file(f"{_CELLS}/lib/{NAME}__{CORNERS[corner]}.lib")


def lefs() -> list[Path]:
    """The technology LEF for nominal wires, then the cells' abstracts."""
    return [_file(f"{_CELLS}/techlef/{NAME}__nom.tlef"), _file(_CELL_LEF)]


def transistors() -> Path:
    """Every cell in SPICE."""
    return _file(f"{_CELLS}/spice/{NAME}.spice")


def magic_technology() -> Path:
    return _file(_MAGIC_TECH)


def least_magic() -> tuple[int, ...]:
    """The version of Magic that the process's rules ask for. An older one cannot even read a GDS."""
    asked = re.search(r"(?m)^\s*requires magic-([\d.]+)", magic_technology().read_text())
    return tuple(map(int, asked[1].split("."))) if asked else ()


def cell_areas() -> dict[str, float]:
    """The footprint of every cell in µm²."""
    sizes = re.findall(r"(?ms)^MACRO (\w+)$.*?SIZE +([\d.]+) +BY +([\d.]+)", lefs()[1].read_text())
    return {cell: float(width) * float(height) for cell, width, height in sizes}


def broken_cells() -> list[str]:
    """Cells that the process's maintainers know, or once knew, to break design rules."""
    return list(dict.fromkeys([*_listed(_LAYOUT_LIST), *(f"{NAME}__{cell}" for cell in _UNTRIED_CELLS)]))


def missing_files(sky130: Path) -> list[str]:
    """Those of ``FILES`` that this ``sky130A`` folder lacks, or has only empty or unreadable."""
    return [name for name in FILES if not _find(sky130, name)]


def require_files() -> None:
    sky130 = process.sky130()
    if missing := missing_files(sky130):
        raise FileNotFoundError(process.lacking(sky130, missing))


def librelane_root() -> Path:
    """A PDK root for LibreLane: links to the process's data files, beside our own settings.

    Every user's flow then runs on the same settings, whichever scripts came with their PDK. The folder's name
    changes with the contents of any of its files.
    """
    require_files()
    lists = {_SYNTHESIS_LIST: _listed(_SYNTHESIS_LIST), _LAYOUT_LIST: broken_cells()}
    texts = {name: "".join(f"{cell}\n" for cell in cells) for name, cells in lists.items()}
    texts[_CELL_LEF] = _without_diodes_gate(_file(_CELL_LEF).read_text())
    links = {name: _file(name) for name in FILES if name not in texts}

    def assemble(root: Path) -> None:
        sky130, tech = root / "sky130A", root / "sky130A" / "libs.tech"
        for name in FILES:
            (sky130 / name).parent.mkdir(parents=True, exist_ok=True)
        for name, file in links.items():
            (sky130 / name).symlink_to(file)
        for name, text in texts.items():
            (sky130 / name).write_text(text)
        for name in ("config.tcl", "tracks.info"):
            (tech / "librelane" / name).write_bytes((_SETTINGS / name).read_bytes())
        (tech / "librelane" / NAME / "config.tcl").touch()
        (tech / "magic" / "sky130A.magicrc").write_bytes((_SETTINGS / "sky130A.magicrc").read_bytes())
        (tech / "magic" / "sky130A.tcl").touch()
        (tech / "netgen").symlink_to(PRECHECK.folder() / "cf_precheck" / "be_checks" / "tech" / "sky130A")

    places = [str(file) for file in links.values()]
    key = cache.digest(places, links, texts, sorted(_SETTINGS.iterdir()), PRECHECK.version)
    return cache.entry("librelane-pdk", key, assemble)


def _without_diodes_gate(lef: str) -> str:
    """The LEF credits a diode with a gate, which it lacks. SkyWater's antenna rule counts only real ones."""
    diode = rf"(?ms)^MACRO {NAME}__diode_2$.*?^END +{NAME}__diode_2"
    return re.sub(diode, lambda cell: re.sub(r" *ANTENNAGATEAREA.*\n", "", cell[0]), lef)


def _listed(name: str) -> list[str]:
    lines = _file(name).read_text(encoding="utf-8-sig").splitlines()
    return [cell for line in lines for cell in line.partition("#")[0].split()]


def _file(name: str) -> Path:
    sky130 = process.sky130()
    if file := _find(sky130, name):
        return file
    raise FileNotFoundError(process.lacking(sky130, [name]))


def _find(sky130: Path, name: str) -> Path | None:
    for place in (name, name.replace("/librelane/", "/openlane/")):
        current = sky130 / place
        for file in (current, current.with_name(_OLDER_NAMES.get(current.name, current.name))):
            is_list = file.suffix == ".cells"  # which may exclude nothing
            if os.access(file, os.R_OK) and file.is_file() and (is_list or file.stat().st_size):
                return file
    return None
