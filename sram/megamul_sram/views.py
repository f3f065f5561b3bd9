"""A macro's views, ready for simulation, synthesis, placement and sign-off."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from megamul_pdk import cache

from .compiler import compiled
from .liberty import liberty
from .macro import Macro
from .rendering import render
from .repairs import repair_lef, repair_verilog, size_um
from .timing import CORNERS

_COPIED = (".gds", ".spice", ".lvs.spice")


@dataclass(frozen=True)
class Views:
    """The files of one macro. They are in the cache, so copy one before changing it."""

    macro: Macro
    folder: Path
    width_um: float
    height_um: float

    @property
    def area_mm2(self) -> float:
        return self.width_um * self.height_um / 1e6

    @property
    def gds(self) -> Path:
        return self._file(".gds")

    @property
    def lef(self) -> Path:
        return self._file(".lef")

    @property
    def verilog(self) -> Path:
        """The simulation model."""
        return self._file(".v")

    @property
    def blackbox(self) -> Path:
        """Verilog with the ports alone."""
        return self._file(".blackbox.v")

    @property
    def spice(self) -> Path:
        """The transistor netlist, for simulation."""
        return self._file(".spice")

    @property
    def liberty(self) -> dict[str, Path]:
        """The sign-off timing at ``tt``, ``ss`` and ``ff``."""
        return {corner: self._file(f".{corner}.lib") for corner in CORNERS}

    @property
    def pessimistic_liberty(self) -> dict[str, Path]:
        """The same, with an allowance for wire parasitics."""
        return {corner: self._file(f".{corner}_parasitics.lib") for corner in CORNERS}

    @property
    def files(self) -> list[Path]:
        return sorted(self.folder.glob(f"{self.macro.name}.*"))

    def _file(self, suffix: str) -> Path:
        return self.folder / f"{self.macro.name}{suffix}"


def views(macro: Macro) -> Views:
    """The views of ``macro``. The first call for a size runs OpenRAM, which takes up to minutes."""
    raw = compiled(macro)
    lef = (raw / f"{macro.name}.lef").read_text()
    width, height = size_um(lef)
    texts = {
        ".lef": repair_lef(lef, macro),
        ".v": repair_verilog((raw / f"{macro.name}.v").read_text(), macro),
        ".blackbox.v": render("blackbox.v", macro=macro, ports=macro.ports),
    }
    for corner, timing in CORNERS.items():
        for name, figures in ((corner, timing), (f"{corner}_parasitics", timing.with_parasitics())):
            texts[f".{name}.lib"] = liberty(macro, width * height, name, figures)

    def write(folder: Path) -> None:
        for suffix in _COPIED:
            shutil.copy(raw / f"{macro.name}{suffix}", folder)
        for suffix, text in texts.items():
            (folder / f"{macro.name}{suffix}").write_text(text)

    # An entry apart from OpenRAM's, so that a better repair does not cost another run.
    folder = cache.entry("sram", f"{macro.name}-{cache.digest(raw.name, texts)}", write)
    return Views(macro, folder, width, height)
