"""Runs ChipFoundry's precheck on a Caravel user project, as it is shipped, one check to a process."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from . import cache, caravel, library, precheck
from .environment import Environment
from .tools import IVERILOG, MAGIC, magic_problem

PASS, FAIL, NOT_RUN = "pass", "fail", "not run"

CHECKS = (
    *("klayout_beol", "magic_drc", "klayout_feol", "klayout_offgrid", "klayout_met_min_ca_density"),
    *("klayout_pin_label_purposes_overlapping_drawing", "klayout_zeroarea", "spike_check", "xor"),
    *("topcell_check", "gpio_defines", "illegal_cellname_check", "openram_sram_check", "rom_image_check"),
)
"""The slowest first."""

UNAVAILABLE = ("lvs", "oeb")
"""These need a newer netgen and cvc_rv, which no registry has."""

_INPUTS = ("gds/user_project_wrapper.gds", "verilog/rtl/user_defines.v")  # all that those checks read
_DATES = re.compile(rb"\x00\x1c[\x01\x05]\x02.{24}", re.DOTALL)  # the records that start a GDS and each cell
_ENVIRONMENT = Environment(
    "precheck",
    conda=("python=3.12", "pip", f"magic=={MAGIC.version}"),
    pip=(f"cf-precheck=={library.PRECHECK.version}",),
)


class CheckOutcome(NamedTuple):
    """``logs`` is a folder in the cache."""

    status: str
    logs: Path | None = None


def require_programs() -> None:
    if missing := [name for name in ("klayout", "ruby", "gawk") if not shutil.which(name)]:
        needs = f"ChipFoundry's precheck needs {' and '.join(missing)} on PATH"
        raise FileNotFoundError(f"{needs}: try apt install {' '.join(missing)}")
    if problem := magic_problem():
        raise RuntimeError(f"ChipFoundry's precheck cannot run: {problem}")


def run_precheck(
    project: Path, *, processes: int, note: Callable[[str], None], checks: tuple[str, ...] = CHECKS
) -> dict[str, CheckOutcome]:
    """A check that has passed on the same files, whatever dates they carry, is not run again."""
    require_programs()
    golden, pdk = caravel.root() / caravel.GOLDEN_LAYOUT, library.librelane_root() / "sky130A"
    variables = _ENVIRONMENT.variables()
    variables["PATH"] += f":{IVERILOG.path().parent}"
    contents = [_DATES.sub(b"", (project / name).read_bytes()) for name in _INPUTS]
    key = cache.digest(contents, golden, str(pdk), precheck.version())
    home = cache.root() / "caravel-precheck" / key
    home.mkdir(parents=True, exist_ok=True)

    def run(check: str) -> CheckOutcome:
        logs = home / check
        with FileLock(home / f"{check}.lock"):
            if not (logs / PASS).exists():
                shutil.rmtree(logs, ignore_errors=True)
                if _passes(check, project, golden, pdk, variables, logs):
                    (logs / PASS).touch()
        status = PASS if (logs / PASS).exists() else FAIL
        note(f"Precheck: {check}: {status}")
        return CheckOutcome(status, logs)

    with ThreadPoolExecutor(processes) as pool:
        outcomes = dict(zip(checks, pool.map(run, checks), strict=True))
    return {check: outcomes.get(check, CheckOutcome(NOT_RUN)) for check in (*CHECKS, *UNAVAILABLE)}


def _passes(
    check: str, project: Path, golden: Path, pdk: Path, variables: dict[str, str], logs: Path
) -> bool:
    """It works on links, since it writes into the project and gives Caravel's path to a shell."""
    with tempfile.TemporaryDirectory(dir=logs.parent) as name:
        scratch = Path(name)
        links = {f"project/{file}": project / file for file in _INPUTS}
        for link, target in (links | {f"caravel/{caravel.GOLDEN_LAYOUT}": golden}).items():
            (scratch / link).parent.mkdir(parents=True, exist_ok=True)
            (scratch / link).symlink_to(target.absolute())
        command: list[str | Path] = [_ENVIRONMENT.prefix() / "bin" / "python", "-m", "cf_precheck"]
        command += ["-i", scratch / "project", "-p", pdk, "-c", "../caravel", "-o", scratch / "out"]
        (scratch / "here").mkdir()  # "../caravel" must be the same from here and from the project
        done = subprocess.run(
            [*command, "--magic-drc", check],
            cwd=scratch / "here",
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        logs.mkdir()
        for part in ("logs", "outputs/reports"):
            if (scratch / "out" / part).exists():
                shutil.copytree(scratch / "out" / part, logs, dirs_exist_ok=True)
    (logs / "console.log").write_text(done.stdout)
    # It also succeeds if the check's name selects nothing.
    return not done.returncode and "[1/1]" in done.stdout and "PASS" in done.stdout
