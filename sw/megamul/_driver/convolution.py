"""Sums of convolutions modulo a prime: the fast schedule, for any length.

Every transfer rides on a pass. The last epoch of each operand, the point-wise products and the first epoch
of the inverse all happen in one visit to the cache. An operand that finds no room there is transformed
beforehand, and multiplied as it streams back in.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from megamul._driver import batches
from megamul._driver.device import Device
from megamul._driver.epochs import Epoch, plan_epochs
from megamul._driver.program import Program, Vector
from megamul_rtl.isa.field import SOLINAS, RootedField
from megamul_rtl.isa.layout import VectorLayout
from megamul_rtl.isa.rows.commands import MultiplyAdd, Place

_layout = lru_cache(maxsize=256)(VectorLayout)

_TOP_WORDS = 8
"""So many digits hold any carry that reaches them."""


@dataclass(frozen=True, eq=False)
class Spectrum:
    """A transformed vector in host memory, word for word as a large enough cache would hold it."""

    words: Vector


Operand = Vector | Spectrum
"""A vector may end early: the rest is zero."""


@dataclass(frozen=True, eq=False)
class _Factor:
    """An operand as the last epoch meets it: to be transformed at ``address``, or if None, a spectrum."""

    batches: Vector
    address: int | None

    @property
    def place(self) -> Place:
        return Place.WORDS if self.address is None else Place.CACHE


class Convolver:
    """Products of polynomials modulo x^``length`` − 1, or with ``negacyclic`` x^``length`` + 1."""

    def __init__(
        self, device: Device, length: int, *, negacyclic: bool = False, field: RootedField = SOLINAS
    ) -> None:
        self._device = device
        self._field = field
        self._length = length
        self._epochs = plan_epochs(length, device.config, negacyclic=negacyclic)
        self._layout = _layout(self._epochs[-1].batch_words, device.config.lanes)

    @property
    def places(self) -> NDArray[np.intp]:
        """Where a spectrum of 2^k points keeps its bit-reversed values: a pair's even ones come first."""
        lanes = self._device.config.lanes
        pair, word = np.divmod(np.arange(self._length), 2 * lanes)
        return np.asarray((2 * pair + word % 2) * lanes + word // 2)

    def spectrum(self, vector: Vector) -> Spectrum:
        return Spectrum(self._forward(vector, self._epochs))

    def coefficients(self, spectrum: Spectrum) -> Vector:
        """The inverse of ``spectrum``."""
        last, program = self._epochs[-1], self._program()
        for batch, values in enumerate(last.gather(spectrum.words)):
            batches.inverse(program, last, batch, values)
        return self._finish_inverse(program, self._length, None)

    def convolve(
        self,
        terms: Sequence[tuple[Operand, Operand]],
        count: int,
        *,
        digit_bits: int | None = None,
        keep_carry: bool = False,
    ) -> Vector:
        """The lowest ``count`` coefficients of the sum of the terms' products.

        With ``digit_bits``, coefficient i counts 2^(i·``digit_bits``), and the chip resolves the carries
        if it has all the words side by side. It then drops any carry past ``count`` digits. With
        ``keep_carry``, ``count`` must be the length, and that carry follows as further digits.
        """
        last = self._epochs[-1]
        factors = [self._factors(a, b, accumulating=index > 0) for index, (a, b) in enumerate(terms)]
        program = self._program()
        for batch in range(last.blocks):
            for index, (a, b) in enumerate(factors):
                self._accumulate(program, batch, a, b, addend=Place.CACHE if index else Place.NONE)
            batches.inverse(program, last, batch, None)
        if keep_carry and digit_bits and len(self._epochs) == self._layout.stride == 1:
            return self._digits_and_carry(program, digit_bits)
        return self._finish_inverse(program, count, digit_bits)

    def convolve_each(self, rows: Vector, factor: Vector, count: int, digit_bits: int) -> Vector:
        """The lowest ``count`` digits of each row's product with ``factor``, which is transformed once.

        The cache must hold two spectra, with their words side by side.
        """
        (epoch,), program, extent = self._epochs, self._program(), self._layout.extent
        batches.forward(program, epoch, 0, factor, address=extent)
        product = MultiplyAdd(words=extent, multiplier=Place.CACHE, multiplier_address=extent)
        for row in rows:
            batches.forward(program, epoch, 0, row, address=0)
            program.add(product)
            batches.inverse(program, epoch, 0, None)
            self._scale(program, count, digit_bits)
        return np.stack(self._device.run(program))[:, :count]

    def _digits_and_carry(self, program: Program, digit_bits: int) -> Vector:
        """The top coefficients also come as they are. What their digits lack of them is the carry."""
        top = min(self._length, max(_TOP_WORDS, program.config.pair_words))
        self._scale(program, self._length, digit_bits)
        self._scale(program, top, None, address=self._length - top)
        digits, words = self._device.run(program)
        pairs = zip(words.tolist(), digits[-top:].tolist(), strict=True)
        lack = sum(word - digit << place * digit_bits for place, (word, digit) in enumerate(pairs))
        carry = -(-lack >> top * digit_bits)  # rounding up restores what came from below
        more = [carry >> shift & (1 << digit_bits) - 1 for shift in range(0, 64, digit_bits)]
        return np.concatenate([digits, np.array(more, digits.dtype)])

    def _program(self) -> Program:
        program = Program(self._device.config)
        program.set_field(self._field)
        return program

    def _finish_inverse(self, program: Program, count: int, digit_bits: int | None) -> Vector:
        """Run a program that undoes the last epoch, and then undo the others."""
        *outer, last = self._epochs
        if not outer:
            stride = self._layout.stride
            self._scale(program, count * stride, digit_bits if stride == 1 else None)
            return self._device.run(program)[0][::stride][:count]

        vector = last.scatter(self._device.run(program))
        for epoch in reversed(outer):
            program = self._program()
            for batch, values in enumerate(epoch.gather(vector)):
                batches.inverse(program, epoch, batch, values)
                if epoch.blocks == 1:
                    self._scale(program, -(-count // epoch.columns) * epoch.width, None)
            vector = epoch.scatter(self._device.run(program))
        return vector[:count]

    def _forward(self, vector: Vector, epochs: Sequence[Epoch]) -> Vector:
        for epoch in epochs:
            program = self._program()
            for batch, values in enumerate(epoch.gather(vector)):
                batches.forward(program, epoch, batch, values, address=None)
            vector = epoch.scatter(self._device.run(program))
        return vector

    def _factors(self, a: Operand, b: Operand, *, accumulating: bool) -> tuple[_Factor, _Factor]:
        """Share out the cache. The sum lives at address 0, where the first term's operand may begin."""
        extent = self._layout.extent
        free = iter(range(extent * accumulating, self._device.config.cache_words - extent + 1, extent))
        first = self._factor(a, free)
        return first, first if b is a else self._factor(b, free)

    def _factor(self, operand: Operand, free: Iterator[int]) -> _Factor:
        *outer, last = self._epochs
        if not isinstance(operand, Spectrum):
            address = next(free, None)
            if address is not None:
                return _Factor(last.gather(self._forward(operand, outer)), address)
            operand = self.spectrum(operand)
        return _Factor(last.gather(operand.words), None)

    def _accumulate(self, program: Program, batch: int, a: _Factor, b: _Factor, addend: Place) -> None:
        for factor in (a,) if b is a else (a, b):
            if factor.address is not None:
                batches.forward(
                    program, self._epochs[-1], batch, factor.batches[batch], address=factor.address
                )
        command = MultiplyAdd(
            words=self._layout.extent,
            source=a.place,
            source_address=a.address or 0,
            multiplier=b.place,
            multiplier_address=b.address or 0,
            addend=addend,
            prime=self._field.loaded,
        )
        program.add(command, *(factor.batches[batch] for factor in (a, b) if factor.address is None))

    def _scale(self, program: Program, words: int, digit_bits: int | None, address: int = 0) -> None:
        """Divide so many words by the length, and send them."""
        command = MultiplyAdd(
            sink=Place.DIGITS if digit_bits else Place.WORDS,
            words=words + -words % program.config.pair_words,
            source_address=address,
            scalar=_inverse(self._length, self._field.modulus),
            prime=self._field.loaded,
            digit_bits=digit_bits or 0,
        )
        program.add(command)


@lru_cache(maxsize=256)
def _inverse(length: int, modulus: int) -> int:
    return pow(length, -1, modulus)
