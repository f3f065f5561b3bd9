"""The constants that ``SetModulus`` takes: where each lies, and how the host computes them."""

from dataclasses import dataclass
from functools import cache
from itertools import accumulate

from megamul_rtl.config import ChipConfig

MODULUS_BITS = 62
MAX_PRIME_TABLE_BITS = 6
"""These tables are registers, so they are kept smaller than the Solinas ones, which are logic."""


def reverse_bits(number: int, bits: int) -> int:
    """``number``, which is below 2^``bits``, read from its other end."""
    return int(f"{number:0{bits}b}"[::-1], 2)


def split_exponent(bits: int, most: int) -> list[int]:
    """The fewest near-equal parts of at most ``most`` bits, the smaller first."""
    parts = -(-bits // most)
    return [(bits + part) // parts for part in range(parts)]


@dataclass(frozen=True)
class ConstantLayout:
    """Places in the list of constants, in words."""

    roots: int
    """Where the tiles' roots start. ``MultiplyAdd`` needs only the words before."""
    tables: tuple[int, ...]
    table_bits: tuple[int, ...]
    words: int


@cache
def constant_layout(config: ChipConfig) -> ConstantLayout:
    roots = max(4, config.pair_words)
    bits = split_exponent(config.max_log_length + 1, MAX_PRIME_TABLE_BITS)
    *tables, end = accumulate((1 << part for part in bits), initial=roots + 4 * config.lanes)
    return ConstantLayout(roots, tuple(tables), tuple(bits), end + -end % config.pair_words)


def modulus_constants(config: ChipConfig, q: int) -> list[int]:
    """The first part of the list, for any 2 <= q < 2^62."""
    shift = MODULUS_BITS - q.bit_length()
    words = [q, (1 << 2 * MODULUS_BITS) // (q << shift), shift]
    return words + [0] * (constant_layout(config).roots - len(words))


def transform_constants(config: ChipConfig, q: int, root: int, order: int) -> list[int]:
    """The whole list, for a ``root`` of this power-of-two ``order`` modulo q."""

    def turned(steps: int, circle: int) -> int:
        exponent, missing = divmod(steps * order, circle)
        return 0 if missing else pow(root, exponent, q)

    layout, words = constant_layout(config), modulus_constants(config, q)
    for direction in (1, -1):
        for tile in range(config.lanes):
            constant = turned(direction * reverse_bits(tile, config.lane_bits), config.pair_words)
            words += [constant, (constant << MODULUS_BITS) // q]
    circle = 1 << sum(layout.table_bits)
    for bits, lowest in zip(layout.table_bits, accumulate(layout.table_bits, initial=0), strict=False):
        words += [turned(index << lowest, circle) for index in range(1 << bits)]
    return words + [0] * (layout.words - len(words))
