"""Transforms of any length. One that does not fit a region goes through host memory.

An *epoch* splits each block of the vector into R shorter ones, by a pass over columns. The chip takes a
*strip* of R lines at a time, which lie a block's R-th apart, so the host hands the port a strided view and
copies nothing. The last blocks fit a region, and have their transforms, products and inverses in one visit.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import count, product
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from megamul._driver.device import Device
from megamul._driver.lines.program import LineShape, Passes, planned, run
from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.encoding import Command
from megamul_rtl.isa.layout import Words
from megamul_rtl.isa.lines.commands import CarryLines, Format, UnloadLines
from megamul_rtl.isa.lines.geometry import MIN_DEPTH, frequencies, geometry_of
from megamul_sim.backend import Slots

View = NDArray[Any]
"""Words in natural order, with any shape and strides. The last axis is a line."""

_FORMATS = {8: Format.WORDS, 2: Format.DIGITS_16}


class LongTransform:
    """Modulo x^``length`` − 1, or with ``negacyclic`` x^``length`` + 1. The length is at least four lines.

    An operand is a flat array of 64-bit words or 16-bit digits, which may end at any multiple of ``granule``.
    """

    def __init__(self, config: ChipConfig, length: int, negacyclic: bool) -> None:
        self._config, self.length = config, length
        self._geometry = geometry = geometry_of(config)
        self._turn = Fraction(negacyclic, 2)
        self._words = geometry.line_words(triple=length % 3 == 0)
        *self.radices, lines = _split((length // self._words).bit_length() - 1, geometry.depth)
        self._inner = LineShape(lines, self._words)
        self.granule = length // self.radices[0] if self.radices else self._words
        self._epoch = lru_cache(maxsize=16)(self._plan_epoch)
        self._visit = lru_cache(maxsize=8)(self._plan_visit)

    def spectrum(self, device: Device, operand: View) -> Words:
        """The values at the roots, in natural order."""
        words = self._last_blocks(device, [operand], inverse=False).view(np.uint64)
        values = np.empty(self.length, np.uint64)
        values[self._frequencies()] = words
        return values

    def coefficients(self, device: Device, spectrum: Words) -> Words:
        """The inverse of ``spectrum``."""
        words = run(device, self._visit((), Format.WORDS, True), [spectrum[self._frequencies()]])
        return self._back(device, words.view(np.uint64), to_epoch=0).ravel()

    def convolve(self, device: Device, operands: Sequence[View]) -> Words:
        """The product of two operands, or the square of one."""
        words = self._last_blocks(device, operands, inverse=True).view(np.uint64)
        return self._back(device, words, to_epoch=0).ravel()

    def carried_lines(self, device: Device, operands: Sequence[View]) -> NDArray[np.uint16]:
        """That product, if it has epochs, as 16-bit digits in natural order, for the lines that it fills.

        The lines of a strip are not neighbours, so each has its own tail of what it carries out.
        """
        filled = min(self.radices[0], (len(operands[0]) + len(operands[-1])) // self.granule)
        words = self._back(
            device, self._last_blocks(device, operands, inverse=True).view(np.uint64), to_epoch=1
        )
        digits = run(device, self._epoch(0, filled, Format.DIGITS_16, True), [self._strips(words, 0)])
        return (
            digits.view(np.uint16)
            .reshape(-1, filled, self._words + self._geometry.tail_digits)
            .swapaxes(0, 1)
        )

    def _last_blocks(self, device: Device, operands: Sequence[View], *, inverse: bool) -> NDArray[np.uint8]:
        if not self.radices:
            filled = tuple(len(operand) // self._words for operand in operands)
            return run(device, self._visit(filled, _FORMATS[operands[0].itemsize], inverse), operands)
        vectors = [self._forward(device, operand) for operand in operands]
        blocks = [vector[place] for place in np.ndindex(vectors[0].shape[:2]) for vector in vectors]
        return run(device, self._visit((self._inner.lines,) * len(operands), Format.WORDS, inverse), blocks)

    def _forward(self, device: Device, operand: View) -> View:
        filled = len(operand) // self.granule
        strips = operand.reshape(filled, -1, self._words).swapaxes(0, 1)
        vector = self._natural(
            run(device, self._epoch(0, filled, _FORMATS[operand.itemsize], False), [strips]), 0
        )
        for epoch, radix in list(enumerate(self.radices))[1:]:
            strips = vector.reshape(*vector.shape[:2], radix, -1, self._words).swapaxes(2, 3)
            vector = self._natural(
                run(device, self._epoch(epoch, radix, Format.WORDS, False), [strips]), epoch
            )
        return vector

    def _back(self, device: Device, vector: View, *, to_epoch: int) -> View:
        vector = vector.reshape(prod(self.radices), 1, -1, self._words)
        for epoch in reversed(range(to_epoch, len(self.radices))):
            commands = self._epoch(epoch, self.radices[epoch], Format.WORDS, True)
            vector = self._natural(run(device, commands, [self._strips(vector, epoch)]), epoch)
        return vector

    def _strips(self, vector: View, epoch: int) -> View:
        """Of a vector whose first axis counts the blocks that this epoch makes."""
        return vector.reshape(-1, self.radices[epoch], *vector.shape[1:]).transpose(0, 2, 3, 1, 4)

    def _natural(self, strips: NDArray[np.uint8], epoch: int) -> View:
        """An epoch's output, with an axis for its blocks, for their R parts, and for the lines of those."""
        shape = prod(self.radices[:epoch]), -1, self.radices[epoch], self._words
        return strips.view(np.uint64).reshape(shape).swapaxes(1, 2)

    def _frequencies(self) -> NDArray[np.intp]:
        """The natural place of each word of a spectrum."""
        places, weight = np.zeros(1, np.intp), 1
        for radix in (*self.radices, self._inner.lines):
            places, weight = np.add.outer(places, weight * np.arange(radix)).ravel(), weight * radix
        return np.add.outer(places, weight * frequencies(self._geometry, self._inner.triple)).ravel()

    def _turns(self, epochs: int) -> Iterator[Fraction]:
        """Of each block that so many epochs make."""
        for parts in product(*map(range, self.radices[:epochs])):
            turn = self._turn
            for part, radix in zip(parts, self.radices, strict=False):
                turn = (turn + part) / radix
            yield turn

    def _slots(self, lines: int) -> Iterator[int]:
        """First lines, in the two regions in turn, and round each region."""
        region = self._geometry.region_lines
        return (n % 2 * region + n // 2 * lines % region for n in count())

    def _plan_epoch(self, epoch: int, filled: int, format: Format, inverse: bool) -> Slots:
        """``filled`` and ``format`` describe the side that is nearer the coefficients."""
        shape = LineShape(self.radices[epoch], self._words)
        strips = self.length // (prod(self.radices[: epoch + 1]) * self._words)
        slots, commands = self._slots(shape.lines), []

        @lru_cache(maxsize=128)
        def strip(turn: Fraction, line: int) -> list[Command]:
            passes, unload = (
                Passes(self._config, shape, turn),
                UnloadLines(triple=shape.triple, line=line, lines=shape.lines),
            )
            if not inverse:
                return [shape.load(line, filled, format), passes.columns(line, filled, inverse=False), unload]
            carries = [
                CarryLines(triple=shape.triple, line=line + k, lines=1, format=format) for k in range(filled)
            ]
            taken = [
                shape.load(line, shape.lines, Format.WORDS),
                passes.columns(line, shape.lines, inverse=True),
            ]
            return [*taken, *([unload] if format == Format.WORDS else carries)]

        for turn in self._turns(epoch):
            for _ in range(strips):
                commands += strip(turn, next(slots))
        return planned(self._config, commands)

    def _plan_visit(self, filled: tuple[int, ...], format: Format, inverse: bool) -> Slots:
        """Transform an operand for each of ``filled``, or else load a spectrum. ``inverse`` multiplies."""
        shape, slots = self._inner, self._slots(self._inner.lines)
        commands: list[Command] = []
        for turn in self._turns(len(self.radices)):
            passes, lines = Passes(self._config, shape, turn), [next(slots) for _ in filled or [0]]
            for line, part in zip(lines, filled, strict=False):
                commands += [shape.load(line, part, format), *passes.forward(line, part)]
            if not filled:
                commands.append(shape.load(lines[0], shape.lines, format))
            if inverse:
                commands += passes.inverse(lines[-1], times=lines[0] if filled else None)
            commands.append(UnloadLines(triple=shape.triple, line=lines[-1], lines=shape.lines))
        return planned(self._config, commands)


long_transform = lru_cache(maxsize=64)(LongTransform)


def _split(bits: int, most: int) -> list[int]:
    """2^``bits`` lines as the fewest near-equal radices.

    The last is the smallest: with room for two blocks in a region, one can leave while the next arrives.
    """
    parts = -(-bits // most)
    assert bits >= MIN_DEPTH * parts
    return [1 << (bits + part) // parts for part in reversed(range(parts))]
