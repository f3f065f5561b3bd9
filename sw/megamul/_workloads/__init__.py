"""Named workloads: what ``bench`` times. ``gh-mulmod`` would be the module ``gh_mulmod.py`` here.

A workload's module defines ``PRESET``, its default preset, and ``run(chip) -> Outcome``. That function makes
seeded inputs, does the work inside ``with measure(chip)``, and checks the result against a reference.
"""

import importlib
import pkgutil
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Protocol

from megamul import Coprocessor, Counters
from megamul._inputs.spelling import unknown
from megamul_rtl.karatsuba.config import KaratsubaConfig


@dataclass
class Cost:
    """What a stretch of work took: the chip's counters, and wall time inside and outside the simulator."""

    counters: Counters = field(default_factory=Counters)
    simulation_seconds: float = 0.0
    host_seconds: float = 0.0
    first_command: int = 0
    """How many commands the chip had run before."""

    def figures(self) -> dict[str, float]:
        """The counters and times, by the names that JSON output uses."""
        return {
            **asdict(self.counters),
            "idle_cycles": self.counters.idle_cycles,
            "simulation_seconds": self.simulation_seconds,
            "host_seconds": self.host_seconds,
        }


@dataclass(frozen=True, kw_only=True)
class Published:
    """Someone else's figure for the same work."""

    name: str
    source: str
    """Where it is printed, and what it ran on."""
    cycles: int | None = None
    seconds: float | None = None


@dataclass(frozen=True, kw_only=True)
class Aside:
    """A lesser operation on the same inputs, which is no part of the workload's cost."""

    name: str
    cycles: int
    published_cycles: int | None = None
    """The figure of the workload's first published peer."""


@dataclass(frozen=True)
class Accelerated:
    """The Karatsuba accelerator that did the work, and what the same work cost on the coprocessor."""

    sizes: KaratsubaConfig
    on_lanes: Cost

    def __str__(self) -> str:
        levels = self.sizes.hardware_levels
        return f"the accelerator with {levels} level{'s' * (levels != 1)} in hardware"


@dataclass(frozen=True, kw_only=True)
class Outcome:
    work: str
    """What was computed, with its sizes."""
    correct: bool
    cost: Cost
    software: Mapping[str, Callable[[], object]]
    """The same work on the same inputs, by the name of the library that does it, for ``cpu_seconds``."""
    published: Sequence[Published] = ()
    asides: Sequence[Aside] = ()
    accelerated: Accelerated | None = None
    """If set, ``cost`` is the accelerator's."""


@dataclass(frozen=True)
class Workload:
    name: str
    preset: str
    run: Callable[[Coprocessor], Outcome]


def names() -> list[str]:
    """The headline first: it is also the quickest."""
    modules = (module.name for module in pkgutil.iter_modules(__path__))
    found = (name.replace("_", "-") for name in modules if not name.startswith("_"))
    return sorted(found, key=lambda name: (name != "multiply", name))


def find(name: str) -> Workload:
    if name not in names():
        raise ValueError(unknown("workload", name, names()))
    module = importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
    return Workload(name, module.PRESET, module.run)


class _Counted(Protocol):
    """A coprocessor or an accelerator."""

    @property
    def counters(self) -> Counters: ...

    @property
    def simulation_seconds(self) -> float: ...


@contextmanager
def measure(chip: _Counted) -> Iterator[Cost]:
    """Yield a ``Cost`` that is filled in, when the block ends, with what the block took."""
    cost = Cost(first_command=chip.counters.commands)
    counters, simulated, start = chip.counters, chip.simulation_seconds, time.perf_counter()
    yield cost
    elapsed = time.perf_counter() - start
    cost.counters = chip.counters - counters
    cost.simulation_seconds = chip.simulation_seconds - simulated
    cost.host_seconds = elapsed - cost.simulation_seconds


def cpu_seconds(work: Callable[[], object], *, budget: float = 0.2) -> float:
    """The mean processor time of as many calls as start within ``budget`` seconds of it.

    Wall time would flatter the chip on a busy machine.
    """
    calls, start = 0, time.process_time()
    while (spent := time.process_time() - start) < budget:
        work()
        calls += 1
    return spent / calls
