"""What Yosys and OpenSTA measured on a few small designs, and the estimate for any chip that follows."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from megamul._report.basis.parts import BLOCKS, PARTS, Part
from megamul_rtl.config import ChipConfig

SHIPPED = Path(__file__).with_name("calibration.json")


class Cells(BaseModel, frozen=True):
    """Standard cells as synthesised. Every flip-flop is clocked in every cycle, so they are counted too."""

    area_um2: float = 0.0
    flip_flops: float = 0.0

    def __add__(self, other: "Cells") -> "Cells":
        return Cells(area_um2=self.area_um2 + other.area_um2, flip_flops=self.flip_flops + other.flip_flops)

    def __mul__(self, factor: float) -> "Cells":
        return Cells(area_um2=self.area_um2 * factor, flip_flops=self.flip_flops * factor)


class Sample(BaseModel, frozen=True):
    """Some or all of a chip's parts, each with its count and its synthesised cells."""

    config: dict[str, bool | int | str]
    counts: dict[str, float]
    cells: dict[str, Cells]

    @property
    def moduli(self) -> str:
        return str(self.config["moduli"])

    @property
    def area_um2(self) -> float:
        return sum(cells.area_um2 for cells in self.cells.values())


class LaneEnergy(BaseModel, frozen=True):
    """One lane at the typical corner. Only a ``routed`` netlist has wires and a clock tree."""

    routed: bool
    cells: Cells
    butterfly_pj: float
    """What a butterfly on random words adds to an idle cycle."""
    idle_cycle_pj: float
    leakage_mw: float


class Calibration(BaseModel, frozen=True):
    version: Literal[1] = 1
    source_digest: str
    """Of the RTL's sources."""
    samples: list[Sample]
    held_out: list[Sample]
    """Whole chips, which only check the estimate."""
    lane: LaneEnergy

    def estimate(self, config: ChipConfig) -> dict[str, Cells]:
        """The cells of each part."""
        return {part.name: self._per_count(part, config.moduli) * part.count(config) for part in PARTS}

    def error(self, chip: Sample) -> float:
        """How far the estimate of a synthesised chip's area is above the truth, as a share of it."""
        areas = (self._per_count(part, chip.moduli).area_um2 * chip.counts[part.name] for part in PARTS)
        return sum(areas) / chip.area_um2 - 1

    def text(self) -> str:
        return self.model_dump_json(indent=1) + "\n"

    def _per_count(self, part: Part, moduli: str) -> Cells:
        alike = [each for each in self.samples if each.moduli == moduli or not part.by_moduli]
        samples = [each for each in alike if each.counts.get(part.name)]
        if not samples:
            raise ValueError(
                f"the calibration lacks {part.name} for {moduli}; run megamul report --calibrate"
            )
        count = sum(each.counts[part.name] for each in samples)
        return sum((each.cells[part.name] for each in samples), Cells()) * (1 / count)


def by_block(parts: Mapping[str, Cells]) -> dict[str, Cells]:
    return {block: sum((parts[p.name] for p in PARTS if p.block == block), Cells()) for block in BLOCKS}


def read_calibration(path: Path = SHIPPED) -> Calibration:
    try:
        return Calibration.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(
            f"{path} is not a calibration that this release reads: "
            f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        ) from None
