"""Named workloads: what ``bench`` times. ``gh-mulmod`` would be the module ``gh_mulmod.py`` here.

A workload's module defines ``PRESET``, its default preset, and ``run(chip) -> Outcome``. That function makes
seeded inputs, does the work inside ``with measure(chip)``, and checks the result against a reference.
"""

import importlib
import pkgutil
import statistics
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Protocol, TypeVar

from megamul import Coprocessor, Counters
from megamul._inputs.spelling import unknown
from megamul_rtl.karatsuba.config import KaratsubaConfig

_MOST_ATTEMPTS = 7

_Attempt = TypeVar("_Attempt")


@dataclass
class Cost:
    """What a stretch of work took: the chip's counters, and wall time inside and outside the simulator."""

    counters: Counters = field(default_factory=Counters)
    simulation_seconds: float = 0.0
    host_seconds: float = 0.0
    first_host_seconds: float | None = None
    """If the work was repeated: the host's time at first, with the plans and constants that it then keeps."""
    first_command: int = 0
    """How many commands the chip had run before."""

    def figures(self) -> dict[str, float]:
        """The counters and times, by the names that JSON output uses."""
        return {
            **asdict(self.counters),
            "idle_cycles": self.counters.idle_cycles,
            "simulation_seconds": self.simulation_seconds,
            "host_seconds": self.host_seconds,
            **({"first_host_seconds": self.first_host_seconds} if self.first_host_seconds else {}),
        }


@dataclass(frozen=True, kw_only=True)
class Published:
    """Someone else's figure for the same work."""

    name: str
    source: str
    """Where it is printed, and what it ran on."""
    cycles: int | None = None
    seconds: float | None = None
    measured_elsewhere: bool = False
    """If set, this project timed it, but on another machine."""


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
    """The same work on the same inputs, by the name of the library that does it, for ``wall_seconds``."""
    published: Sequence[Published] = ()
    asides: Sequence[Aside] = ()
    accelerated: Accelerated | None = None
    """If set, ``cost`` is the accelerator's."""

    def time_software(self, budget: float = 0.1) -> dict[str, float]:
        return {name: wall_seconds(work, budget=budget) for name, work in self.software.items()}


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


def measure_repeated(chip: _Counted, work: Callable[[], _Attempt]) -> tuple[list[_Attempt], Cost]:
    """Do a single operation twice, and return both results.

    The counters are those of the first time, which includes all that the chip does for constants. The host's
    time is that of the second, as in a loop.
    """
    with measure(chip) as cost:
        first = work()
    with measure(chip) as again:
        second = work()
    cost.first_host_seconds, cost.host_seconds = cost.host_seconds, again.host_seconds
    return [first, second], cost


def wall_seconds(work: Callable[[], object], *, budget: float = 0.1) -> float:
    """The median time of the calls that start within ``budget`` seconds, on the clock that times the host."""
    times: list[float] = []
    end = time.perf_counter() + budget
    while not times or time.perf_counter() < end:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def typical(
    attempt: Callable[[], _Attempt], host_seconds: Callable[[_Attempt], float], *, budget: float = 0.4
) -> _Attempt:
    """The run with the median host time. A quick one is repeated, as its peers are not timed cold either.

    The repeats are those that start within ``budget`` seconds, unless the first run, which also loads the
    model's kernels, took twelve times that.
    """
    start = time.perf_counter()
    attempts = [attempt()]
    if (first_end := time.perf_counter()) - start < 12 * budget:
        while len(attempts) < _MOST_ATTEMPTS and time.perf_counter() - first_end < budget:
            attempts.append(attempt())
    return sorted(attempts, key=host_seconds)[(len(attempts) - 1) // 2]
