"""What crosses the port. A command's data starts on a new beat in each direction."""

from typing import NamedTuple

from megamul_rtl.config import ChipConfig

WORD_BYTES = 8
SLOT_BYTES = 4


class Transfer(NamedTuple):
    """One command's data in one direction: so many values of so many bytes each, the lowest first."""

    values: int = 0
    value_bytes: int = WORD_BYTES

    @property
    def slots(self) -> int:
        return self.values * self.value_bytes // SLOT_BYTES

    def beats(self, config: ChipConfig) -> int:
        return -(-self.slots // config.beat_slots)
