"""What a signed-off run measured, as a small file that every later release can open."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError, model_validator

RECORDED = Path(__file__).with_name("results")
"""The results that ship with the package, on which reports are built."""


class Violations(BaseModel, frozen=True):
    """Counts from sign-off, or None for a check that was not run. Any above 0 fails the block."""

    routing: int
    antenna: int
    power_grid: int
    setup: int
    hold: int
    unconstrained: int
    macro_geometry: int
    drc: int
    lvs: int
    ir_drop: int | None = None  # from version 2
    # From version 3.
    equivalence: int | None = None
    rtl_equivalence: int | None = None
    slew: int | None = None
    coupled_hold: int | None = None
    macro_drc: int | None = None
    macro_lvs: int | None = None
    transistor_lvs: int | None = None
    foundry_drc: int | None = None
    current: int | None = None


class StepCost(BaseModel, frozen=True):
    wall_seconds: float
    cpu_seconds: float


class Result(BaseModel, frozen=True):
    """One hardened block. docs/reference/flow.md explains each field."""

    version: Literal[1, 2, 3] = 3
    block: str
    top: str
    config: dict[str, int | bool | str]
    rtl_digest: str

    die_um: tuple[float, float]
    area_mm2: float
    cells: int
    synthesised_um2: dict[str, float]
    placed_um2: dict[str, float]
    macros: dict[str, int]
    wire_length_mm: float

    clock_mhz: float
    fmax_mhz: dict[str, float]
    setup_slack_ns: dict[str, float]
    hold_slack_ns: dict[str, float]
    slew_violations: dict[str, int]
    leakage_mw: float
    ir_drop_mv: float

    violations: Violations
    macro_findings: dict[str, dict[str, int]]

    tools: dict[str, str]
    threads: int
    steps: dict[str, StepCost]
    peak_memory_gb: float

    # From version 2. The first needs SRAM, and the last two a chip of tiles.
    fmax_with_parasitics_mhz: float | None = None
    power_w: float | None = None
    border_slack_ns: dict[str, float] | None = None
    tile: "Result | None" = None

    # From version 3, in which ``clock_mhz`` is lowered from the target until everything passes together.
    target_mhz: float
    slow_clock_mhz: float | None = None
    coupled_hold_slack_ns: dict[str, float] | None = None
    router: str = "megamul"
    current_share: float | None = None
    bumps: int | None = None

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, fields: Any) -> Any:
        """Earlier versions kept the target as ``clock_mhz``."""
        if isinstance(fields, dict) and "clock_mhz" in fields:
            return {"target_mhz": fields["clock_mhz"], **fields}
        return fields

    @property
    def signed_off(self) -> bool:
        return not any(self.violations.model_dump().values())

    @property
    def wall_seconds(self) -> float:
        """Of all levels, as is ``cpu_seconds``."""
        return sum(step.wall_seconds for step in self.steps.values()) + (
            self.tile.wall_seconds if self.tile else 0
        )

    @property
    def cpu_seconds(self) -> float:
        return sum(step.cpu_seconds for step in self.steps.values()) + (
            self.tile.cpu_seconds if self.tile else 0
        )

    def text(self) -> str:
        return self.model_dump_json(indent=2) + "\n"


def read_result(path: Path) -> Result:
    try:
        return Result.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("version",):
            raise ValueError(f"{path} has version {first['input']!r}, which needs a later megamul") from None
        where = ".".join(map(str, first["loc"]))
        raise ValueError(f"{path} is not a result file: {where and where + ': '}{first['msg']}") from None


def recorded() -> dict[str, Result]:
    """The shipped results by name: a unit's, such as ``lane``, or a preset's for a whole chip."""
    return {path.stem: read_result(path) for path in sorted(RECORDED.glob("*.json"))}
