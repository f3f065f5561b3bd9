"""What every back end offers: the chip's three streams and its counters."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.registers import Error

Slots = NDArray[np.uint32]
"""A stream's beats, flattened into 32-bit slots, the least significant first."""

Progress = Callable[[int], None]
"""Called now and then with the number of cycles that have passed since its last call."""


class SimulatorError(RuntimeError):
    """The simulator could not be built, crashed or hung."""


class IllegalCommand(ValueError):
    """The chip halted on a command. Those before it ran; the chip has been resumed."""

    def __init__(self, error: Error, index: int) -> None:
        super().__init__(f"the coprocessor refused command {index}: {error.meaning}")
        self.error = error
        self.index = index


@dataclass(frozen=True)
class Counters:
    """The chip's counters. Each field mirrors the register of the same name, without its wrap."""

    commands: int = 0
    cycles: int = 0
    transform_cycles: int = 0
    pointwise_cycles: int = 0
    port_cycles: int = 0
    beats_in: int = 0
    beats_out: int = 0

    @property
    def idle_cycles(self) -> int:
        """Cycles spent decoding, or filling and draining pipelines."""
        return self.cycles - self.transform_cycles - self.pointwise_cycles - self.port_cycles

    def __add__(self, other: "Counters") -> "Counters":
        return Counters(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))

    def __sub__(self, other: "Counters") -> "Counters":
        return Counters(*(a - b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))


class Backend(ABC):
    """One powered coprocessor. Its cache keeps its words from one run to the next."""

    name: ClassVar[str]

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        self.counters = Counters()
        """Totals since the back end was opened."""
        self.usable = True
        """False once a run that failed or was interrupted has ended the simulation."""

    @abstractmethod
    def run(self, commands: Slots, data: Slots, progress: Progress | None = None) -> list[Slots]:
        """Offer both input streams from the same cycle on, and clock the chip until it is idle.

        ``commands`` holds encoded commands, and ``data`` exactly the whole beats that they take.
        Returns the output stream, cut after each last beat: one packet for each command that has output.

        Raises:
            IllegalCommand: The chip halted.
            SimulatorError: The simulator failed, or the chip starved or left data untaken.
        """

    @abstractmethod
    def close(self) -> None:
        """Release the simulator. Closing twice is harmless."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
