"""What the coprocessor and the accelerator share towards a user: a back end, and the cost of the work."""

import os
from collections.abc import Callable
from typing import Self

from megamul._driver.device import Device
from megamul._inputs.spelling import unknown
from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.counters import Counters
from megamul_sim import BACKENDS
from megamul_sim.backend import Backend


class Simulated:
    """``open_backend`` is called when an operation first needs it, with ``waveform`` if there is one."""

    def __init__(
        self,
        config: ChipConfig,
        backend: str,
        open_backend: Callable[..., Backend],
        waveform: str | os.PathLike[str] | None,
        progress: Callable[[int], None] | None,
    ) -> None:
        if backend not in BACKENDS:
            raise ValueError(unknown("back end", backend, BACKENDS))
        if waveform is not None and backend == "model":
            raise ValueError("the model has no signals to record; a waveform needs the rtl back end")
        self._device = Device(config, open_backend, progress, waveform)

    @property
    def counters(self) -> Counters:
        """The chip's counters since it was opened. Subtract two readings to cost a stretch of work."""
        return self._device.counters

    @property
    def cycles(self) -> int:
        """Busy cycles since the chip was opened, transfers included."""
        return self.counters.cycles

    @property
    def host_seconds(self) -> float:
        """Wall time of the driver's own work in all operations so far: packing, reordering, additions."""
        return self._device.host_seconds

    @property
    def simulation_seconds(self) -> float:
        """Wall time that the back end has taken to start and to run."""
        return self._device.simulation_seconds

    def close(self) -> None:
        """End the simulation. The counters can still be read."""
        self._device.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def device_of(chip: Simulated) -> Device:
    """What runs the chip's programs. Schemes and workloads build on it, and users never see it."""
    return chip._device
