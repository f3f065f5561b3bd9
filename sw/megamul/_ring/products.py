"""Several sums of products modulo one prime and x^N ± 1, which share their operands' transforms."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from megamul._driver.convolution import Convolver, Spectrum
from megamul._driver.device import Device
from megamul._driver.field import field_with_root
from megamul._driver.program import Program, padded
from megamul._ring.conversion import combine
from megamul_rtl.isa.commands import MultiplyAdd, Place, Transform
from megamul_rtl.isa.layout import Words


@dataclass(frozen=True, eq=False)
class Coefficients:
    """At most N words below 2^62; the rest are zero. One object is transformed once, however often used."""

    words: Words
    reduced: bool = True
    """Whether they lie below the prime already."""


class Product(NamedTuple):
    total: int
    """The number of the sum that it belongs to. The sums are numbered from 0, in the order of their ends."""
    a: Coefficients
    b: Coefficients | Spectrum


class _Step(NamedTuple):
    """A product with the slots, of N words each, that hold its parts."""

    product: Product
    loads: list[tuple[Coefficients, int]]
    a: int
    b: int | None
    total: int
    first: bool
    last: bool


class Products:
    """Works modulo ``prime`` and x^``length`` − 1, or with ``negacyclic`` x^``length`` + 1."""

    def __init__(self, device: Device, prime: int, length: int, *, negacyclic: bool) -> None:
        self._device = device
        self._prime = prime
        self._length = length
        self._negacyclic = negacyclic
        self._field = field_with_root(prime, 2 * length)
        self._convolver = Convolver(device, length, negacyclic=negacyclic, field=self._field)

    def spectrum(self, words: Words) -> Spectrum:
        return self._convolver.spectrum(words)

    def sums(
        self,
        products: Sequence[Product],
        words: int,
        *,
        factor: Spectrum | None = None,
        scalar: int = 1,
        plus: Sequence[Words | None] | None = None,
    ) -> list[Words]:
        """The lowest ``words`` coefficients of ``plus`` + ``scalar``·``factor``·sum, for each sum.

        The products are formed in their order, which decides how many spectra must be in the cache at once.
        """
        config, steps = self._device.config, _allocate(products)
        addends = plus or [None] * (products[-1].total + 1)
        slots = 1 + max(max(step.a, step.b or 0, step.total) for step in steps)
        if self._length < config.pair_words or slots * self._length > config.cache_words:
            return self._through_host(products, words, factor, scalar, addends)

        program = Program(config)
        program.set_field(self._field)
        for step in steps:
            for operand, slot in step.loads:
                self._forward(program, operand, slot * self._length)
            self._accumulate(program, step)
            if step.last:
                self._send(
                    program, step.total * self._length, words, factor, scalar, addends[step.product.total]
                )
        return [sent[:words] for sent in self._device.run(program)]

    def _transform(self, address: int, *, inverse: bool = False, words: int = 0) -> Transform:
        return Transform(
            address=address,
            length=self._length,
            stages=self._length.bit_length() - 1,
            inverse=inverse,
            negacyclic=self._negacyclic,
            source=Place.WORDS if words else Place.CACHE,
            words=words,
            prime=True,
        )

    def _forward(self, program: Program, operand: Coefficients, address: int) -> None:
        if operand.reduced:
            words = padded(operand.words, program.config.pair_words)
            program.add(self._transform(address, words=len(words)), words)
        else:
            reduction = MultiplyAdd(address=address, words=self._length, source=Place.WORDS, prime=True)
            program.add(reduction, padded(operand.words, self._length))
            program.add(self._transform(address))

    def _accumulate(self, program: Program, step: _Step) -> None:
        length, b = self._length, step.product.b
        command = MultiplyAdd(
            address=step.total * length,
            words=length,
            source_address=step.a * length,
            multiplier=Place.WORDS if step.b is None else Place.CACHE,
            multiplier_address=(step.b or 0) * length,
            addend=Place.NONE if step.first else Place.CACHE,
            addend_address=0 if step.first else step.total * length,
            prime=True,
        )
        program.add(command, *([b.words] if isinstance(b, Spectrum) else []))

    def _send(
        self,
        program: Program,
        address: int,
        words: int,
        factor: Spectrum | None,
        scalar: int,
        plus: Words | None,
    ) -> None:
        length, pair = self._length, program.config.pair_words
        if factor:
            weighting = MultiplyAdd(
                address=address, words=length, source_address=address, multiplier=Place.WORDS, prime=True
            )
            program.add(weighting, factor.words)
        program.add(self._transform(address, inverse=True))
        scaling = MultiplyAdd(
            sink=Place.WORDS,
            words=words + -words % pair,
            source_address=address,
            addend=Place.NONE if plus is None else Place.WORDS,
            scalar=scalar * pow(length, -1, self._prime) % self._prime,
            prime=True,
        )
        program.add(scaling, *([] if plus is None else [padded(plus, pair)]))

    def _through_host(
        self,
        products: Sequence[Product],
        words: int,
        factor: Spectrum | None,
        scalar: int,
        plus: Sequence[Words | None],
    ) -> list[Words]:
        """For any cache and any length: every spectrum waits in host memory."""

        def scaled(row: Words, by: int, addend: Words | None = None) -> Words:
            addends = None if addend is None else addend[None]
            return combine(self._device, [self._prime], row[None], by, addends)[0]  # type: ignore[no-any-return]

        spectra: dict[Coefficients | Spectrum, Spectrum] = {}
        for operand in dict.fromkeys(operand for _, a, b in products for operand in (a, b)):
            if isinstance(operand, Spectrum):
                spectra[operand] = operand
            else:
                spectra[operand] = self.spectrum(
                    operand.words if operand.reduced else scaled(operand.words, 1)
                )
        results = []
        for number, addend in enumerate(plus):
            terms = [(spectra[a], spectra[b]) for total, a, b in products if total == number]
            row = self._convolver.convolve(terms, self._length if factor else words)
            if factor:
                row = self._convolver.convolve([(row, factor)], words)
            results.append(row if scalar == 1 and addend is None else scaled(row, scalar, addend))
        return results


def _allocate(products: Sequence[Product]) -> list[_Step]:
    """Give each operand and each sum the lowest free slot, from its first use to its last."""
    last_use = {part: index for index, product in enumerate(products) for part in product}
    slots: dict[object, int] = {}

    def place(part: object) -> int:
        slots[part] = next(slot for slot in count() if slot not in slots.values())
        return slots[part]

    steps = []
    for index, product in enumerate(products):
        operands = [part for part in dict.fromkeys((product.a, product.b)) if isinstance(part, Coefficients)]
        loads = [(operand, place(operand)) for operand in operands if operand not in slots]
        a, b = slots[product.a], slots.get(product.b)
        for operand in operands:
            if last_use[operand] == index:  # a new sum may overwrite it at once
                del slots[operand]
        first, last = product.total not in slots, last_use[product.total] == index
        total = place(product.total) if first else slots[product.total]
        if last:
            del slots[product.total]
        steps.append(_Step(product, loads, a, b, total, first, last))
    return steps
