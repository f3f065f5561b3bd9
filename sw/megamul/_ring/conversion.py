"""Arithmetic on each coefficient alone: linear combinations, and moves from one set of primes to another."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from megamul._driver.device import Device
from megamul._driver.program import Program, padded
from megamul_rtl.isa.commands import Load, MultiplyAdd, Place
from megamul_rtl.isa.layout import Words

_GUARD = 2**61 - 1
"""The modulus in which a conversion finds its excess. It is a prime that no transform can use."""

_Term = tuple[int | Words, int]
"""A cache address or words for the port, and what to multiply them by."""


def combine(device: Device, moduli: Sequence[int], rows: Words, scalar: int, plus: Words | None) -> Words:
    """``plus`` + ``scalar``·``rows``, each row under its modulus. ``rows`` need only lie below 2^62."""
    program, columns = Program(device.config), rows.shape[1]
    strips = _strips(device, columns, rows=1)
    for i, modulus in enumerate(moduli):
        for strip in strips:
            addend = None if plus is None else plus[i, strip]
            _Strip(program, strip).sum(modulus, [(rows[i, strip], scalar)], plus=addend)
    return np.concatenate(device.run(program)).reshape(len(moduli), -1)[:, :columns]


def convert(
    device: Device,
    rows: Words,
    source: tuple[int, ...],
    target: tuple[int, ...],
    *,
    before: int = 1,
    centred: bool = True,
) -> Words:
    """The residues modulo ``target`` of [``before``·x], where ``rows`` holds x modulo each of ``source``.

    With S the product of those k moduli, [y] is the number congruent to y modulo S that lies in (−S/2, S/2].
    For k > 1, one within k·S/2^61 above −S/2 may come out S too high. Unless ``centred``, which takes about
    2/k more cycles, it lies anywhere in [0, k·S).
    """
    return _convert(device, rows, source, target, before, 1, centred, None, None)


def divide(
    device: Device,
    rows: Words,
    source: tuple[int, ...],
    target: tuple[int, ...],
    *,
    numerator: int = 1,
    centred: bool = True,
    known: Words | None = None,
    plus: Words | None = None,
) -> Words:
    """``plus`` + (y − [y])/S modulo ``target``, for y = ``numerator``·x and the rest as in ``convert``.

    That is y/S rounded, or unless ``centred`` up to k less. ``known`` holds x modulo ``target``, and is not
    needed if those moduli divide the numerator.
    """
    inverse = pow(math.prod(source), -1, math.prod(target))
    scaled = None if known is None else (known, numerator * inverse)
    return _convert(device, rows, source, target, numerator, -inverse, centred, scaled, plus)


def _convert(
    device: Device,
    rows: Words,
    source: tuple[int, ...],
    target: tuple[int, ...],
    before: int,
    after: int,
    centred: bool,
    scaled: tuple[Words, int] | None,
    plus: Words | None,
) -> Words:
    """``after``·[``before``·x] + ``plus`` + the product of the two parts of ``scaled``.

    The sum of y_i·S/q_i, where y_i = x·(S/q_i)^−1 mod q_i, is x and up to k − 1 times S. To shed these, take
    that sum z for G·x instead, where G is the guard. With r = −z/S mod G, centred, (z + r·S)/G is whole,
    congruent to x, and at most S/2 + k·S/G in size.
    """
    count, whole, columns = len(source), math.prod(source), rows.shape[1]
    guard = _GUARD if centred and count > 1 else 1
    shares = _shares(source)
    # The chip's words are never negative. So one of them, r or the only y_i, is kept too high by ``bias``.
    bias = ((guard if count > 1 else whole) - 1) // 2 * centred
    weights = [*(share for share, _ in shares), *[whole] * (guard > 1)]
    weights += [-bias * weights[-1]] * centred
    matrix = [
        [weight * factor % p for weight in weights] for p in target for factor in [after * pow(guard, -1, p)]
    ]

    program, strips = Program(device.config), _strips(device, columns, rows=len(weights) + 1)
    width = _Strip(program, strips[0]).words
    *addresses, scratch = range(0, (len(weights) + 1) * width, width)
    if centred:
        program.add(Load(address=addresses[-1], words=width, source=Place.DIGITS), np.ones(width, np.uint32))
    offset = [(addresses[-1], bias)] * centred
    for columns_of_strip in strips:
        strip = _Strip(program, columns_of_strip, scratch)
        for row, q, (_, inverse), address in zip(rows, source, shares, addresses, strict=False):
            terms: list[_Term] = [(row[columns_of_strip], before * guard * inverse), *offset * (count == 1)]
            strip.sum(q, terms, address=address)
        if guard > 1:
            excess = [(address, -pow(q, -1, guard)) for address, q in zip(addresses, source, strict=False)]
            strip.sum(guard, [*excess, *offset], address=addresses[count])
        for j, p in enumerate(target):
            terms = list(zip(addresses, matrix[j], strict=True))
            if scaled:  # last, so that its words come in while the sum goes out
                terms.append((scaled[0][j, columns_of_strip], scaled[1]))
            strip.sum(p, terms, plus=None if plus is None else plus[j, columns_of_strip])
    sent = device.run(program)
    return np.stack([np.concatenate(sent[j :: len(target)])[:columns] for j in range(len(target))])


@lru_cache(maxsize=256)
def _shares(moduli: tuple[int, ...]) -> list[tuple[int, int]]:
    """For each modulus, the product of the others and its inverse."""
    whole = math.prod(moduli)
    return [(whole // q, pow(whole // q, -1, q)) for q in moduli]


def _strips(device: Device, columns: int, *, rows: int) -> list[slice]:
    """The fewest near-equal runs of columns, in whole pairs, of which the cache holds this many rows."""
    config = device.config
    pair = config.pair_words
    pairs, room = -(-columns // pair), config.cache_words // pair // rows
    if not room:
        raise ValueError(
            f"this modulus has too many primes for a cache of {config.cache_words:,} words: "
            f"with {config.lanes} lanes it needs {rows * pair:,}"
        )
    width = -(-pairs // -(-pairs // room)) * pair
    return [slice(start, min(start + width, pairs * pair)) for start in range(0, columns, width)]


class _Strip:
    """Adds commands on one run of columns to a program. Sums for the port build up at ``scratch``."""

    def __init__(self, program: Program, columns: slice, scratch: int = 0) -> None:
        self.words: int = columns.stop - columns.start
        self._program = program
        self._scratch = scratch

    def sum(
        self, modulus: int, terms: Sequence[_Term], *, plus: Words | None = None, address: int | None = None
    ) -> None:
        """Add up ``plus`` and the terms, one command each. Leave the sum at ``address``; if None, send it."""
        self._program.set_modulus(modulus)
        total = self._scratch if address is None else address
        addend = Place.NONE if plus is None else Place.WORDS
        streams = [] if plus is None else [plus]
        for number, (operand, scalar) in enumerate(terms, 1):
            sends = address is None and number == len(terms)
            if not isinstance(operand, int):
                streams.append(operand)
            command = MultiplyAdd(
                sink=Place.WORDS if sends else Place.CACHE,
                address=0 if sends else total,
                words=self.words,
                source=Place.CACHE if isinstance(operand, int) else Place.WORDS,
                source_address=operand if isinstance(operand, int) else 0,
                addend=addend,
                addend_address=total if addend == Place.CACHE else 0,
                scalar=scalar % modulus,
                prime=True,
            )
            self._program.add(command, *(padded(stream, self.words) for stream in streams))
            addend, streams = Place.CACHE, []
