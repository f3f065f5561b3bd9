"""The chip's standard cells, cut into parts that each grow with one count from the RTL's formulas.

A part's area is then its count times a figure that Yosys gave for other chips; see ``calibration``.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.radix2.control.sequencer import order_layout
from megamul_rtl.datapaths.radix2.latency import Latency
from megamul_rtl.datapaths.radix2.operation import has_half_step, operation_layout, twiddle_layout
from megamul_rtl.isa.constants import constant_layout
from megamul_rtl.sub_cache import MACRO_WORDS
from megamul_sram.plan import plan_sub_cache

BLOCKS = ("cache", "lanes", "routing", "control", "port")

_PAIR_BITS = 128
_TILE = r"routing[._]tile_\d+"  # synthesis dissolves a routing that has no registers


@dataclass(frozen=True)
class Part:
    """``path`` matches the start of its instances' paths. The first part that matches takes a cell."""

    name: str
    block: str
    path: str
    count: Callable[[ChipConfig], float]
    by_moduli: bool = False
    """Whether it is other hardware on a chip for any modulus."""


def _stacked_macros(config: ChipConfig) -> int:
    """Each has a register and its gates on the sub-cache's read bus. A lone macro has neither."""
    if config.sub_cache_words <= MACRO_WORDS:
        return 0
    return config.pair_words * plan_sub_cache(config.sub_cache_words).deep


def _tile_registers(config: ChipConfig) -> int:
    """In pairs: twelve from fetch to write, and with neighbours the links' and those that wait for them.

    The first of the twelve is not the tile's if its macros have registers of their own.
    """
    own = 11 if _stacked_macros(config) else 12
    return config.lanes * (own + (Latency(config).link + 3 if config.lanes > 1 else 0))


def _link_bits(config: ChipConfig) -> int:
    broadcast = operation_layout(config).size + twiddle_layout(config).size
    return int(config.link_stages * (broadcast + 2 * _PAIR_BITS * config.lanes))


def _intake_bits(config: ChipConfig) -> int:
    """The ring and a pair. The beat and the line have no multiplexers, and so count half."""
    latency = Latency(config)
    plain = config.port_bits + 32 * latency.intake_line_slots
    return latency.intake_beats * config.port_bits + _PAIR_BITS * config.lanes + plain // 2


def _outlet_bits(config: ChipConfig) -> int:
    """A pair, a beat and the carry unit's coefficients; 200 stands for the notice's delay line."""
    return _PAIR_BITS * config.lanes + config.port_bits + 32 * _carry_digits(config) + 200


def _carry_digits(config: ChipConfig) -> int:
    return Latency(config).chunk_slots(digits=True)


def _prime_tables(config: ChipConfig) -> tuple[int, ...]:
    return constant_layout(config).table_bits if config.any_modulus else ()


def _solinas_multipliers(config: ChipConfig) -> int:
    return Latency(config).shared_multipliers + has_half_step(config)


def _shared_multipliers(config: ChipConfig) -> int:
    """Barrett's reduction makes three products of one."""
    return _solinas_multipliers(config) + 3 * len(_prime_tables(config))


def _twiddle_words(config: ChipConfig) -> float:
    """Registers around the multipliers. A fixed table's word counts a fiftieth, and a loaded one's double."""
    fixed = sum(1 << bits for bits in Latency(config).table_bits)
    loaded = sum(1 << bits for bits in _prime_tables(config))
    return 1 + 3 * _solinas_multipliers(config) + fixed / 50 + 2 * loaded


def _queue_bits(config: ChipConfig) -> int:
    return int(Latency(config).queue_depth * (order_layout(config).size + twiddle_layout(config).size))


PARTS = (
    Part("read multiplexers", "cache", rf"{_TILE}\.sub_cache", _stacked_macros),
    Part("arithmetic", "lanes", rf"{_TILE}\.", lambda config: config.lanes, by_moduli=True),
    Part("tile registers", "lanes", _TILE, _tile_registers, by_moduli=True),
    Part("links", "routing", "routing", _link_bits),
    Part("intake", "port", "intake", _intake_bits),
    Part("output queue", "port", r"outlet\.queue", lambda c: Latency(c).outlet_beats * (c.port_bits + 1)),
    Part("carry unit", "port", r"outlet\.carry", _carry_digits),
    Part("outlet", "port", "outlet", _outlet_bits),
    Part(
        "shared multipliers",
        "control",
        r"control\.twiddles\..*multiplier",
        _shared_multipliers,
    ),
    Part("twiddles", "control", r"control\.twiddles", _twiddle_words),
    Part("queues", "control", r"control\.\w+_queue", _queue_bits),
    Part("register file", "control", "register_file", lambda config: 1),
    Part("sequencing", "control", "", lambda config: 12 + config.max_log_length),
)


def part_of(path: str) -> Part:
    """The part that holds the instance at ``path``, such as ``routing.tile_3.lane.adder``."""
    return next(part for part in PARTS if re.match(part.path, path))
