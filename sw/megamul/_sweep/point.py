"""What a worker measures for one point. Prices are added later, so new assumptions need no new run."""

import dataclasses
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from megamul._files.atomic import output_file
from megamul._report.basis.calibration import Cells
from megamul._report.basis.inventory import Inventory, inventory_of
from megamul._report.basis.provenance import code_digest
from megamul._report.work.activity import Activity
from megamul._report.work.workload import Script, Work
from megamul_flow import harden
from megamul_flow.block import build_block, check_size
from megamul_flow.result import Result
from megamul_pdk import cache
from megamul_rtl.config import ChipConfig

Fidelity = Literal["estimate", "synth", "harden"]


class Measurement(BaseModel, frozen=True):
    activity: Activity
    inventory: Inventory
    host_seconds: float
    software_seconds: dict[str, float]
    synthesised: dict[str, Cells] | None = None
    layout: Result | None = None


@dataclasses.dataclass(frozen=True)
class Point:
    workload: Work
    config: ChipConfig
    fidelity: Fidelity

    def measure(self) -> Measurement:
        if self.fidelity == "harden":
            check_size("chip", self.config)
        run = self.workload.timed(lambda own: self.config, budget=0.02)
        found = Measurement(
            activity=run.activity,
            inventory=inventory_of(self.config),
            host_seconds=run.host_seconds,
            software_seconds=run.outcome.time_software(budget=0) if run.outcome else {},
        )
        if self.fidelity == "estimate":
            return found
        from megamul._report.basis.calibrate import synthesise_chip

        found = found.model_copy(update={"synthesised": synthesise_chip(self.config).cells})
        if self.fidelity == "synth":
            return found
        layout = harden.harden(build_block("chip", self.config), threads=1)  # a worker has one core
        layout.require_signed_off()
        return found.model_copy(update={"layout": layout.result})

    def recall(self) -> Measurement | None:
        """What ``keep`` stored for the same code, workload, chip and fidelity."""
        try:
            return Measurement.model_validate_json(self._file.read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def keep(self, measurement: Measurement) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        with output_file(self._file) as draft:
            draft.write_text(measurement.model_dump_json(), encoding="utf-8")

    @property
    def _file(self) -> Path:
        work = self.workload
        identity = (work.source, work.folder) if isinstance(work, Script) else work.name
        key = cache.digest(code_digest(), identity, dataclasses.asdict(self.config), self.fidelity)
        return cache.root() / "points" / f"{key}.json"
