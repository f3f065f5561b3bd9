"""Runs a project through the steps, skipping each one whose inputs are as they were when it last finished.

Reports to its caller in JSON lines on stdout. LibreLane's own chatter goes to stderr.
"""

import argparse
import json
import os
import resource
import shutil
import sys
import time
from pathlib import Path
from typing import Any

import librelane.common
import librelane.logging
import librelane.steps.step
from librelane.flows import Flow
from librelane.state import State
from librelane.steps import StepError, StepException

from . import keys, lifeline, sequences
from .checks.steps import LayoutVersusSchematicWithNetgen


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path, help="holds project/, and receives steps/")
    parser.add_argument("--pdk-root", required=True)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--tools", required=True, help="their versions; other tools give other results")
    parser.add_argument("--netgen", help="its version, to have it compare layout and netlist as well")
    parser.add_argument(
        "--level", choices=["tile", "chip", "bank", "wrapper"], help="of the hierarchical flow"
    )
    parser.add_argument("--magic", action="store_true", help="have it check the design rules as well")
    parser.add_argument("--router", choices=sequences.ROUTERS, default="megamul", help="of a flat block")
    parser.add_argument("--place-only", action="store_true")
    parser.add_argument("--until", help="the last step to run")
    parser.add_argument("--gds", type=Path, help="check this file instead; the checks' folders go beside it")
    options = parser.parse_args()

    lifeline.hold()
    reports = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    del os.environ["PYTHONPATH"]  # it was there to find this package
    librelane.steps.step.open = _line_buffered  # or a long step's log stays empty for many minutes
    librelane.logging.set_log_level("INFO")

    def report(**event: object) -> None:
        print(json.dumps(event), file=reports)

    project = options.folder / "project"
    classic = Flow.factory.get("Classic")(str(project / "config.json"), pdk_root=options.pdk_root)
    config = classic.config.copy(DRT_THREADS=options.threads, STA_THREADS=options.threads)
    home = options.folder / "steps"
    toolbox = librelane.common.Toolbox(str(home / "scratch"))
    netlist = project / "netlist.v"
    state = State({"nl": librelane.common.Path(str(netlist))})
    extent = {"netgen": bool(options.netgen), "place_only": options.place_only}
    if options.level in ("bank", "wrapper"):
        kinds = sequences.caravel(is_bank=options.level == "bank", **extent)
    elif options.level:
        kinds = sequences.level(is_tile=options.level == "tile", **extent)
    else:
        block = {"macros": bool(config["MACROS"]), "width_um": config["DIE_AREA"][2]}
        kinds = sequences.flat(magic=options.magic, router=options.router, **block, **extent)
    if options.gds:
        kinds = sequences.without_mending(kinds)
    key = keys.digest(options.tools, options.pdk_root, netlist.read_text())

    for number, kind in enumerate(kinds, 1):
        if options.gds and kind is sequences.FIRST_GDS_CHECK:
            state = State(
                state, overrides={"gds": librelane.common.Path(str(options.gds))}, metrics=state.metrics
            )
            key = keys.digest(key, keys.contents([options.gds]))
            home = options.gds.parent
        step = kind(config=config, state_in=state)
        folder = home / f"{number:02}-{librelane.common.slugify(step.id)}"
        key = keys.digest(key, _inputs(step, project))
        if kind is LayoutVersusSchematicWithNetgen:
            key = keys.digest(key, options.netgen)
        record = folder / "finished.json"
        reused = record.exists() and json.loads(record.read_text())["key"] == key
        report(event="start", step=step.id, title=step.name, folder=str(folder), total=len(kinds))
        if reused:
            state = State.loads((folder / "state_out.json").read_text())
        else:
            shutil.rmtree(folder, ignore_errors=True)
            wall, cpu = time.monotonic(), _cpu_seconds()
            try:
                state = step.start(toolbox=toolbox, step_dir=str(folder))
            except (StepError, StepException) as error:
                report(event="failure", cause=_cause(error, folder))
                return 1
            cost = {"wall": time.monotonic() - wall, "cpu": _cpu_seconds() - cpu, "memory": _peak_bytes()}
            record.with_suffix(".part").write_text(json.dumps({"key": key, **cost}))
            record.with_suffix(".part").replace(record)
        if disputes := state.metrics.get("route__drc_errors"):  # or the checks would spend an hour on shorts
            report(event="failure", cause=f"{disputes} routing violations are left", log="router.log")
            return 1
        report(event="finish", reused=reused, **json.loads(record.read_text()))
        if step.id == options.until:
            break
    return 0


def _inputs(step: Any, project: Path) -> list[object]:
    """All that decides a step's result, besides the steps before it: its settings, files and code."""
    settings = json.loads(step.config.dumps())
    for irrelevant in ("DRT_THREADS", "STA_THREADS"):
        settings.pop(irrelevant, None)
    text = json.dumps(settings, sort_keys=True, ensure_ascii=False)
    files = [path for path in sorted(project.rglob("*")) if path.is_file() and str(path) in text]
    files = [path for path in files if path.suffix not in getattr(step, "unread", ())]
    return [step.id, text, keys.contents([*files, *getattr(step, "sources", []), *keys.code_of(type(step))])]


def _cause(error: Exception, folder: Path) -> str:
    """The tool's own first error, where there is one. LibreLane's is often just that a tool failed."""
    lines = (line for log in sorted(folder.rglob("*.log")) for line in log.read_text().splitlines())
    return next((line for line in lines if line.startswith(("[ERROR", "Error:"))), str(error))


def _line_buffered(path: str, mode: str = "r", **options: Any) -> Any:
    return Path(path).open(mode, buffering=-1 if "b" in mode else 1, **options)


def _cpu_seconds() -> float:
    return sum(os.times()[:4])


def _peak_bytes() -> int:
    """The largest process so far."""
    usage = (resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return max(used.ru_maxrss for used in usage) * 1024


sys.exit(main())
