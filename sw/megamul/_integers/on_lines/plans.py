"""Chooses how to multiply, so that the cycles rise smoothly with the operands' lengths."""

from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from megamul._driver.lines.long import long_transform
from megamul._driver.lines.program import LineShape, shapes_of
from megamul._integers.digits import digit_count
from megamul._integers.shape import length_for
from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.lines.commands import ORDER

DIGIT_BITS = 24
LONG_DIGIT_BITS = 16
"""More than 2^16 products of 24-bit digits could add up to more than p."""

_MOST_PARTS = 16
"""Karatsuba's method is tried up to so many regions of each operand. Beyond, it never beats a
long transform, but serves where the chip has no root of that order."""


class Way(Enum):
    CYCLIC = auto()
    """One transform holds the product."""
    HALVES = auto()
    """Modulo x^n − 1 and x^n + 1, which the chip joins."""
    WRAPPED = auto()
    """One of those two gives it modulo 2^``size`` − 1, and a product of the low bits gives the rest."""
    PIECES = auto()
    """The long operand is cut into pieces of ``size`` bits."""
    KARATSUBA = auto()
    """Both are cut at ``size`` bits."""
    LONG = auto()
    """A transform of ``size`` points, through host memory."""


class Choice(NamedTuple):
    cycles: float
    """An estimate."""
    way: Way
    size: int


class Wrapping(NamedTuple):
    """A product modulo 2^``bits`` − 1."""

    shape: LineShape
    halves: bool

    @property
    def bits(self) -> int:
        return DIGIT_BITS * self.shape.length << self.halves


@lru_cache(maxsize=64)
def wrappings(config: ChipConfig) -> dict[int, Wrapping]:
    """By their bits, from the fewest up."""
    shapes = shapes_of(config)
    found = [*(Wrapping(shape, False) for shape in shapes), *(Wrapping(shape, True) for shape in shapes[-2:])]
    return {wrapping.bits: wrapping for wrapping in found}


def low_bits(excess: int) -> int:
    """The low bits of a product that tell its quotient, if it has so many bits more than the modulus.

    The wrapped product is not reduced: its top coefficient puts it up to 2^41 moduli off, either way.
    """
    return max(excess, 41) + 2


@lru_cache(maxsize=1 << 12)
def choose(config: ChipConfig, long: int, short: int, square: bool) -> Choice:
    """For operands of so many bits."""
    return min(_choices(config, long, short, square), key=lambda choice: choice.cycles)


def _choices(config: ChipConfig, long: int, short: int, square: bool) -> Iterator[Choice]:
    def cycles(a: int, b: int) -> float:
        return choose(config, max(a, b), min(a, b), square).cycles if a and b else 0

    total, every = long + short, wrappings(config)
    if below := max((bits for bits in every if long <= bits < total <= 3 * bits // 2), default=0):
        known = low_bits(total - below)
        low = cycles(min(long, known), min(short, known))
        yield Choice(_wrapping_cycles(config, every[below], short, square) + low, Way.WRAPPED, below)
    if above := next((bits for bits in every if bits >= total), 0):
        way = Way.HALVES if every[above].halves else Way.CYCLIC
        yield Choice(_wrapping_cycles(config, every[above], short, square), way, above)
        return

    region = DIGIT_BITS * shapes_of(config)[-1].length
    for piece in (region - short, 2 * region - short, short):
        if not square and region // 2 <= piece < long:
            yield Choice(
                long // piece * cycles(piece, short) + cycles(long % piece, short), Way.PIECES, piece
            )
    length = length_for(digit_count(long, LONG_DIGIT_BITS) + digit_count(short, LONG_DIGIT_BITS))
    has_root = ORDER % length == 0
    if has_root:
        yield Choice(_long_cycles(config, length, square), Way.LONG, length)
    half = -(-long // 2)
    if half < short and (long <= _MOST_PARTS * region or not has_root):
        yield Choice(2 * cycles(half, half) + cycles(long - half, short - half), Way.KARATSUBA, half)


def _wrapping_cycles(config: ChipConfig, wrapping: Wrapping, short: int, square: bool) -> float:
    """Only the first load and the last unload are not hidden behind a pass."""
    passes = (4 if square else 6) << wrapping.halves
    exposed = min(short, wrapping.bits >> wrapping.halves) + wrapping.bits
    return passes * (wrapping.shape.length / config.pair_words + 100) + exposed / config.port_bits + 100


def _long_cycles(config: ChipConfig, length: int, square: bool) -> float:
    """The port sets the pace: the words cross it once for each operand and epoch, and once back."""
    epochs, operands = len(long_transform(config, length, False).radices), 1 if square else 2
    return 1.05 * (epochs * (operands + 1) + max(operands, 1.4)) * length * 64 / config.port_bits
