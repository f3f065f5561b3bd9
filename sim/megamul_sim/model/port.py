"""The two data streams of one run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths import datapath_of
from megamul_rtl.isa.encoding import Command
from megamul_rtl.isa.layout import Words
from megamul_rtl.isa.traffic import WORD_BYTES, Transfer
from megamul_rtl.solinas import P
from megamul_sim.backend import Packets, SimulatorError, Slots

_P = np.uint64(P)


class Port:
    """``take`` and ``send`` each move all the data of the command that has begun, in whole beats."""

    def __init__(self, data: Slots, config: ChipConfig, beats_out: int) -> None:
        self._data = np.ascontiguousarray(data)
        self._config = config
        self._commands = datapath_of(config).commands
        self._output = np.zeros(beats_out * config.beat_slots, np.uint32)
        self._ends = [0]

    @property
    def packets(self) -> Packets:
        return Packets(self._output, self._ends[1:])

    @property
    def slots_left(self) -> int:
        return len(self._data)

    def begin(self, command: Command) -> None:
        self._command = command

    def take(self) -> Words:
        """Words are reduced."""
        transfer = self._commands.taken(self._command, self._config)
        padded = transfer.beats(self._config) * self._config.beat_slots
        if padded > self.slots_left:
            raise SimulatorError("the chip starved: its commands take more data than was sent")
        taken, self._data = self._data[: transfer.slots], self._data[padded:]
        if transfer.value_bytes == WORD_BYTES:
            words = taken.view(np.uint64)
            return np.asarray(np.minimum(words, words - _P))  # a word below p wraps round to a larger one
        digits = np.zeros(transfer.values, np.uint64)
        _low_bytes(digits, transfer)[:] = taken.view(np.uint8).view(f"V{transfer.value_bytes}")
        return digits

    def send(self, values: Words) -> None:
        transfer = self._commands.sent(self._command, self._config)
        self._packet(transfer).view(f"V{transfer.value_bytes}")[:] = _low_bytes(values, transfer)

    def _packet(self, transfer: Transfer) -> NDArray[np.uint8]:
        start = self._ends[-1]
        self._ends.append(start + transfer.beats(self._config) * self._config.beat_slots)
        return self._output[start : start + transfer.slots].view(np.uint8)


def _low_bytes(values: Words, transfer: Transfer) -> NDArray[Any]:
    """A view of the part of each value that crosses the port."""
    return np.ndarray(transfer.values, f"V{transfer.value_bytes}", values.data, strides=(WORD_BYTES,))
