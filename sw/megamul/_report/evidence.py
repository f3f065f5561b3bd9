"""The measurements that a report stands on, and whether they are of today's RTL."""

import dataclasses
import functools
import importlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from megamul._configuration import resolve
from megamul._report.assumptions import Assumptions
from megamul._report.calibration import Calibration, read_calibration
from megamul._report.figure import Basis, Figure, scaled
from megamul_flow.block import build_block
from megamul_flow.result import Result, recorded
from megamul_pdk import cache
from megamul_rtl.config import Config
from megamul_rtl.export import source_digest
from megamul_sram.timing import CORNERS

_CODE = (".py", ".j2", ".tcl", ".abc", ".v", ".sdc")


class Clock(NamedTuple):
    """In MHz. ``slow_sram`` is the typical corner with the parasitics that the macros' timing leaves out."""

    typical: Figure
    slow: Figure
    slow_sram: Figure
    origin: str


@dataclass(frozen=True)
class Evidence:
    calibration: Calibration
    routed: dict[str, Result]
    """Signed-off layouts by name."""
    older: frozenset[str] = frozenset()
    """The names of those whose RTL has changed since."""

    @property
    def calibration_is_older(self) -> bool:
        return self.calibration.source_digest != source_digest()

    def with_layout(self, result: Result) -> "Evidence":
        """With a chip that has just been hardened, ahead of any recorded one."""
        return dataclasses.replace(self, routed={"this chip": result, **self.routed})

    def layout_of(self, config: Config) -> Result | None:
        """The layout of this very chip, if there is one of today's RTL."""
        current = (result for name, result in self.routed.items() if name not in self.older)
        return next((r for r in current if r.block == "chip" and config_of(r.config) == config), None)

    def cautions(self) -> list[str]:
        """What is missing or out of date, each with the command that measures it."""
        found = []
        for name in sorted(self.older):
            result = self.routed[name]
            choice = f"--preset {name}" if result.block == "chip" else f"--block {result.block}"
            found.append(
                f"The layout of {name} was measured on older RTL. Run: megamul harden {choice} --record"
            )
        if self.calibration_is_older:
            found.append("Cell areas and energy were measured on older RTL. Run: megamul report --calibrate")
        if not any(result.block == "chip" for result in self.routed.values()):
            so_far = f", only {' and '.join(self.routed)}" * bool(self.routed)
            found.append(f"No whole chip has been routed yet{so_far}, so a real chip's clock may be lower.")
        return found

    def label(self, name: str) -> str:
        return f"{name} (older RTL)" if name in self.older else name

    def density(self, assumptions: Assumptions) -> Figure:
        """Synthesised cell area for each unit of floor, in the largest layout that has no macros."""
        logic = [result for result in self.routed.values() if not result.macros]
        if not logic:
            return assumptions["cell_density"]
        largest = max(logic, key=lambda result: result.area_mm2)
        return scaled(sum(largest.synthesised_um2.values()) / 1e6 / largest.area_mm2)

    def clock(self, config: Config, assumptions: Assumptions) -> Clock:
        """A chip's own; or else the slowest layout's, unless none has met a macro's half-cycle read."""
        if own := self.layout_of(config):
            typical, slow = (Figure.exactly(own.fmax_mhz[corner], Basis.MEASURED) for corner in ("tt", "ss"))
            origin = "The clock is that of this chip's routed layout."
        else:
            limits = {
                f"The clock is that of the slowest routed block, {self.label(name)}.": [
                    scaled(result.fmax_mhz[corner]) for corner in ("tt", "ss")
                ]
                for name, result in self.routed.items()
            }
            if not any(result.macros for result in self.routed.values()):
                target = "No block with SRAM has been routed, so the clock is the flow's target."
                limits[target] = [assumptions["typical_mhz"], assumptions["slow_mhz"]]
            origin = min(limits, key=lambda reason: limits[reason][0].value)
            typical, slow = (
                min(corner, key=lambda f: f.value) for corner in zip(*limits.values(), strict=True)
            )
        # A read has half a cycle, so each nanosecond more of it costs two.
        extra_us = 2e-3 * (CORNERS["tt"].with_parasitics().access - CORNERS["tt"].access)
        slowed = (1 / (1 / mhz + extra_us) for mhz in (typical.value, typical.low, typical.high))
        value, low, high = slowed
        return Clock(typical, slow, Figure(value, low, high, Basis.ASSUMED), origin)


def gather_evidence() -> Evidence:
    """What ships with the package."""
    routed = {name: result for name, result in recorded().items() if result.signed_off}
    older = frozenset(name for name, result in routed.items() if result.rtl_digest != _digest_today(result))
    return Evidence(read_calibration(), routed, older)


@functools.cache
def code_digest() -> str:
    """A hash of the code that decides a block's Verilog, its netlist, or a workload's commands."""
    packages = ("megamul", "megamul_flow", "megamul_sim", "megamul_sram")
    folders = (Path(importlib.import_module(name).__path__[0]) for name in packages)
    files = [file for folder in folders for file in sorted(folder.rglob("*")) if file.suffix in _CODE]
    return cache.digest(source_digest(accelerator=True), files)


def config_of(fields: Mapping[str, object]) -> Config:
    """A stored configuration. A field that is newer than it has the default preset's value."""
    return resolve(None, None, **fields)


def _digest_today(result: Result) -> str:
    """Writing a block's Verilog takes seconds, so it is done once for each state of the sources."""
    folder = cache.entry(
        "rtl-digests",
        cache.digest(code_digest(), result.block, result.config),
        lambda folder: (folder / "digest").write_text(
            build_block(result.block, config_of(result.config)).rtl_digest
        ),
    )
    return (folder / "digest").read_text()
