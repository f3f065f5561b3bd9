"""What every back end offers: the chip's three streams and its counters."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.counters import Counters
from megamul_rtl.isa.registers import Error

Slots = NDArray[np.uint32]
"""A stream's beats, flattened into 32-bit slots, the least significant first."""

Data = Slots | Sequence[NDArray[Any]]
"""The input stream, or views of its pieces, as a scatter-gather DMA engine takes them.

A view may have any type and strides. Its bytes follow in C order.
"""

Progress = Callable[[int], None]
"""Called now and then with the number of cycles that have passed since its last call."""


class Packets(list[Slots]):
    """The output ``stream``, and views of its packets, which end at these slots."""

    def __init__(self, stream: Slots, ends: Sequence[int]) -> None:
        super().__init__(stream[start:end] for start, end in pairwise([0, *ends]))
        self.stream = stream


def gathered(data: Data) -> Slots:
    if isinstance(data, np.ndarray):
        return data
    stream, start = np.empty(sum(piece.nbytes for piece in data), np.uint8), 0
    for piece in data:
        stream[start : start + piece.nbytes].view(piece.dtype).reshape(piece.shape)[...] = piece
        start += piece.nbytes
    return stream.view(np.uint32)


class SimulatorError(RuntimeError):
    """The simulator could not be built, crashed or hung."""


class IllegalCommand(ValueError):
    """The chip halted on a command. Those before it ran; the chip has been resumed."""

    def __init__(self, error: Error, index: int) -> None:
        super().__init__(f"the coprocessor refused command {index}: {error.meaning}")
        self.error = error
        self.index = index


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
    def run(self, commands: Slots, data: Data, progress: Progress | None = None) -> Packets:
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
