"""One coprocessor as the driver sees it: something that runs programs."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from megamul._driver.program import Program, Vector
from megamul_rtl.config import ChipConfig
from megamul_sim.backend import Backend, Counters, Progress


class Device:
    """Opens its back end when the first program runs, so that bad input never waits for a build."""

    def __init__(
        self, config: ChipConfig, open_backend: Callable[[], Backend], progress: Progress | None = None
    ):
        self.config = config
        self.host_seconds = 0.0
        """Time spent inside ``operation``, apart from ``simulation_seconds``."""
        self.simulation_seconds = 0.0
        self._open_backend = open_backend
        self._progress = progress
        self._backend: Backend | None = None
        self._closed = False
        self._operating = False

    @property
    def counters(self) -> Counters:
        return self._backend.counters if self._backend else Counters()

    def attach(self, backend: Backend) -> None:
        """Use a back end that is already open."""
        self._backend = backend

    @contextmanager
    def operation(self) -> Iterator[None]:
        """Count the enclosed work as the host's, except for the programs that it runs. May be nested."""
        if self._closed:
            raise RuntimeError("the coprocessor is closed")
        if self._operating:
            yield
            return
        self._operating = True
        start = time.perf_counter() - self.simulation_seconds
        try:
            yield
        finally:
            self._operating = False
            self.host_seconds += time.perf_counter() - self.simulation_seconds - start

    def run(self, program: Program) -> list[Vector]:
        """Run a program to its end. Returns one vector for each command that has output."""
        with self.operation():
            commands, data = program.streams()
            start = time.perf_counter()
            try:
                self._backend = self._backend or self._open_backend()
                packets = self._backend.run(commands, data, self._progress)
            finally:
                self.simulation_seconds += time.perf_counter() - start
            return program.results(packets)

    def close(self) -> None:
        self._closed = True
        if self._backend:
            self._backend.close()
