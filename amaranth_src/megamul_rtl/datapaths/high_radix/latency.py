"""Every pipeline depth and buffer size that depends on more than one block, as formulas."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.lines.commands import Format
from megamul_rtl.isa.lines.geometry import MIN_DEPTH, Geometry, geometry_of

# The shared arithmetic's. They are repeated so that the driver need not load Amaranth; a test compares them.
MULTIPLIER, SHIFTER, BUTTERFLY_SUM, RADIX_3 = 5, 4, 3, 3

PRODUCTS = 1 + MULTIPLIER
THIRDS = 4 + RADIX_3
READ = 6
"""From a tile's operation register to the words: two cycles each to gather, to read and to select."""
ROOT = 2
"""From a tile's operation register to the root of its own that an angle stands for."""
TWIDDLE = ROOT + MULTIPLIER + SHIFTER
POWER = 4 + MULTIPLIER + SHIFTER
WALK = 2
"""From the pulse that starts a walk to its first points."""
EXPONENT = 2
"""From a walk's point to the exponent whose powers are its twiddles."""
CARRY = 6

RING_UNITS = 12
"""The least ring that holds a whole number of pieces in every format, in units of 16 bits a tile."""


class PassKind(NamedTuple):
    """All that a pass's timing depends on. ``depth`` counts for columns, and ``triple`` for lines."""

    columns: bool
    inverse: bool
    triple: bool
    depth: int


class Starts(NamedTuple):
    """When control starts each walk, and the chain, in cycles from the even one in which a pass begins."""

    read: int
    weights: int
    words: int
    angles: int
    chain: int
    write: int
    late: int
    """1 if the results wait a cycle, so that they too fill whole windows."""


def piece_units(format: Format) -> int:
    """A *piece* is what a transfer moves in one cycle: a row of words, or two rows of digits."""
    return 4 if format == Format.WORDS else format.bytes


def commutator_lead(bits: int) -> int:
    """How long the sum of a stage with 2^``bits`` points waits for a shifter that outlasts its commutator."""
    return max(0, SHIFTER - (1 << bits - 2))


def stage_latency(bits: int, *, interleaved: bool) -> int:
    if bits == 1:
        return BUTTERFLY_SUM
    return BUTTERFLY_SUM + commutator_lead(bits) + ((3 if interleaved else 1) << bits - 2)


@dataclass(frozen=True)
class PassTiming:
    """In cycles. Times count at the hub: all that it broadcasts takes equally long to reach the tiles."""

    config: ChipConfig

    @cached_property
    def geometry(self) -> Geometry:
        return geometry_of(self.config)

    @property
    def stages(self) -> int:
        """Radix-2 stages in a tile's chain."""
        return max(self.geometry.depth, self.geometry.row_bits + 1)

    @property
    def kinds(self) -> list[PassKind]:
        depths, both = range(MIN_DEPTH, self.geometry.depth + 1), (False, True)
        over_columns = [PassKind(True, inverse, False, depth) for depth in depths for inverse in both]
        return over_columns + [PassKind(False, inverse, triple, 0) for triple in both for inverse in both]

    def chain(self, kind: PassKind) -> int:
        bits = kind.depth if kind.columns else self.geometry.row_bits + (not kind.triple)
        stages = sum(stage_latency(stage + 1, interleaved=kind.triple) for stage in range(bits))
        return 1 + THIRDS * kind.triple + stages

    @property
    def exchange(self) -> int:
        return self.config.link_stages + 2

    @property
    def crossing(self) -> int:
        return self.config.lane_bits * (self.exchange + BUTTERFLY_SUM + SHIFTER) - SHIFTER

    def starts(self, kind: PassKind) -> Starts:
        latencies = {
            "factor": PRODUCTS,
            "twiddle": PRODUCTS,
            "chain": self.chain(kind),
            "cross": self.crossing,
        }
        if kind.columns:
            route = ["twiddle", "chain", "factor"] if kind.inverse else ["factor", "chain", "twiddle"]
        else:
            route = ["factor", "cross", "twiddle", "chain"] if kind.inverse else ["chain", "twiddle", "cross"]
        arrives, now = {}, READ
        for unit in route:
            arrives[unit], now = now, now + latencies[unit]
        late = (now + 1) % 2
        handing_out = 1 if kind.columns else self.config.lanes
        starts = {
            "read": -WALK - 1,
            "weights": arrives["factor"] - POWER - WALK if kind.columns else 0,
            "words": arrives["twiddle"] - (TWIDDLE - ROOT) - 1 - handing_out - POWER - EXPONENT - WALK,
            "angles": arrives["twiddle"] - TWIDDLE - WALK - 1,
            "chain": arrives["chain"],
            "write": now + 1 + late - WALK - 1,
        }
        lead = -min(starts.values())
        return Starts(**{name: start + lead + lead % 2 for name, start in starts.items()}, late=late)

    @property
    def settling(self) -> int:
        """From a write at the hub until its bank has surely taken it."""
        return self.config.link_stages + 4

    @property
    def results_at_hub(self) -> int:
        """From the cycle in which the outlet asks for a piece."""
        return 4 + READ + 2 * self.config.link_stages

    @property
    def outlet_units(self) -> int:
        """The outlet's ring: a beat for each cycle that a piece is under way, and two rows of words."""
        bits = (self.results_at_hub + CARRY + 4) * self.config.port_bits
        units = -(-bits // (16 * self.config.lanes)) + 2 * piece_units(Format.WORDS)
        return units + -units % RING_UNITS
