"""What Yosys counted in the Karatsuba accelerator, for each split of its levels."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from megamul._chip.configuration import resolve
from megamul._report.basis.calibration import Cells
from megamul._report.basis.provenance import rtl_digest_today
from megamul._report.figure import Basis
from megamul_rtl.karatsuba.config import KaratsubaConfig

SHIPPED = Path(__file__).with_name("accelerator_cells.json")

_PORTS = (64, 128, 256, 512)  # by the levels in hardware
_PARTS = {
    r"leaves\.": "leaf multipliers",
    "leaves": "weights",
    "split": "pre-computation",
    "join": "post-computation",
    "queue": "output queue",
    "": "control",
}


class AcceleratorCells(BaseModel, frozen=True):
    version: Literal[2] = 2
    by_levels: dict[int, dict[str, Cells]]
    """By the levels in hardware, and then by part."""
    rtl_digests: dict[int, str]

    def is_older(self, sizes: KaratsubaConfig) -> bool:
        levels = min(sizes.hardware_levels, max(self.by_levels))
        return self.rtl_digests[levels] != _digest_today(_PORTS[levels])

    def text(self) -> str:
        return self.model_dump_json(indent=1) + "\n"

    def of(self, sizes: KaratsubaConfig) -> tuple[dict[str, Cells], Basis]:
        """Past the largest that was synthesised, a level triples the cells."""
        known = min(sizes.hardware_levels, max(self.by_levels))
        factor = 3 ** (sizes.hardware_levels - known)
        parts = {name: cells * factor for name, cells in self.by_levels[known].items()}
        return parts, Basis.MEASURED if factor == 1 else Basis.SCALED


def read_cells() -> AcceleratorCells:
    return AcceleratorCells.model_validate_json(SHIPPED.read_bytes())


def measure_cells(note: Callable[[str], None]) -> AcceleratorCells:
    by_levels = {}
    for sizes in map(KaratsubaConfig.for_port, _PORTS):
        note(f"Synthesising the accelerator with a {sizes.port_bits}-bit port")
        by_levels[sizes.hardware_levels] = count_cells(sizes)
    return AcceleratorCells(by_levels=by_levels, rtl_digests=dict(enumerate(map(_digest_today, _PORTS))))


def _digest_today(port_bits: int) -> str:
    return rtl_digest_today("karatsuba", resolve("fast", port_bits=port_bits))


def count_cells(sizes: KaratsubaConfig) -> dict[str, Cells]:
    """Needs the PDK."""
    from megamul._report.basis.calibrate import cells_by_path
    from megamul.karatsuba._netlist import synthesised

    parts: dict[str, Cells] = defaultdict(Cells)
    for path, cells in cells_by_path(synthesised(sizes)).items():
        parts[next(name for start, name in _PARTS.items() if re.match(start, path))] += cells
    return {
        name: Cells(area_um2=round(parts[name].area_um2), flip_flops=parts[name].flip_flops)
        for name in _PARTS.values()
        if name in parts
    }
