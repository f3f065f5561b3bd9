"""Chooses how to multiply, so that the cycles rise smoothly with the operands' lengths."""

from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from megamul._driver.lines.long import long_transform
from megamul._driver.lines.program import LineShape, shapes_of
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
    WHOLE = auto()
    """The product modulo 2^``size`` − 1, which it is below."""
    WRAPPED = auto()
    """The product modulo 2^``size`` − 1, and a product of the low bits for the rest."""
    PIECES = auto()
    """The long operand is cut into pieces of ``size`` bits."""
    KARATSUBA = auto()
    """Both are cut at ``size`` bits."""


class Choice(NamedTuple):
    cycles: float
    """An estimate."""
    way: Way
    size: int


class Wrapping(NamedTuple):
    """How the chip multiplies modulo 2^``bits`` − 1.

    That is one cyclic transform of this ``shape``, or two ``halves`` which it joins. With no shape, it is a
    long transform through host memory.
    """

    bits: int
    shape: LineShape | None = None
    halves: bool = False


@lru_cache(maxsize=64)
def wrappings(config: ChipConfig) -> dict[int, Wrapping]:
    """By their bits, from the fewest up."""
    shapes = shapes_of(config)
    found = [Wrapping(DIGIT_BITS * shape.length, shape) for shape in shapes]
    found += [Wrapping(2 * DIGIT_BITS * shape.length, shape, halves=True) for shape in shapes[-2:]]
    length = found[-1].bits // LONG_DIGIT_BITS
    while (length := length_for(length + 1)) <= ORDER:
        if ORDER % length == 0:
            found.append(Wrapping(LONG_DIGIT_BITS * length))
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
    for bits, wrapping in every.items():
        if long <= bits < total and (known := low_bits(total - bits)) < long:
            low = cycles(known, min(short, known))
            yield Choice(_wrapping_cycles(config, wrapping, short, square) + low, Way.WRAPPED, bits)
    if whole := next((wrapping for bits, wrapping in every.items() if bits >= total), None):
        yield Choice(_wrapping_cycles(config, whole, short, square), Way.WHOLE, whole.bits)
        if whole.shape and not whole.halves:
            return

    region = DIGIT_BITS * shapes_of(config)[-1].length
    for piece in (region - short, 2 * region - short, short):
        if not square and region // 2 <= piece < long:
            yield Choice(
                long // piece * cycles(piece, short) + cycles(long % piece, short), Way.PIECES, piece
            )
    half = -(-long // 2)
    if half < short and (long <= _MOST_PARTS * region or not whole):
        yield Choice(2 * cycles(half, half) + cycles(long - half, short - half), Way.KARATSUBA, half)


def _wrapping_cycles(config: ChipConfig, wrapping: Wrapping, short: int, square: bool) -> float:
    operands = 1 if square else 2
    if not wrapping.shape:  # the port sets the pace: words cross it for each operand and epoch, and back
        length = wrapping.bits // LONG_DIGIT_BITS
        trips = len(long_transform(config, length, False).radices) * (operands + 1) + max(operands, 1.4)
        return 1.05 * trips * length * 64 / config.port_bits
    # Only the first load and the last unload are not hidden behind a pass.
    passes = 2 * (operands + 1) << wrapping.halves
    exposed = min(short, wrapping.bits >> wrapping.halves) + wrapping.bits
    return passes * (wrapping.shape.length / config.pair_words + 100) + exposed / config.port_bits + 100
