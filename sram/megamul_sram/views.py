"""A macro's views, ready for simulation, synthesis, placement and sign-off."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from megamul_pdk import cache, library

from .compiler import compiled
from .liberty import liberty
from .macro import Macro
from .rendering import render
from .repairs import repair_lef, repair_verilog, size_um
from .timing import Characterisation, timing_for

_COPIED = (".gds", ".spice", ".lvs.spice")


@dataclass(frozen=True)
class Views:
    """The files of one macro. They are in the cache, so copy one before changing it."""

    macro: Macro
    folder: Path
    width_um: float
    height_um: float
    timing: Characterisation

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
    def lvs_spice(self) -> Path:
        """The same with the bit cells' parasitic transistors, as an extraction finds them."""
        return self._file(".lvs.spice")

    @property
    def liberty(self) -> dict[str, Path]:
        """At ``tt``, ``ss``, ``ff`` and ``ss_cold``."""
        return {corner: self._file(f".{corner}.lib") for corner in self.timing.corners}

    @property
    def files(self) -> list[Path]:
        return sorted(self.folder.glob(f"{self.macro.name}.*"))

    def _file(self, suffix: str) -> Path:
        return self.folder / f"{self.macro.name}{suffix}"


def views(macro: Macro, timing: Characterisation | None = None) -> Views:
    """With the packaged timing, unless another is given. The first call for a size runs OpenRAM."""
    timing = timing or timing_for(macro)
    raw = compiled(macro)
    lef = (raw / f"{macro.name}.lef").read_text()
    width, height = size_um(lef)
    texts = {
        ".lef": repair_lef(lef, macro),
        ".v": repair_verilog((raw / f"{macro.name}.v").read_text(), macro),
        ".blackbox.v": render("blackbox.v", macro=macro, ports=macro.ports),
    }
    for corner, figures in timing.corners.items():
        texts[f".{corner}.lib"] = liberty(macro, width * height, corner, figures, timing.macro)
    # Users' scripts know the timing with wires by these names too.
    texts |= {f".{corner}_parasitics.lib": texts[f".{corner}.lib"] for corner in library.CORNERS}

    def write(folder: Path) -> None:
        for suffix in _COPIED:
            shutil.copy(raw / f"{macro.name}{suffix}", folder)
        for suffix, text in texts.items():
            (folder / f"{macro.name}{suffix}").write_text(text)

    # An entry apart from OpenRAM's, so that a better repair does not cost another run.
    folder = cache.entry("sram", f"{macro.name}-{cache.digest(raw.name, texts)}", write)
    return Views(macro, folder, width, height, timing)
