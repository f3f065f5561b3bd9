"""What the chip counts."""

from dataclasses import dataclass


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
