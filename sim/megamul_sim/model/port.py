"""The two data streams of one run."""

import numpy as np

from megamul_rtl.isa.commands import Place
from megamul_rtl.isa.layout import Words
from megamul_rtl.solinas import P
from megamul_sim.backend import SimulatorError, Slots

_P = np.uint64(P)


class Port:
    """Each call moves all of one command's data in one direction, in whole beats."""

    def __init__(self, data: Slots, beat_slots: int) -> None:
        self._data = np.ascontiguousarray(data)
        self._beat_slots = beat_slots
        self.packets: list[Slots] = []

    @property
    def slots_left(self) -> int:
        return len(self._data)

    def take(self, count: int, place: Place) -> Words:
        """The next ``count`` words or digits, reduced."""
        slots = 2 * count if place == Place.WORDS else count
        padded = slots + -slots % self._beat_slots
        if padded > self.slots_left:
            raise SimulatorError("the chip starved: its commands take more data than was sent")
        taken, self._data = self._data[:slots], self._data[padded:]
        if place == Place.DIGITS:
            return taken.astype(np.uint64)
        words = taken.view(np.uint64)
        return np.asarray(np.minimum(words, words - _P))  # a word below p wraps round to a larger one

    def send(self, values: Words, place: Place) -> None:
        slots = values.view(np.uint32) if place == Place.WORDS else values
        packet = np.zeros(len(slots) + -len(slots) % self._beat_slots, np.uint32)
        packet[: len(slots)] = slots
        self.packets.append(packet)
