"""From a configuration to a user project: layout, firmware, scan patterns and the precheck."""

import json
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from megamul._caravel.header import firmware_files
from megamul._files.atomic import output_folder
from megamul_flow.block import build_wrapper
from megamul_flow.caravel.folder import GDS, NETLIST, write_user_project
from megamul_flow.harden import harden
from megamul_flow.result import Result
from megamul_flow.run import FlowError
from megamul_pdk import caravel
from megamul_pdk.caravel_precheck import (
    CHECKS,
    FAIL,
    NOT_RUN,
    UNAVAILABLE,
    CheckOutcome,
    require_programs,
    run_precheck,
)
from megamul_rtl.config import ChipConfig

_DECKS = ("magic_drc", "klayout_feol", "klayout_beol", "klayout_offgrid", "klayout_met_min_ca_density")


@dataclass
class UserProject:
    """With a ``failure`` nothing was written, and ``gds`` is in the cache."""

    result: Result
    gds: Path
    precheck: dict[str, str] = field(default_factory=lambda: dict.fromkeys((*CHECKS, *UNAVAILABLE), NOT_RUN))
    scan: dict[str, float] | None = None
    failure: str | None = None


def build_project(config: ChipConfig, folder: Path, threads: int, note: Callable[[str], None]) -> UserProject:
    require_programs()
    caravel.root()
    block = build_wrapper(config)
    layout = harden(
        block, threads=threads, progress=lambda step, steps, title: note(f"{step}/{steps} {title}")
    )
    project = UserProject(layout.result, layout.views[Path(GDS).name])
    try:
        layout.require_signed_off()
        with output_folder(folder) as draft:
            write_user_project(block, layout, draft)
            _write(draft / "firmware", firmware_files())
            _precheck(project, draft, threads, note)
            if config.scan:
                note("Simulating faults")
                project.scan = _write_patterns(draft)
            summary = json.dumps({"version": 1, "precheck": project.precheck, "scan": project.scan}, indent=2)
            _write(draft / "signoff", {"result.json": project.result.text(), "tests.json": f"{summary}\n"})
    except FlowError as error:
        project.failure = str(error)
    else:
        project.gds = folder / GDS
    return project


def _precheck(project: UserProject, draft: Path, threads: int, note: Callable[[str], None]) -> None:
    note("Running ChipFoundry's precheck")
    outcomes = run_precheck(draft, processes=threads, note=note)
    project.precheck = {check: outcome.status for check, outcome in outcomes.items()}
    project.result = _with_findings(project.result, outcomes)
    if failed := [f"{check} (see {logs})" for check, (status, logs) in outcomes.items() if status == FAIL]:
        raise FlowError(f"ChipFoundry's precheck fails at {'; '.join(failed)}")
    for check, (_, logs) in outcomes.items():
        if logs:
            shutil.copytree(logs, draft / "signoff" / "precheck" / check)


def _with_findings(result: Result, outcomes: Mapping[str, CheckOutcome]) -> Result:
    """The banks are this layout's macros. ``foundry_drc`` counts the decks that fail."""
    assert result.tile is not None
    bank, decks = result.tile.violations, sum(outcomes[deck].status == FAIL for deck in _DECKS)
    counts = {"macro_drc": bank.drc, "macro_lvs": bank.lvs, "foundry_drc": decks}
    return result.model_copy(update={"violations": result.violations.model_copy(update=counts)})


def _write_patterns(draft: Path) -> dict[str, float]:
    from megamul_sim.caravel.circuit import ScanCircuit  # Numba is slow to import
    from megamul_sim.caravel.faults import choose_patterns

    patterns = choose_patterns(ScanCircuit(draft / NETLIST))
    missed = "".join(f"{pin} stuck at {value}\n" for pin, value in patterns.undetected)
    _write(draft / "test", {"scan_patterns.txt": patterns.text(), "undetected_faults.txt": missed})
    return {
        "registers": patterns.loads.shape[1],
        "patterns": len(patterns.loads),
        "faults": patterns.faults,
        "coverage": round(patterns.coverage, 4),
    }


def _write(folder: Path, files: Mapping[str, str]) -> None:
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
