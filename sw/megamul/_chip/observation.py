"""Watching what coprocessors do, for a report. The code that opens them needs no change."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from megamul._driver.device import Device
from megamul_rtl.config import ChipConfig
from megamul_sim.backend import Progress

if TYPE_CHECKING:
    from megamul_sim.model.backend import Traced

Choose = Callable[[ChipConfig], ChipConfig]
"""From the chip that is asked for to the one that is opened."""


class Observed(NamedTuple):
    """``trace`` gains an entry for each command that the device runs."""

    device: Device
    trace: "list[Traced]"


# For the whole process, since the observed code may open its chips in threads of its own.
_observers: list[tuple[Choose, list[Observed]]] = []


@contextmanager
def observe(choose: Choose) -> Iterator[list[Observed]]:
    """Each ``Coprocessor`` that is opened meanwhile runs on the model, and joins the list that is yielded."""
    opened: list[Observed] = []
    _observers.append((choose, opened))
    try:
        yield opened
    finally:
        _observers.pop()


def observed_device(config: ChipConfig, progress: Progress | None) -> Device | None:
    """What a new coprocessor runs on in place of its own device, if an observer is waiting for it."""
    if not _observers:
        return None
    from megamul_sim.model.backend import ModelBackend  # Numba is slow to load

    choose, opened = _observers[-1]
    model = ModelBackend(choose(config), trace=True)
    device = Device(model.config, lambda: model, progress)
    opened.append(Observed(device, model.trace))
    return device
