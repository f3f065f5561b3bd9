"""Products of numbers that fit a region, in digits of three bytes. The host only moves bytes."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from megamul._driver.device import Device
from megamul._driver.lines.program import LineShape, Passes, planned, run
from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.encoding import COMMAND_BEATS, Command, encode, field_offsets
from megamul_rtl.isa.lines.commands import FIELD_BITS, CarryLines, Format, JoinLines
from megamul_rtl.isa.lines.geometry import geometry_of
from megamul_sim.backend import Slots

Bytes = NDArray[np.uint8]
Operands = Sequence[Sequence[Bytes]]
"""Two numbers, or one to square, each as the pieces of its bytes. Only the first one's load is not hidden
behind a pass, so it is best the shorter."""

DIGITS = Format.DIGITS_24
_CYCLIC, _NEGACYCLIC = Fraction(0), Fraction(1, 2)
_COMMAND_BYTES = 4 * COMMAND_BEATS
_TOP_BYTES, _TOP_OFFSET = FIELD_BITS["top"] // 8, field_offsets(FIELD_BITS)["top"]
_ZEROS = np.zeros(1 << 12, np.uint8)  # more than the longest line of digits


def cyclic(device: Device, shape: LineShape, operands: Operands) -> Bytes:
    """The product with x = 2^24 put in after reducing it modulo x^n − 1: the product itself, if that fits."""
    lines, data = _in_lines(shape, operands)
    return run(device, _cyclic(device.config, shape, lines), data)


def by_halves(device: Device, shape: LineShape, plus: Operands, minus: Operands) -> Bytes:
    """The product of ``plus`` modulo x^n − 1 and that of ``minus`` modulo x^n + 1, after ``JoinLines``.

    The digits of the first wait on the host while the second takes both regions.
    """
    config, size = device.config, DIGITS.bytes * shape.length
    plus_lines, plus_data = _in_lines(shape, plus)
    minus_lines, minus_data = (plus_lines, plus_data) if minus is plus else _in_lines(shape, minus)
    first = run(device, _both_forward(config, shape, plus_lines, minus_lines), plus_data + minus_data)
    inverse, joins = _second_inverse(config, shape, len(minus) == 1)
    top = int.from_bytes(first[size : size + _TOP_BYTES].data, "little") << _TOP_OFFSET
    ending = (joins | top | top << 8 * _COMMAND_BYTES).to_bytes(2 * _COMMAND_BYTES, "little")
    return run(device, np.frombuffer(inverse + ending, np.uint32), [first[:size]])


def _in_lines(shape: LineShape, operands: Operands) -> tuple[tuple[int, ...], list[Bytes]]:
    """The lines of each operand, and views that fill them."""
    line_bytes, lines = DIGITS.bytes * shape.line_words, []
    data: list[Bytes] = []
    for pieces in operands:
        size = sum(map(len, pieces))
        count = -(-size // line_bytes) or 1
        lines.append(count)
        data += *pieces, _ZEROS[: count * line_bytes - size]
    return tuple(lines), data


@lru_cache(maxsize=1024)
def _cyclic(config: ChipConfig, shape: LineShape, lines: tuple[int, ...]) -> Slots:
    passes, slots = Passes(config, shape, _CYCLIC), [0, geometry_of(config).region_lines][: len(lines)]
    commands: list[Command] = []
    for slot, filled in zip(slots, lines, strict=True):
        commands += [shape.load(slot, filled, DIGITS), *passes.forward(slot, filled)]
    commands += passes.inverse(slots[-1], times=0)
    filled = min(shape.lines, lines[0] + lines[-1])
    return planned(config, [*commands, CarryLines(triple=shape.triple, line=slots[-1], lines=filled)])


@lru_cache(maxsize=256)
def _both_forward(
    config: ChipConfig, shape: LineShape, plus: tuple[int, ...], minus: tuple[int, ...]
) -> Slots:
    """The first half, and the spectra of the second. The last of those is in the second region.

    While one operand of a product is transformed, the other region must be both emptied and filled. It can do
    both at once in different lines, so those transfers go in parts.
    """
    second = geometry_of(config).region_lines
    square = len(plus) == 1
    passes, result = Passes(config, shape, _CYCLIC), 0 if square else second
    commands: list[Command] = []
    for slot, filled in zip((0, second), plus, strict=False):
        commands += [shape.load(slot, filled, DIGITS), *passes.forward(slot, filled)]
    commands += passes.inverse(result, times=0, parts=1 if square else 2)
    quarter = shape.lines // 4
    commands += [
        CarryLines(triple=shape.triple, line=result + k, lines=quarter, first=k == 0, last=k == 3 * quarter)
        for k in range(0, shape.lines, quarter)
    ]
    for slot, filled in zip([0, second][square:], minus, strict=True):
        commands += _load_in_parts(shape, slot, filled, quarter)
        commands += Passes(config, shape, _NEGACYCLIC).forward(slot, filled)
    return planned(config, commands)


@lru_cache(maxsize=64)
def _second_inverse(config: ChipConfig, shape: LineShape, square: bool) -> tuple[bytes, int]:
    """That inverse, and the bits of the two joins but for their ``top``.

    Meanwhile the first half's digits come back, to the lines that the other spectrum leaves.
    """
    second, parts = geometry_of(config).region_lines, 1 if square else 2
    inverse = Passes(config, shape, _NEGACYCLIC).inverse(second, times=second * square, parts=parts)
    commands = planned(config, [*inverse, *_load_in_parts(shape, 0, shape.lines, shape.lines // parts)])
    lower = JoinLines(triple=shape.triple, line=second, lines=shape.lines, other_line=0)
    return commands.tobytes(), int.from_bytes(encode([lower, replace(lower, last=True)]), "little")


def _load_in_parts(shape: LineShape, line: int, lines: int, part: int) -> list[Command]:
    return [shape.load(line + k, min(part, lines - k), DIGITS) for k in range(0, lines, part)]
