"""The measurements that a report stands on, and whether they are of today's RTL."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from megamul._chip.configuration import describe
from megamul._report.basis.assumptions import Assumptions
from megamul._report.basis.calibration import Calibration, read_calibration
from megamul._report.basis.provenance import config_of, rtl_digest_today, same_datapath
from megamul._report.figure import Figure, measured, scaled
from megamul_flow.block import sram_mhz
from megamul_flow.result import Result, recorded
from megamul_rtl.config import PRESETS, ChipConfig
from megamul_rtl.datapaths import datapath_of
from megamul_sram.plan import plan_sub_cache


class Clock(NamedTuple):
    """In MHz. ``origin`` is a sentence on where the typical one comes from."""

    typical: Figure
    slow: Figure
    origin: str


@dataclass(frozen=True)
class Evidence:
    calibration: Calibration
    routed: dict[str, Result]
    """Signed-off layouts by name."""
    older: frozenset[str] = frozenset()
    """The names of those whose RTL has changed since."""

    def calibration_is_older(self, config: ChipConfig) -> bool:
        """Whether the Verilog has changed of the lane, or of a sample that this chip's estimate rests on."""
        samples = self.calibration.most_like(config)
        return self.calibration.lane.rtl_digest != rtl_digest_today("lane", PRESETS["mini"]) or any(
            sample.rtl_digest != rtl_digest_today("chip", sample.chip) for sample in samples
        )

    def with_layout(self, result: Result) -> "Evidence":
        """With a chip that has just been hardened, ahead of any recorded one."""
        return dataclasses.replace(self, routed={"this chip": result, **self.routed})

    def layout_of(self, config: ChipConfig) -> Result | None:
        """The layout of this very chip, if there is one of today's RTL."""
        current = (result for name, result in self.routed.items() if name not in self.older)
        return next((r for r in current if r.block == "chip" and config_of(r.config) == config), None)

    def tile_of(self, config: ChipConfig) -> Result | None:
        """The layout of this very chip's tile, if there is one of today's RTL."""
        current = (tile for name, tile in self._tiles().items() if name not in self.older)
        return next((tile for tile in current if config_of(tile.config) == config), None)

    def nearest_chip(self, config: ChipConfig) -> str | None:
        """The routed chip that is fewest doublings of lanes and of cache away, of its datapath if any is."""
        chips = {name: result for name, result in self.routed.items() if result.block == "chip"}

        def distance(name: str) -> tuple[float, ...]:
            other = config_of(chips[name].config)
            doublings = _doublings(other.lanes, config.lanes) + _doublings(
                other.cache_words, config.cache_words
            )
            return (
                not same_datapath(other, config),
                doublings,
                name in self.older,
                other != config,
                chips[name].fmax_mhz["tt"],
            )

        return min(chips, key=distance, default=None)

    def cautions(self, *configs: ChipConfig) -> list[str]:
        """What is missing or out of date for these chips, each with the command that measures it."""
        found = []
        for name in sorted(self.older):
            result = self.routed[name]
            choices = {
                "chip": f"--preset {name}",
                "tile": f"--preset {name.removesuffix('_tile')} --block tile",
            }
            choice = choices.get(result.block, f"--block {result.block}")
            found.append(
                f"The layout of {name} was measured on older RTL. Run: megamul harden {choice} --record"
            )
        if any(map(self.calibration_is_older, configs)):
            found.append("Cell areas and energy were measured on older RTL. Run: megamul report --calibrate")
        chips = [config_of(result.config) for result in self.routed.values() if result.block == "chip"]
        unrouted = {c.datapath for c in configs if chips and not any(same_datapath(c, r) for r in chips)}
        for name in sorted(unrouted):
            found.append(
                f"No whole chip of the {name} datapath has been signed off, so its clock and wires are "
                "scaled from another's."
            )
        if not chips:
            so_far = f", only {' and '.join(self.routed)}" * bool(self.routed)
            found.append(f"No whole chip has been routed yet{so_far}, so a real chip's clock may be lower.")
        return found

    def label(self, name: str) -> str:
        return f"{name} (older RTL)" if name in self.older else name

    def density(self, assumptions: Assumptions) -> Figure:
        """Synthesised cell area for each unit of floor, in the routed lane."""
        if lane := self.routed.get("lane"):
            return scaled(cell_share(lane))
        return assumptions["cell_density"]

    def clock(self, config: ChipConfig, assumptions: Assumptions) -> Clock:
        """A chip's own; or else, in each corner, the slowest of its SRAM and the nearest chip and tile."""
        if own := self.layout_of(config):
            clock = _clock_of(own, measured, "The clock is that of this chip's routed layout.")
            # One with no slow clock was signed off before the macros had been characterised.
            return clock if own.slow_clock_mhz else _slowest([clock, _sram_clock(config)])
        nearest = {}
        if chip := self.nearest_chip(config):
            nearest[f"the nearest routed chip, {self.label(chip)}"] = self.routed[chip]
        if tile := self._nearest_tile(config):
            layout = self._tiles()[tile]
            whose = describe(config_of(layout.config)) + " (older RTL)" * (tile in self.older)
            nearest[f"the routed tile of {whose}"] = layout
        blocks = {f"the slowest routed block, {self.label(n)}": r for n, r in self.routed.items()}
        layouts = _binding(nearest, config) or _binding(blocks, config)
        limits = [
            _clock_of(result, scaled, f"The clock is that of {what}.") for what, result in layouts.items()
        ]
        if not any(result.macros for result in layouts.values()):
            typical, slow = assumptions["typical_mhz"], assumptions["slow_mhz"]
            origin = "No block with SRAM has been routed, so the clock is the flow's target."
            limits.append(Clock(typical, slow, origin))
        typical, slow, origin = _slowest([*limits, _sram_clock(config)])
        if layouts and not any(same_datapath(config_of(r.config), config) for r in layouts.values()):
            origin += " No block of this datapath has been routed."
        return Clock(typical, slow, origin)

    def _tiles(self) -> dict[str, Result]:
        """By the name of the result that is the tile, or that holds it."""
        return {name: r.tile or r for name, r in self.routed.items() if r.tile or r.block == "tile"}

    def _nearest_tile(self, config: ChipConfig) -> str | None:
        """With the same datapath and moduli if there is one, and then the most similar sub-caches."""
        tiles = self._tiles()

        def distance(name: str) -> tuple[float, ...]:
            other = config_of(tiles[name].config)
            depth = _doublings(datapath_of(other).memories.words, datapath_of(config).memories.words)
            unlike = not same_datapath(other, config), other.moduli != config.moduli
            return *unlike, depth, name in self.older, tiles[name].fmax_mhz["tt"]

        return min(tiles, key=distance, default=None)


def _doublings(one: int, other: int) -> float:
    return abs(math.log2(one / other))


def clocks_mhz(layout: Result) -> tuple[float, float]:
    """Typical and slow: those at which everything passes. An older result has only those of setup."""
    if layout.slow_clock_mhz:
        return layout.clock_mhz, layout.slow_clock_mhz
    return layout.fmax_mhz["tt"], layout.fmax_mhz["ss"]


def _clock_of(layout: Result, mark: Callable[[float], Figure], origin: str) -> Clock:
    typical, slow = map(mark, clocks_mhz(layout))
    return Clock(typical, slow, origin)


def _sram_clock(config: ChipConfig) -> Clock:
    _, words, cycles = datapath_of(config).memories
    macro = plan_sub_cache(words, cycles_per_access=cycles).macro
    typical, slow = (scaled(sram_mhz(macro, corner, cycles)) for corner in ("tt", "ss"))
    return Clock(typical, slow, "The clock is what the read time of this chip's SRAM allows.")


def _binding(layouts: dict[str, Result], config: ChipConfig) -> dict[str, Result]:
    """A layout whose SRAM sets its clock says nothing of a chip that gives its SRAM more cycles."""
    limit = _sram_clock(config).typical.value

    def binds(layout: Result) -> bool:
        own = _sram_clock(config_of(layout.config)).typical.value
        return not layout.macros or limit < 2 * own or clocks_mhz(layout)[0] > 1.1 * own

    return {what: layout for what, layout in layouts.items() if binds(layout)}


def _slowest(limits: Sequence[Clock]) -> Clock:
    typical, _, origin = min(limits, key=lambda limit: limit.typical.value)
    return Clock(typical, min((limit.slow for limit in limits), key=lambda mhz: mhz.value), origin)


def gather_evidence(*, checked: bool = True) -> Evidence:
    """What ships with the package. Unless ``checked``, which may take a minute, all is taken as current."""
    routed = {name: result for name, result in recorded().items() if result.signed_off}
    older = frozenset(
        name
        for name, result in routed.items()
        if checked and result.rtl_digest != rtl_digest_today(result.block, config_of(result.config))
    )
    return Evidence(read_calibration(), routed, older)


def cell_share(layout: Result) -> float:
    """Of a flat block's die, what its synthesised cells fill."""
    return sum(layout.synthesised_um2.values()) / 1e6 / layout.area_mm2
