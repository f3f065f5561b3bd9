"""The sky130_fd_sc_hd standard cells and layer rules, as Yosys and LibreLane want them."""

import re
from pathlib import Path

from . import cache, process
from .environment import Wheel

NAME = "sky130_fd_sc_hd"
CORNERS = {"tt": "tt_025C_1v80", "ss": "ss_100C_1v60", "ff": "ff_n40C_1v95"}

_PRECHECK = Wheel("cf-precheck", "1.4.0")  # ChipFoundry's tape-out checks, for netgen's set-up
_SETTINGS = Path(__file__).with_name("librelane")


def liberty(corner: str = "tt") -> Path:
    return process.sky130() / "libs.ref" / NAME / "lib" / f"{NAME}__{CORNERS[corner]}.lib"


def lefs() -> list[Path]:
    """The technology LEF for nominal wires, then the cells' abstracts."""
    library = process.sky130() / "libs.ref" / NAME
    return [library / "techlef" / f"{NAME}__nom.tlef", library / "lef" / f"{NAME}.lef"]


def cell_areas() -> dict[str, float]:
    """The footprint of every cell in µm²."""
    sizes = re.findall(r"(?ms)^MACRO (\w+)$.*?SIZE +([\d.]+) +BY +([\d.]+)", lefs()[1].read_text())
    return {cell: float(width) * float(height) for cell, width, height in sizes}


def broken_cells() -> list[str]:
    """Cells that the process's maintainers know to break design rules."""
    return (process.sky130() / "libs.tech" / "openlane" / NAME / "drc_exclude.cells").read_text().split()


def librelane_root() -> Path:
    """A PDK root for LibreLane: links to the process's data files, beside our own settings.

    Every user's flow then runs on the same settings, whichever scripts came with their PDK.
    """
    sky130 = process.sky130()

    def assemble(root: Path) -> None:
        tech = root / "sky130A" / "libs.tech"
        (tech / "librelane" / NAME).mkdir(parents=True)
        (root / "sky130A" / "libs.ref").symlink_to(sky130 / "libs.ref")
        for tool in ("klayout", "openlane"):
            (tech / tool).symlink_to(sky130 / "libs.tech" / tool)
        for name in ("config.tcl", "tracks.info"):
            (tech / "librelane" / name).write_bytes((_SETTINGS / name).read_bytes())
        (tech / "librelane" / NAME / "config.tcl").touch()
        (tech / "magic").mkdir()
        (tech / "magic" / "sky130A.tech").symlink_to(sky130 / "libs.tech" / "magic" / "sky130A.tech")
        (tech / "magic" / "sky130A.magicrc").write_bytes((_SETTINGS / "sky130A.magicrc").read_bytes())
        (tech / "magic" / "sky130A.tcl").touch()
        checks = _PRECHECK.folder() / "cf_precheck"
        (tech / "netgen").symlink_to(checks / "be_checks" / "tech" / "sky130A")

    return cache.entry("librelane-pdk", cache.digest(str(sky130), sorted(_SETTINGS.iterdir())), assemble)
