"""Runs a named workload, or a user's program, on the model with its trace on."""

import os
import sys
import threading
import time
import traceback
import types
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path

from megamul import Coprocessor, _workloads
from megamul._chip.configuration import describe
from megamul._chip.observation import Choose, Observed, observe
from megamul._inputs.spelling import unknown
from megamul._report.work.activity import Activity, summarise
from megamul._workloads import Cost, Outcome, typical
from megamul_rtl.config import DEFAULT_PRESET, ChipConfig

_MAX_PROGRAM_BYTES = 1 << 24
_ONE_PROGRAM = threading.Lock()  # a program owns the interpreter's arguments, path and output while it runs


@dataclass(frozen=True)
class WorkRun:
    """A user's program checks itself, and so has no ``outcome``."""

    config: ChipConfig
    activity: Activity
    host_seconds: float
    outcome: Outcome | None = None
    cpu_seconds: float = 0.0
    """What a named workload took to simulate, with its set-up."""


@dataclass(frozen=True)
class Named:
    name: str

    @property
    def preset(self) -> str:
        return _workloads.find(self.name).preset

    def timed(self, choose: Choose, *, budget: float) -> WorkRun:
        """A run whose host time is worth quoting."""
        return typical(lambda: self.run(choose), lambda run: run.host_seconds, budget=budget)

    def run(self, choose: Choose) -> WorkRun:
        workload = _workloads.find(self.name)
        with _ONE_PROGRAM:
            with observe(choose) as opened:
                chip = Coprocessor(workload.preset)
            with chip:
                warm_up(chip)
                start = time.process_time()
                outcome = workload.run(chip)
                cpu_seconds = time.process_time() - start
        config = opened[0].device.config
        if not outcome.correct:
            raise RuntimeError(f"wrong result: {self.name} on {describe(config)}")
        cost = outcome.accelerated.on_lanes if outcome.accelerated else outcome.cost
        return WorkRun(config, activity_of(opened[0], cost), cost.host_seconds, outcome, cpu_seconds)


@dataclass(frozen=True)
class Script:
    """A Python script that opens a ``Coprocessor``. It carries its text, for workers that lack the file."""

    name: str
    source: bytes = field(repr=False)
    folder: str
    preset: str = DEFAULT_PRESET
    """What a sweep starts from, since the program's own chip is not known until it runs."""

    def timed(self, choose: Choose, *, budget: float) -> WorkRun:
        """One run, since a program may do more than compute."""
        return self.run(choose)

    def run(self, choose: Choose) -> WorkRun:
        """Each chip that it opens is the model, and all their work is added up."""
        with _ONE_PROGRAM, observe(choose) as opened:
            self._execute()
        used = [each for each in opened if each.trace]
        if not used:
            raise ValueError(f"{self.name}: the program gave no work to a megamul.Coprocessor")
        first, *others = dict.fromkeys(each.device.config for each in used)
        if others:
            raise ValueError(
                f"{self.name}: the program uses both {describe(first)} and {describe(others[0])}; "
                "choose one chip with --preset or --config"
            )
        activity = summarise([entry for each in used for entry in each.trace], first)
        return WorkRun(first, activity, sum(each.device.host_seconds for each in used))

    def _execute(self) -> None:
        """As ``python NAME`` would, but what it prints goes to stderr."""
        main = types.ModuleType("__main__")
        main.__file__ = str(Path(self.folder, Path(self.name).name))
        saved = sys.argv, sys.path, sys.modules["__main__"]
        sys.argv, sys.path, sys.modules["__main__"] = [self.name], [self.folder, *sys.path], main
        here = Path.cwd()
        try:
            with redirect_stdout(sys.stderr):
                exec(compile(self.source, main.__file__, "exec", dont_inherit=True), vars(main))
        except SystemExit as stop:
            if stop.code:
                raise RuntimeError(f"{self._place(stop, main.__file__)}: exited with {stop.code}") from stop
        except Exception as error:
            cause = error.msg if isinstance(error, SyntaxError) else str(error)
            message = f"{self._place(error, main.__file__)}: {type(error).__name__}: {cause}"
            raise RuntimeError(message.removesuffix(": ")) from error
        finally:
            sys.argv, sys.path, sys.modules["__main__"] = saved
            os.chdir(here)

    def _place(self, error: BaseException, file: str) -> str:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file
        ]
        if isinstance(error, SyntaxError) and error.filename == file:
            lines.append(error.lineno)
        return f"{self.name}, line {lines[-1]}" if lines and lines[-1] else self.name


Work = Named | Script


def warm_up(chip: Coprocessor) -> None:
    """A first product builds or loads the simulator, which is no part of any figure."""
    chip.multiply(3**3000, 5**2000)


def activity_of(chip: Observed, cost: Cost) -> Activity:
    """What the chip did in the stretch that was measured."""
    return summarise(chip.trace[cost.first_command :][: cost.counters.commands], chip.device.config)


def find_workload(name: str) -> Work:
    if name in _workloads.names():
        return Named(name)
    path = Path(name)
    if path.suffix.lower() != ".py":
        raise ValueError(f"{unknown('workload', name, _workloads.names())} (a program's name ends in .py)")
    with path.open("rb") as file:
        source = file.read(_MAX_PROGRAM_BYTES + 1)
    if len(source) > _MAX_PROGRAM_BYTES:
        raise ValueError(f"{name}: a program holds at most 16 MiB")
    return Script(name, source, str(path.absolute().parent))
