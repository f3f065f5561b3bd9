"""A trace as programs for one chip: made once, and then run on any operands of the same shapes."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from megamul._driver.convolution import Convolver, Spectrum
from megamul._driver.device import Device
from megamul._driver.field import field_with_root
from megamul._driver.program import Vector, padded
from megamul._ring.placement import PlacedCommand, place, rows_needed
from megamul._ring.rows import ChangeDomain, Operation, Passage, Trace, Value
from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.encoding import encode
from megamul_rtl.isa.layout import Words
from megamul_rtl.isa.rows.commands import SetModulus, Transform
from megamul_rtl.isa.rows.constants import modulus_constants, transform_constants
from megamul_sim.backend import Data, Packets, Slots

_RUN_WORDS = 1 << 21
"""A program ends once it has sent this much, so that the host can let go of the rows that it is done with."""


class _Piece(NamedTuple):
    """Some columns of a row in host memory, or if None, all."""

    number: int
    words: int
    columns: slice | None
    by_halves: bool = False
    """A first butterfly pass takes a row of the cache from each half in turn."""


class _Exchange:
    """Commands that need nothing of what they send."""

    def __init__(self) -> None:
        self.commands = bytearray()
        self.numbers: list[int] = []
        """The rows that they take."""
        self.views: list[tuple[int, _Piece]] = []
        """Those that are not taken whole and in order, by their places in that list."""
        self.gives: list[_Piece] = []
        self.sent: set[int] = set()


class _Fed(NamedTuple):
    commands: bytearray
    data: list[Words]

    def streams(self) -> tuple[Slots, Data]:
        return np.frombuffer(self.commands, np.uint32), self.data

    def results(self, packets: Packets) -> list[Vector]:
        return [packet.view(np.uint64) for packet in packets]


class RingPlan:
    """``run`` takes the trace's first values, and returns all by their numbers: at least the ``wanted``."""

    def __init__(self, trace: Trace, wanted: set[Value]) -> None:
        self._config, self._length = trace.config, trace.ring.length
        self._memory: list[Words | None] = [None] * trace.values
        for value, words in trace.constants.items():
            self._memory[value.number] = words
        self._steps: list[_Exchange | ChangeDomain] = []
        self._modulus = self._tables = 0

        passages = list(_passages(trace))
        needed, needed_after = set(wanted), []
        for passage in reversed(passages):
            needed_after.append({each.result for each in passage.operations} & needed)
            needed.update(operand for each in passage.operations for operand in each.operands)
        for passage, results in zip(passages, reversed(needed_after), strict=True):
            first, slots = passage.operations[0], self._config.cache_words // self._length
            if passage.columnwise:
                self._add_strips(passage.operations, results)
            elif trace.transforms_fit:
                self._add(place(passage.operations, results, slots=slots, width=self._length, strip=None))
            elif isinstance(first, ChangeDomain):
                self._steps.append(first)

        last_use = {number: index for index, step in enumerate(self._steps) for number in _taken(step)}
        self._done_with: list[list[int]] = [[] for _ in self._steps]
        for number in last_use.keys() - {value.number for value in wanted}:
            self._done_with[last_use[number]].append(number)

    def run(self, device: Device, given: Sequence[Words]) -> list[Words]:
        memory: list[Words] = [*given, *self._memory[len(given) :]]  # type: ignore[list-item]
        for step, done_with in zip(self._steps, self._done_with, strict=True):
            if isinstance(step, _Exchange):
                self._exchange(device, step, memory)
            else:
                memory[step.result.number] = self._in_epochs(device, step, memory[step.source.number])
            for number in done_with:
                memory[number] = _NOTHING
        return memory

    def _exchange(self, device: Device, run: _Exchange, memory: list[Words]) -> None:
        data = [memory[number] for number in run.numbers]
        for index, (_, _, part, by_halves) in run.views:
            row = data[index]
            data[index] = row.reshape(2, -1, self._config.lanes).swapaxes(0, 1) if by_halves else row[part]
        packets = device.run(_Fed(run.commands, data))
        for (number, words, part, _), packet in zip(run.gives, packets, strict=True):
            if part is None:
                memory[number] = packet if len(packet) == words else packet[:words]
                continue
            if not part.start:
                memory[number] = np.empty(words, np.uint64)
            memory[number][part] = packet[: part.stop - part.start]

    def _in_epochs(self, device: Device, step: ChangeDomain, row: Words) -> Words:
        """For any cache and any length."""
        field = field_with_root(step.modulus, 2 * self._length)
        convolver = Convolver(device, self._length, negacyclic=step.negacyclic, field=field)
        if not step.inverse:
            return convolver.spectrum(row[: self._length]).words
        return padded(convolver.coefficients(Spectrum(row))[: step.result.words], step.result.words)

    def _add_strips(self, operations: Sequence[Operation], wanted: set[Value]) -> None:
        """The fewest near-equal strips, in whole pairs, of which the cache holds all the rows."""
        pair, words = self._config.pair_words, operations[0].result.words
        pairs, room = words // pair, max(1, self._config.cache_words // pair // rows_needed(operations))
        width = -(-pairs // -(-pairs // room)) * pair
        by_size: dict[int, list[PlacedCommand]] = {}
        for start in range(0, words, width):
            if (size := min(width, words - start)) not in by_size:
                slots = self._config.cache_words // width
                by_size[size] = place(operations, wanted, slots=slots, width=width, strip=size)
            self._add(by_size[size], None if size == words else slice(start, start + size))

    def _add(self, placed: Sequence[PlacedCommand], columns: slice | None = None) -> None:
        computing = [each for each in placed if each.modulus]
        transforms = (
            any(isinstance(each.command, Transform) for each in group)
            for _, group in groupby(computing, key=lambda each: each.modulus)
        )
        previous = None
        for command, modulus, takes, gives in placed:
            run = self._open_run(takes)
            if modulus and modulus != previous:
                self._set_modulus(run, previous := modulus, tables=next(transforms))
            run.commands += encode([command])
            if takes:
                by_halves = isinstance(command, Transform) and not command.inverse
                self._take(run, _Piece(takes.number, takes.words, columns, by_halves))
            if gives:
                run.gives.append(_Piece(gives.number, gives.words, columns))
                run.sent.add(gives.number)

    def _open_run(self, takes: Value | None) -> _Exchange:
        run = self._steps[-1] if self._steps else None
        if not isinstance(run, _Exchange):
            self._modulus = self._tables = 0
        elif not (takes and takes.number in run.sent) and len(run.sent) * self._length < _RUN_WORDS:
            return run
        self._steps.append(run := _Exchange())
        return run

    def _set_modulus(self, run: _Exchange, modulus: int, *, tables: bool) -> None:
        tables &= modulus != self._tables
        if tables or modulus != self._modulus:
            constants = _constants(self._config, modulus, 2 * self._length * tables)
            run.commands += encode([SetModulus(words=len(constants))])
            self._take(run, self._constant(constants))
            self._modulus, self._tables = modulus, modulus if tables else self._tables

    def _take(self, run: _Exchange, piece: _Piece) -> None:
        if piece.columns or piece.by_halves:
            run.views.append((len(run.numbers), piece))
        run.numbers.append(piece.number)
        words = piece.columns.stop - piece.columns.start if piece.columns else piece.words
        if missing := -2 * words % self._config.beat_slots // 2:
            run.numbers.append(self._constant(np.zeros(missing, np.uint64)).number)

    def _constant(self, words: Words) -> _Piece:
        self._memory.append(words)
        return _Piece(len(self._memory) - 1, len(words), None)


_NOTHING = np.empty(0, np.uint64)


def _passages(trace: Trace) -> Iterator[Passage]:
    """Columnwise work joins its neighbours if whole rows fit. If transforms do not, each stands alone."""
    if not trace.transforms_fit:
        operations = (operation for passage in trace.passages for operation in passage.operations)
        for _, group in groupby(operations, lambda o: o if isinstance(o, ChangeDomain) else o.result.words):
            alike = list(group)
            yield Passage(not isinstance(alike[0], ChangeDomain), alike)
        return
    slots = trace.config.cache_words // trace.ring.length
    passages = (passage for passage in trace.passages if passage.operations)
    for apart, neighbours in groupby(passages, lambda s: s.columnwise and rows_needed(s.operations) > slots):
        if apart:
            yield from neighbours
        else:
            yield Passage(False, [operation for passage in neighbours for operation in passage.operations])


def _taken(step: _Exchange | ChangeDomain) -> list[int]:
    return step.numbers if isinstance(step, _Exchange) else [step.source.number]


@lru_cache(maxsize=1024)
def _constants(config: ChipConfig, modulus: int, order: int) -> Words:
    """With the tables of a root of this order, unless that is 0."""
    if not order:
        return np.array(modulus_constants(config, modulus), np.uint64)
    root = field_with_root(modulus, order).root
    return np.array(transform_constants(config, modulus, root, order), np.uint64)
