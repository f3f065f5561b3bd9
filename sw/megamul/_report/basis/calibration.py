"""What Yosys and OpenSTA measured on a few small designs, and the estimate for any chip that follows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from megamul._report.basis.inventory import BLOCKS, block_of
from megamul._report.basis.provenance import config_of, same_datapath
from megamul_rtl.config import ChipConfig

SHIPPED = Path(__file__).with_name("calibration.json")


class Cells(BaseModel, frozen=True):
    """Standard cells as synthesised. Flip-flops are counted too, since their clock costs energy."""

    area_um2: float = 0.0
    flip_flops: float = 0.0

    def __add__(self, other: "Cells") -> "Cells":
        return Cells(area_um2=self.area_um2 + other.area_um2, flip_flops=self.flip_flops + other.flip_flops)

    def __mul__(self, factor: float) -> "Cells":
        return Cells(area_um2=self.area_um2 * factor, flip_flops=self.flip_flops * factor)


class Sample(BaseModel, frozen=True):
    """A synthesised chip: each part's bits and cells."""

    config: dict[str, bool | int | str]
    rtl_digest: str
    bits: dict[str, int]
    cells: dict[str, Cells]

    @property
    def chip(self) -> ChipConfig:
        return config_of(self.config)

    @property
    def area_um2(self) -> float:
        return sum(cells.area_um2 for cells in self.cells.values())


class LaneEnergy(BaseModel, frozen=True):
    """One lane at the typical corner. Only a ``routed`` netlist has wires and a clock tree."""

    routed: bool
    rtl_digest: str
    cells: Cells
    butterfly_pj: float
    """What a butterfly on random words adds to an idle cycle."""
    idle_cycle_pj: float
    leakage_mw: float


class Calibration(BaseModel, frozen=True):
    version: Literal[2] = 2
    samples: list[Sample]
    held_out: list[Sample]
    """They only check the estimate."""
    lane: LaneEnergy

    def estimate(self, config: ChipConfig, bits: Mapping[str, int]) -> dict[str, Cells]:
        """The cells of each part."""
        tiers = self._by_likeness(config)
        return {part: _per_bit(part, tiers) * count for part, count in bits.items()}

    def error(self, chip: Sample) -> float:
        """How far the estimate of a synthesised chip's area is above the truth, as a share of it."""
        return (
            sum(cells.area_um2 for cells in self.estimate(chip.chip, chip.bits).values()) / chip.area_um2 - 1
        )

    def most_like(self, config: ChipConfig) -> list[Sample]:
        """The samples that an estimate for this chip rests on first."""
        return self._by_likeness(config)[0]

    def text(self) -> str:
        return self.model_dump_json(indent=1) + "\n"

    def _by_likeness(self, config: ChipConfig) -> list[list[Sample]]:
        """Those of its datapath before others, and among each those with its moduli first."""
        tiers = defaultdict(list)
        for sample in self.samples:
            chip = sample.chip
            tiers[not same_datapath(chip, config), chip.moduli != config.moduli].append(sample)
        return [tiers[key] for key in sorted(tiers)]


def _per_bit(part: str, tiers: Sequence[Sequence[Sample]]) -> Cells:
    """From the first tier that has the part. One that none has is taken to be like the rest of its block."""
    for alike in (part.__eq__, lambda other: block_of(other) == block_of(part), lambda other: True):
        for samples in tiers:
            found = [(s.bits[name], s.cells[name]) for s in samples for name in s.bits if alike(name)]
            if found:
                return sum((cells for _, cells in found), Cells()) * (1 / sum(bits for bits, _ in found))
    raise ValueError("the calibration has no samples; run megamul report --calibrate")


def by_block(parts: Mapping[str, Cells]) -> dict[str, Cells]:
    return {b: sum((cells for part, cells in parts.items() if block_of(part) == b), Cells()) for b in BLOCKS}


def read_calibration(path: Path = SHIPPED) -> Calibration:
    try:
        return Calibration.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(
            f"{path} is not a calibration that this release reads: "
            f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        ) from None
