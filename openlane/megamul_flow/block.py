"""What is hardened: a unit's RTL with macros for its sub-caches, and the clock that it must meet."""

import math
from dataclasses import dataclass
from functools import cached_property

from megamul_pdk import cache
from megamul_rtl.caravel.wrapper import export_wrapper
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths import datapath_of
from megamul_rtl.export import UNITS, Design, export_block, export_unit
from megamul_rtl.latch_cache import LatchBank, bank_words
from megamul_sram import sub_cache
from megamul_sram.macro import Macro
from megamul_sram.plan import Plan, plan_sub_cache
from megamul_sram.timing import timing_for
from megamul_sram.views import Views, views

from .registered_sub_cache import RegisteredSubCache

LOGIC_MHZ = 150.0
KARATSUBA_MHZ = {512: 200.0}  # by the port, for the sizes that have been routed
CARAVEL_MHZ = 40.0  # at the slow corner, as Caravel itself is signed off
MIN_MHZ, MAX_MHZ = 1, 1000

# A read starts half a cycle late. The rest must hold its derated access, and this much more: the cells
# that keep its hold, setup, uncertainty, and 0.15 ns for another placement, less the macro clock's lead.
_LATE_DERATE, _AFTER_ACCESS_NS = 1.05, 0.75
_PULSE_LOSS_NS = 0.5  # by which the clock tree may shorten the high phase

MAX_LANES = 16  # beyond it the spine outgrows 16 GB
MAX_MACROS_IN_ROW = 8  # a sub-cache is one row of macros, and a word must cross it in a cycle


@dataclass(frozen=True)
class PhysicalBlock:
    """``plan`` says which macros each sub-cache is made of. A chip of several lanes has a ``tile``.

    ``denser_pct`` packs a flat block's cells more tightly than is usual, which gives another placement.
    With a cache of latches, ``tile`` is one bank of it.
    """

    name: str
    rtl: Design
    clock_mhz: float
    plan: Plan | None
    config: ChipConfig
    tile: "PhysicalBlock | None" = None
    router: str = "megamul"
    denser_pct: int = 0

    @property
    def is_level(self) -> bool:
        """Whether it is one of the two levels of the hierarchical flow."""
        return self.is_repeated or self.tile is not None

    @property
    def is_repeated(self) -> bool:
        return self.name in ("tile", "bank")

    @property
    def has_banks(self) -> bool:
        """Whether its chip's SRAMs run at half rate, behind clock gates."""
        return datapath_of(self.config).memories.cycles_per_access > 1

    @property
    def has_bumps(self) -> bool:
        """Whether its chip is fed from above. Beyond two lanes, only one edge could feed each tile."""
        return self.has_banks or self.config.lanes > 2

    @property
    def period_ns(self) -> float:
        """Rounded down to a picosecond, so that the stated clock is never flattered."""
        return math.floor(1e6 / self.clock_mhz) / 1000

    @cached_property
    def macros(self) -> dict[str, Views]:
        """The views of each kind of macro. The first use of a size runs OpenRAM."""
        return {self.plan.macro.name: views(self.plan.macro)} if self.plan else {}

    @property
    def rtl_digest(self) -> str:
        return cache.digest(self.rtl.top, self.rtl.files)


def build_block(name: str, config: ChipConfig, clock_mhz: float | None = None) -> PhysicalBlock:
    """One of the exporter's units, as the chip of that configuration holds it. Needs no tool and no PDK."""
    if name not in UNITS:
        raise ValueError(f"there is no block {name!r}; choose from {', '.join(UNITS)}")
    if clock_mhz is not None and not MIN_MHZ <= clock_mhz <= MAX_MHZ:
        raise ValueError(f"the clock must be from {MIN_MHZ} to {MAX_MHZ} MHz, not {clock_mhz:g}")
    _, words, cycles = datapath_of(config).memories
    cycles = 1 if name == "sub_cache" else cycles  # alone, it has no gate
    rtl = export_block(RegisteredSubCache(words)) if name == "sub_cache" else export_unit(name, config)

    if name == "chip" and config.has_latches:
        return PhysicalBlock(name, rtl, CARAVEL_MHZ, None, config, _bank(config))
    if f"{sub_cache.MODULE}.v" not in rtl.files:
        usual_mhz = KARATSUBA_MHZ.get(config.port_bits, LOGIC_MHZ) if name == "karatsuba" else LOGIC_MHZ
        return PhysicalBlock(name, rtl, clock_mhz or usual_mhz, None, config)
    plan = plan_sub_cache(words, cycles_per_access=cycles)
    rtl = Design(rtl.top, sub_cache.with_macros(rtl.files, plan))
    clock_mhz = clock_mhz or min(LOGIC_MHZ, sram_mhz(plan.macro, "tt", cycles))
    if name == "chip" and config.lanes > 1:
        return PhysicalBlock(name, rtl, clock_mhz, None, config, build_block("tile", config, clock_mhz))
    return PhysicalBlock(name, rtl, clock_mhz, plan, config)


def sram_mhz(macro: Macro, corner: str = "tt", cycles: int = 1) -> float:
    """The clock, in whole MHz, that a block can be expected to meet if it reads that macro in ``cycles``."""
    timing = timing_for(macro).corners[corner]
    reading = (_LATE_DERATE * timing.access + _AFTER_ACCESS_NS) / (cycles - 0.5)
    return float(math.floor(1000 / max(reading, 2 * (timing.high + _PULSE_LOSS_NS))))


def build_wrapper(config: ChipConfig) -> PhysicalBlock:
    """Caravel's ``user_project_wrapper``, around a chip with a cache of latches."""
    return PhysicalBlock("wrapper", export_wrapper(config), CARAVEL_MHZ, None, config, _bank(config))


def _bank(config: ChipConfig) -> PhysicalBlock:
    rtl = export_block(LatchBank(bank_words(config.sub_cache_words)))
    return PhysicalBlock("bank", rtl, CARAVEL_MHZ, None, config)


def check_size(name: str, config: ChipConfig) -> None:
    """Refuse a chip that is too large to lay out, or of the wrong kind, before any time goes into it."""
    memories = datapath_of(config).memories
    if name in ("chip", "tile", "sub_cache") and (config.has_latches or config.scan):
        raise ValueError(
            "latches and scan chains are laid out only in Caravel's wrapper: use megamul caravel"
        )
    macros = plan_sub_cache(memories.words, cycles_per_access=memories.cycles_per_access).count
    if name in ("chip", "tile") and memories.cycles_per_access > 1 and macros > 1:
        raise ValueError(
            f"a bank is laid out as one macro, and this one needs {macros}; try more lanes or a smaller cache"
        )
    if name in ("chip", "tile") and macros > MAX_MACROS_IN_ROW:
        raise ValueError(
            f"a sub-cache is laid out with at most {MAX_MACROS_IN_ROW} macros, and this one has {macros}; "
            "try more lanes, a smaller cache or --block lane"
        )
    if name == "chip" and config.lanes > MAX_LANES:
        raise ValueError(
            f"a whole chip is laid out with at most {MAX_LANES} lanes, not {config.lanes}; try --block tile"
        )
