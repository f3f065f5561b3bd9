"""What central control broadcasts to the tiles in each cycle.

Word i lies in tile i mod m, row i div m. A row's sub-cache is the parity of its number, and its address
there is the number halved. So two rows that differ in one bit can be read, or written, in one cycle.
"""

from enum import IntEnum
from typing import Any

from amaranth.lib.data import ArrayLayout, StructLayout

from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.rows.constants import constant_layout

PAIR = ArrayLayout(64, 2)
"""A tile's share of a pair of rows."""


class Step(IntEnum):
    """What a tile does with the two words that it has fetched.

    From ``SCALE_ADD`` on, a step ends a group of fetches, and uses the lane twice: once on the first word
    of each, and in the next cycle on the second. The operation in that cycle is therefore idle or a hold.
    """

    IDLE = 0
    HOLD_ADDEND = 1
    HOLD_FACTOR = 2
    BUTTERFLY = 3
    COPY = 4
    INNER_PRODUCT = 5  # first * second
    SCALE_ADD = 8  # addend + fetched * twiddle
    PRODUCT = 9  # factor * fetched
    PRODUCT_ADD = 10  # addend + factor * fetched
    RADIX_3 = 11  # of addend, factor and fetched


def ends_group(step: Any) -> Any:
    return step[3]


class Fetch(IntEnum):
    """Where a word comes from."""

    ZERO = 0
    CACHE = 1
    PORT = 2


class Route(IntEnum):
    """Whose results a tile writes."""

    OWN = 0
    SHUFFLE = 1
    UNSHUFFLE = 2


def prime_flag(config: ChipConfig) -> dict[str, int]:
    """A layout's field that chooses the modulus, where there is a choice."""
    return {"prime": int(config.any_modulus)}


def row_bits(config: ChipConfig) -> int:
    """Width of a row's number."""
    return (2 * config.sub_cache_words - 1).bit_length()


def access_layout(config: ChipConfig) -> StructLayout:
    """Two rows, by sub-cache. ``swap`` is set if the first row is in sub-cache 1."""
    return StructLayout({"enable": 2, "address": ArrayLayout(row_bits(config) - 1, 2), "swap": 1})


def operation_layout(config: ChipConfig) -> StructLayout:
    """One cycle's work. While ``step`` is idle, only the enables and ``third`` mean anything."""
    return StructLayout(
        {
            "step": Step,
            "add_first": 1,  # the inverse butterfly; it changes only across a fence
            "fetch": ArrayLayout(Fetch, 2),
            "read": access_layout(config),
            "write": access_layout(config),
            "route": Route,
            "third": 2,  # 1 to 3: write that output of the radix-3 unit in place of the lane's
            "alone": 1,  # only the tile with this number takes part; the others give zero
            "tile": config.lane_bits,
            **prime_flag(config),
            # From 1: the first word from the port is that constant of ``SetModulus``.
            "constant": constant_layout(config).words.bit_length() if config.any_modulus else 0,
        }
    )


def has_half_step(config: ChipConfig) -> bool:
    """Whether the last stage needs roots of order 128, which are powers of √2 and not of 2."""
    return config.lanes == 64


def twiddle_layout(config: ChipConfig) -> StructLayout:
    """The part of a twiddle that all tiles share, ``value[0] * 2^shift``, and how to make the rest."""
    return StructLayout(
        {
            "value": ArrayLayout(64, 1 + has_half_step(config)),  # value[1] is value[0] * √2
            "shift": 8,
            "crossed": config.lane_bits,  # one bit, from the lowest, for each shuffle so far
            "conjugate": min(1, config.lane_bits),
            **prime_flag(config),
        }
    )
