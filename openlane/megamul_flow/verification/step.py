"""Keeps a check's reports, metrics and cost in a step's folder, as the runner does."""

import json
import os
import resource
import shutil
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from megamul_pdk import cache

from ..run import FinishedStep

State = dict[str, Any]
"""The views and metrics of the steps before."""


class Check(NamedTuple):
    """``inputs`` gives all that decides the result. ``run`` writes reports, and returns metrics."""

    id: str
    title: str
    inputs: Callable[[State], object]
    run: Callable[[State, Path], Mapping[str, int]]


def run_check(check: Check, previous: FinishedStep) -> FinishedStep:
    folder = previous.folder.with_name(check.id.lower().replace(".", "-"))
    record, state = folder / "finished.json", previous.state
    key = cache.digest(check.inputs(state))
    reused = record.exists() and json.loads(record.read_text())["key"] == key
    if not reused:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        wall, cpu = time.monotonic(), sum(os.times()[:4])
        metrics = check.run(state, folder)
        peak_bytes = 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        cost = time.monotonic() - wall, sum(os.times()[:4]) - cpu, peak_bytes
        record.with_suffix(".part").write_text(json.dumps({"key": key, "metrics": metrics, "cost": cost}))
        record.with_suffix(".part").replace(record)
    finished = json.loads(record.read_text())
    state["metrics"] |= finished["metrics"]
    (folder / "state_out.json").write_text(json.dumps(state))
    return FinishedStep(check.id, check.title, folder, reused, *finished["cost"])


def report(file: Path, findings: list[str]) -> int:
    file.write_text("".join(f"{line}\n" for line in findings))
    return len(findings)
