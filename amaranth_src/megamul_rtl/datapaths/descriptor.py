"""All that the driver, the model, the report and the flow may know of a datapath."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple, Protocol

from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.command_set import CommandSet
from megamul_rtl.isa.counters import Counters
from megamul_rtl.isa.encoding import Command
from megamul_rtl.isa.field import SOLINAS, RootedField


class Memories(NamedTuple):
    """A tile's sub-caches, each of 64-bit words, with a read port and a write port."""

    per_tile: int
    words: int
    cycles_per_access: int = 1
    """Cycles of the chip's clock in one of theirs."""


class Constituent(NamedTuple):
    """One of the blocks that the chip is made of."""

    path: str
    """Of its first instance."""
    copies: int
    build: Callable[[], Any]
    """Makes the Amaranth component."""


class Effort(NamedTuple):
    """What one command makes the chip do."""

    passes: tuple[int, ...]
    """The cycles in which each pass issues. Only the first takes input, and only the last gives output."""
    cache_accesses: int
    """Words read and words written."""
    multiplier_cycles: int
    """Cycles in which a multiplier of a tile works, over all multipliers and tiles."""
    overlapping_cycles: int | None = None
    """If later commands may run beside it, its length from its start to its last cycle."""


class CycleCount(Protocol):
    """One run from an idle chip, with a host that never stalls. ``add`` each command, and then ``finish``."""

    def add(self, command: Command) -> None:
        """Run until the next command could start."""

    def finish(self, *, halted: bool = False) -> None:
        """Run until the chip is idle. It is ``halted`` if an illegal command came next."""

    @property
    def counters(self) -> Counters: ...


@dataclass(frozen=True, kw_only=True)
class WholeTransform:
    """Split a polynomial of ``length`` words modulo x^length − θ into ``points`` residues, in place.

    θ turns by ``turn`` of a circle. ``address`` is in the units of the datapath's commands.
    """

    address: int = 0
    length: int
    points: int
    turn: Fraction = Fraction(0)
    inverse: bool = False
    field: RootedField = SOLINAS


class Datapath(ABC):
    """Importing one loads neither Amaranth nor Numba."""

    commands: ClassVar[CommandSet]
    """What it can run."""

    def __init__(self, config: ChipConfig) -> None:
        self.config = config

    @abstractmethod
    def transform(self, whole: WholeTransform) -> list[Command]:
        """The commands for a transform, from cache to cache."""

    def arrange(self, commands: Sequence[Command]) -> list[Command]:
        """The same program in its quickest order. Results, and the order of data on each stream, are kept."""
        return list(commands)

    def can_turn(self, turn: Fraction, field: RootedField) -> bool:
        """Whether ``transform`` takes this turn."""
        return True

    @abstractmethod
    def cycle_count(self) -> CycleCount: ...

    @abstractmethod
    def effort(self, command: Command) -> Effort: ...

    @property
    @abstractmethod
    def longest_silence(self) -> int:
        """A bound on the cycles for which a working chip moves no beat on any stream."""

    @property
    @abstractmethod
    def memories(self) -> Memories: ...

    @abstractmethod
    def chip(self) -> Any:
        """The top level, as an Amaranth component."""

    @abstractmethod
    def blocks(self) -> dict[str, Constituent]:
        """``tile``, ``control``, ``intake``, ``outlet`` and ``register_file``: all but the links."""
