"""ChipFoundry's decks on a finished GDS, and DRC and LVS inside its SRAMs.

Each distinct cell is checked once: an SRAM by itself, and a tile when it was hardened. In the block that
places them, only their borders are left.
"""

import json
import subprocess
from collections.abc import Mapping
from pathlib import Path

from megamul_pdk import precheck
from megamul_pdk.openroad import LAYOUT
from megamul_pdk.precheck import Finding
from megamul_pdk.tools import ToolError, magic_problem
from megamul_sram.checks import drc, lvs
from megamul_sram.views import Views

from ..runner import keys
from .step import Check, State, report

_FLOW = Path(__file__).parents[1]
_BORDERS = _FLOW / "runner" / "checks" / "borders.py"


def decks(top: str, threads: int) -> Check:
    def run(state: State, folder: Path) -> dict[str, int]:
        found = findings(Path(state["gds"]), top, folder, threads)
        return {"megamul__foundry_drc__count": report(folder / "foundry.rpt", list(map(str, found)))}

    def inputs(state: State) -> object:
        return (
            Path(state["gds"]),
            precheck.version(),
            keys.contents([_BORDERS, Path(precheck.__file__)]),
            Path(__file__),
        )

    return Check("Megamul.Foundry", "ChipFoundry's Decks", inputs, run)


def findings(gds: Path, top: str, folder: Path, threads: int = 1) -> list[Finding]:
    """``folder`` is for working in."""
    borders = folder / "borders.gds"
    done = subprocess.run(
        [LAYOUT.prefix() / "bin" / "python", "-P", "-m", "runner.checks.borders", gds, top, borders],
        env=LAYOUT.variables() | {"PYTHONPATH": str(_FLOW)},
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise ToolError("KLayout", done.returncode, done.stderr)
    insides = json.loads(done.stdout)

    def is_at_cut(finding: Finding) -> bool:
        left, bottom, right, upper = finding.box
        return (
            finding.cell == top
            and not finding.is_on_met5
            and any(left <= x1 and x0 <= right and bottom <= y1 and y0 <= upper for x0, y0, x1, y1 in insides)
        )

    found = [each for each in precheck.findings(borders, top, threads=threads) if not is_at_cut(each)]
    borders.unlink()
    return found + precheck.findings(gds, top, precheck.DENSITY, threads=threads)


def inside_macros(macros: Mapping[str, Views], threads: int) -> Check:
    def run(state: State, folder: Path) -> dict[str, int]:
        found = {name: drc.check(views, threads=threads) for name, views in macros.items()}
        errors = [str(error) for each in found.values() for error in each.errors]
        metrics = {"megamul__macro_drc__errors": report(folder / "macro_drc.rpt", errors)}
        report(folder / "bit_cells.rpt", [str(sliver) for each in found.values() for sliver in each.slivers])
        for name, each in found.items():
            for rule, count in precheck.by_rule(each.slivers).items():
                metrics[f"megamul__macro_drc__count:{name}:{rule}, in bit cells"] = count
        if not magic_problem():
            differences = [f"{name}: {line}" for name, views in macros.items() for line in lvs.check(views)]
            metrics["megamul__macro_lvs__count"] = report(folder / "macro_lvs.rpt", differences)
        return metrics

    def inputs(state: State) -> object:
        files = [file for views in macros.values() for file in (views.gds, views.lvs_spice)]
        code = keys.contents(Path(module.__file__ or "") for module in (drc, lvs, precheck))
        return files, precheck.version(), magic_problem(), code, Path(__file__)

    return Check("Megamul.InsideMacros", "DRC and LVS inside Macros", inputs, run)
