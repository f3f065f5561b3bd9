"""One coprocessor as the driver sees it: something that runs programs."""

import os
import threading
import time
import warnings
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from megamul._driver.program import Runnable, Vector
from megamul._files.secret_keys import protect
from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.counters import Counters
from megamul_sim.backend import Backend, Progress

_NESTED = nullcontext()


class Device:
    """Opens its back end when the first program runs, so that bad input never waits for a build.

    It opens another after a run that was cut short, in a forked child, and in a copy. The counters carry on,
    but the cache is then empty: leave nothing in it from one ``operation`` to the next.
    """

    def __init__(
        self,
        config: ChipConfig,
        open_backend: Callable[..., Backend],
        progress: Progress | None = None,
        waveform: str | os.PathLike[str] | None = None,
    ) -> None:
        self.config = config
        self.host_seconds = 0.0
        """Time spent inside ``operation``, apart from ``simulation_seconds``."""
        self.simulation_seconds = 0.0
        self._open_backend = open_backend
        self._progress = progress
        self._waveform = waveform
        self._backend: Backend | None = None
        self._earlier = Counters()
        """What the back ends before the present one counted."""
        self._closed = self._running = False
        self._operator: int | None = None
        """The thread that is inside ``operation``."""
        self._turn = threading.RLock()
        _DEVICES.add(self)

    @property
    def counters(self) -> Counters:
        backend = self._backend
        return self._earlier + backend.counters if backend else self._earlier

    @property
    def closed(self) -> bool:
        return self._closed

    def attach(self, backend: Backend) -> None:
        """Use a back end that is already open."""
        self._backend = backend

    def operation(self, *, runs_programs: bool = True) -> AbstractContextManager[None]:
        """Have the chip to this thread, and count the time as the host's, except for the programs that run.

        Every public call does all its work inside one, the checks of its arguments too. May be nested.
        One that runs no programs, such as saving a result, works on a closed chip too.
        """
        if self._operator == threading.get_ident() and not self._closed:
            return _NESTED
        return self._take_turn(runs_programs)

    @contextmanager
    def _take_turn(self, runs_programs: bool) -> Iterator[None]:
        with self._turn:
            if self._closed and runs_programs:
                raise RuntimeError("the coprocessor is closed")
            if self._operator:
                yield
                return
            start = time.perf_counter() - self.simulation_seconds
            try:
                self._operator = threading.get_ident()
                yield
            finally:
                self._operator = None
                self.host_seconds += time.perf_counter() - self.simulation_seconds - start

    def run(self, program: Runnable) -> list[Vector]:
        """Run a program to its end. Returns one vector for each command that has output."""
        with self.operation():
            if self._running:
                raise RuntimeError("the coprocessor is in the middle of a call, so `progress` cannot use it")
            commands, data = program.streams()
            start = time.perf_counter()
            try:
                self._running = True
                packets = self._working_backend().run(commands, data, self._progress)
            finally:
                self._running = False
                self.simulation_seconds += time.perf_counter() - start
            return program.results(packets)

    def close(self) -> None:
        with self._turn:
            self._closed = True
            if self._backend:
                start = time.perf_counter()
                self._backend.close()
                self.simulation_seconds += time.perf_counter() - start

    def __getstate__(self) -> dict[str, Any]:
        with self._turn:
            state = vars(self) | {"_backend": None, "_earlier": self.counters, "_turn": None}
            return state | {"_waveform": None} if self._backend else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._become_idle()

    def _working_backend(self) -> Backend:
        if self._backend and not self._backend.usable:
            self._backend.close()
            waveform = self._waveform
            self._leave_backend()
            if waveform is not None:
                warnings.warn(f"{waveform} ends where a call was cut short", RuntimeWarning, stacklevel=2)
        if not self._backend:
            if self._waveform is None:
                self._backend = self._open_backend()
            else:
                protect(Path(self._waveform))
                self._backend = self._open_backend(waveform=self._waveform)
        return self._backend

    def _leave_backend(self) -> None:
        """The next one must not write over this one's waveform."""
        if self._backend:
            self._backend, self._earlier, self._waveform = None, self.counters, None

    def _become_idle(self) -> None:
        self._turn = threading.RLock()
        self._operator, self._running = None, False
        _DEVICES.add(self)


_DEVICES: weakref.WeakSet[Device] = weakref.WeakSet()


def _start_afresh_in_child() -> None:
    """The parent's simulators stay its own, and a thread that had its turn does not exist here."""
    for device in list(_DEVICES):
        device._leave_backend()
        device._become_idle()


os.register_at_fork(after_in_child=_start_afresh_in_child)
