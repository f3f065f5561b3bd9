"""The chip's time, the host's and their sum, beside software. All are elapsed time, in seconds."""

from collections.abc import Mapping
from dataclasses import dataclass

from megamul._report.figure import Figure, measured

NO_SILICON = (
    "No chip has been made. Cycles are simulated, and clocks and areas come from layouts, "
    "which have no pads and no clock generator."
)


@dataclass(frozen=True)
class EndToEnd:
    chip: Figure
    """The core alone, at the typical clock."""
    host: float
    software: Mapping[str, float]
    """By library, timed on the machine that timed the host."""

    @property
    def both(self) -> Figure:
        return self.with_host(self.chip)

    def with_host(self, chip: Figure) -> Figure:
        """The host's work is taken to hide none of the chip's."""
        return Figure(chip.value + self.host, chip.low + self.host, chip.high + self.host, chip.basis)

    @property
    def fastest_software(self) -> tuple[str, Figure] | None:
        times = ((name, measured(seconds)) for name, seconds in self.software.items())
        return min(times, key=lambda each: each[1].value, default=None)

    def record(self) -> dict[str, object]:
        return {
            "host_time_ms": self.host * 1e3,
            "total_time_ms": self.both.value * 1e3,
            "software_time_ms": {name: seconds * 1e3 for name, seconds in self.software.items()},
        }
