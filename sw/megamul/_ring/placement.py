"""Gives a trace's values their places in the cache, and so turns its operations into commands.

When the cache is full, the value that is needed last makes room (Belady's rule). No command takes more than
one vector from the port, so the host never has to interleave two.
"""

import dataclasses
from collections import Counter, defaultdict, deque
from collections.abc import Container, Sequence
from itertools import accumulate
from typing import NamedTuple

from megamul._ring.rows import Accumulate, ChangeDomain, Operation, Value
from megamul_rtl.isa.encoding import Command
from megamul_rtl.isa.rows.commands import Load, MultiplyAdd, Place, Transform, Unload

_WORTH_KEEPING = 3
"""Uses from which it is quicker to load a vector than to stream it each time."""


class PlacedCommand(NamedTuple):
    """A command, the modulus that it needs, and what crosses the port for it."""

    command: Command
    modulus: int | None = None
    takes: Value | None = None
    gives: Value | None = None


def rows_needed(operations: Sequence[Operation]) -> int:
    """How many rows the cache must hold at once, so that none has to leave it before its last use."""
    uses = Counter(operand for operation in operations for operand in operation.operands)
    first = {operation.result: index for index, operation in enumerate(operations)}
    last: dict[Value, int] = {}
    for index, operation in enumerate(operations):
        for operand in operation.operands:
            if uses[operand] >= _WORTH_KEEPING:
                first.setdefault(operand, index)
            last[operand] = index
    changes = [0] * len(operations)
    for value in first.keys() & last.keys():
        changes[first[value]] += 1
        changes[last[value]] -= 1
    return 1 + max(1, *accumulate(changes))  # and one for an operand that is loaded to be used at once


def place(
    operations: Sequence[Operation], wanted: Container[Value], *, slots: int, width: int, strip: int | None
) -> list[PlacedCommand]:
    """Commands that start with every operand in host memory, and leave the ``wanted`` results there.

    The cache is cut into at least two ``slots`` of ``width`` words. A ``strip`` is that much of each row.
    """
    cache = _Cache(operations, wanted, slots, width, strip)
    for operation in operations:
        if isinstance(operation, Accumulate):
            cache.accumulate(operation)
        else:
            cache.transform(operation)
    return cache.placed


class _Cache:
    def __init__(
        self,
        operations: Sequence[Operation],
        wanted: Container[Value],
        slots: int,
        width: int,
        strip: int | None,
    ) -> None:
        self.placed: list[PlacedCommand] = []
        self._wanted, self._width, self._strip = wanted, width, strip
        self._free = list(range((slots - 1) * width, -1, -width))
        self._addresses: dict[Value, int] = {}
        self._only_here: set[Value] = set()
        self._unread: dict[Value, int] = {}
        """The command that made each of these could still be told to send it in place of writing it."""
        self._uses: defaultdict[Value, deque[int]] = defaultdict(deque)
        for index, operation in enumerate(operations):
            for operand in set(operation.operands):
                self._uses[operand].append(index)

    def accumulate(self, operation: Accumulate) -> None:
        result, modulus, source, multiplier, addend = operation
        operands = operation.operands
        missing = [each for each in operands if each not in self._addresses]
        once = [each for each in missing if operands.count(each) == 1 and not self._pays(each, operands)]
        streamed = min(once, key=lambda each: len(self._uses[each]), default=None)
        if len(set(operands)) > len(self._free) + len(self._addresses) and not streamed:
            streamed = missing[-1]
        for operand in missing:
            if operand is not streamed and operand not in self._addresses:
                self._load(operand, operands)

        def where(operand: Value | int | None) -> tuple[Place, int]:
            if not isinstance(operand, Value):
                return Place.NONE, 0
            return (Place.WORDS, 0) if operand is streamed else (Place.CACHE, self._addresses[operand])

        places = where(source), where(multiplier), where(addend)
        self._read(operands)
        sends = not self._uses[result] and result in self._wanted
        address = 0 if sends else self._room(())
        command = MultiplyAdd(
            sink=Place.WORDS if sends else Place.CACHE,
            address=address,
            words=self._words(result),
            source=places[0][0],
            source_address=places[0][1],
            multiplier=places[1][0],
            multiplier_address=places[1][1],
            addend=places[2][0],
            addend_address=places[2][1],
            scalar=multiplier if isinstance(multiplier, int) else 1,
            prime=True,
        )
        self.placed.append(PlacedCommand(command, modulus, streamed, result if sends else None))
        if not sends:
            self._made(result, address, can_send=True)

    def transform(self, operation: ChangeDomain) -> None:
        """Coefficients would leave an inverse one out of order, so they are sent by the next command."""
        result, modulus, source, negacyclic, inverse = operation
        if source not in self._addresses and self._pays(source, ()):
            self._load(source, ())
        origin = self._addresses.get(source)
        self._read([source])
        address, length = self._room(()), self._width
        streams = origin is None and source.words == length
        if origin is None and not streams:
            self.placed.append(PlacedCommand(Load(address=address, words=source.words), takes=source))
        elif origin is not None and origin != address:
            copy = MultiplyAdd(address=address, words=source.words, source_address=origin, prime=True)
            self.placed.append(PlacedCommand(copy, modulus))
        if source.words < length:
            zeros = Load(address=address + source.words, words=length - source.words, source=Place.NONE)
            self.placed.append(PlacedCommand(zeros))
        command = Transform(
            address=address,
            length=length,
            stages=length.bit_length() - 1,
            inverse=inverse,
            negacyclic=negacyclic,
            source=Place.WORDS if streams else Place.CACHE,
            words=length * streams,
            prime=True,
        )
        self.placed.append(PlacedCommand(command, modulus, source if streams else None))
        self._made(result, address, can_send=not inverse)

    def _words(self, value: Value) -> int:
        return self._strip or value.words

    def _pays(self, value: Value, busy: Container[Value]) -> bool:
        """Whether to load it now for later, which must put out nothing that is needed as soon."""
        uses = self._uses[value]
        if len(uses) < _WORTH_KEEPING:
            return False
        others = (self._uses[each][0] for each in self._addresses if each not in busy)
        return len(self._free) > 1 or max(others, default=0) > uses[_WORTH_KEEPING - 1]

    def _load(self, value: Value, busy: Container[Value]) -> None:
        address = self._addresses[value] = self._room(busy)
        self.placed.append(PlacedCommand(Load(address=address, words=self._words(value)), takes=value))

    def _read(self, operands: Sequence[Value]) -> None:
        for operand in dict.fromkeys(operands):
            self._uses[operand].popleft()
            self._unread.pop(operand, None)
            if not self._uses[operand] and operand in self._addresses:
                self._release(operand)

    def _made(self, value: Value, address: int, *, can_send: bool) -> None:
        self._addresses[value] = address
        self._only_here.add(value)
        if can_send:
            self._unread[value] = len(self.placed) - 1
        if not self._uses[value]:
            self._release(value)

    def _room(self, busy: Container[Value]) -> int:
        """The slot that came free last, so that a transform whose source is done with stays in place."""
        if not self._free:
            idle = (value for value in self._addresses if value not in busy)
            self._release(max(idle, key=lambda value: self._uses[value][0]))
        return self._free.pop()

    def _release(self, value: Value) -> None:
        address = self._addresses.pop(value)
        self._free.append(address)
        if value not in self._only_here or not (self._uses[value] or value in self._wanted):
            return
        self._only_here.remove(value)
        if (index := self._unread.pop(value, None)) is None:
            self.placed.append(PlacedCommand(Unload(address=address, words=self._words(value)), gives=value))
            return
        maker = self.placed[index]
        assert isinstance(maker.command, MultiplyAdd | Transform)
        sender = dataclasses.replace(maker.command, sink=Place.WORDS)
        self.placed[index] = maker._replace(command=sender, gives=value)
