"""From the steps' metrics to a result, and from a result to a verdict."""

import dataclasses
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from megamul_pdk import library

from .block import PhysicalBlock
from .result import Result, StepCost, Violations
from .run import FinishedStep, FlowError
from .synthesis import Synthesis

# For each count of ``Violations``: the step that found it, what it counts, and the step's report.
_CHECKS = {
    "routing": ("Megamul.Route", "routing violations", "router.log"),
    "antenna": ("OpenROAD.CheckAntennas", "nets that break an antenna rule", "reports/antenna_summary.rpt"),
    "power_grid": ("Megamul.Supply", "gaps in the power grid", "supply.rpt"),
    "ir_drop": ("Megamul.Supply", "supply that sags too far", "supply.rpt"),
    "current": ("Megamul.Supply", "supply wires or vias beyond their current's limit", "supply.rpt"),
    "setup": ("Megamul.Timing", "paths or pulses too slow for the clock", "summary.rpt"),
    "hold": ("Megamul.Timing", "hold violations", "summary.rpt"),
    "unconstrained": ("Megamul.Timing", "corners with untimed paths", "summary.rpt"),
    "macro_geometry": ("Megamul.MacroGeometry", "macros missing from the GDS", "macros.rpt"),
    "lvs": ("Megamul.LVS", "differences between layout and netlist", "lvs.rpt"),
    "drc": ("Megamul.DRC", "design-rule violations", "drc.rpt"),
    "equivalence": ("Megamul.Equivalence", "differences from the synthesised netlist", "equivalence.rpt"),
    "slew": ("Megamul.Timing", "slews or loads beyond the libraries' limits", "summary.rpt"),
    "rtl_equivalence": ("Megamul.RtlEquivalence", "differences from the RTL", "equivalence.rpt"),
    "coupled_hold": ("Megamul.Margins", "hold violations under crosstalk", "hold.rpt"),
    "macro_drc": ("Megamul.InsideMacros", "design-rule violations in macros", "macro_drc.rpt"),
    "macro_lvs": ("Megamul.InsideMacros", "differences between macros and their netlists", "macro_lvs.rpt"),
    "transistor_lvs": ("Megamul.Transistors", "differences among the transistors", "transistors.rpt"),
    "foundry_drc": ("Megamul.Foundry", "findings of ChipFoundry's decks", "foundry.rpt"),
}
_HEADROOM_VOLTS = 0.2  # from 1.8 at the ports to 1.6, the least that the cells are timed at
_BUMPED_SAG_VOLTS = 0.09  # at the target, for a chip that is fed from above
_AREA_BY_CLASS = "design__instance__area__class:"
_MACRO_FINDING = "megamul__macro_drc__count:"


def measure(
    block: PhysicalBlock,
    synthesis: Synthesis,
    steps: Sequence[FinishedStep],
    tools: Mapping[str, str],
    threads: int,
    tile: Result | None = None,
) -> Result:
    """A check that did not run never reads as passed: an optional one counts None, and another raises."""
    metrics = steps[-1].state["metrics"]

    def by_corner(metric: str, wires: Sequence[str] = ("nom", "min", "max")) -> dict[str, list[Any]]:
        return {
            corner: [metrics[f"{metric}__corner:{wire}_{name}"] for wire in wires]
            for corner, name in library.CORNERS.items()
        }

    def worst(metric: str) -> dict[str, float]:
        return {corner: round(min(slacks), 3) for corner, slacks in by_corner(metric).items()}

    # A tile's ports have only a budget. The chip times them.
    period = "megamul__inner_period" if block.is_repeated else "megamul__period"
    fmax_mhz = {corner: round(1000 / ns, 1) for corner, (ns,) in by_corner(period, ["nom"]).items()}
    # The drop was solved at the target, and power follows the clock.
    both_drops = sum(metrics[f"ir__drop__worst__net:{net}"] for net in ("VPWR", "VGND"))
    slow_sag_volts = both_drops * fmax_mhz["ss"] / block.clock_mhz
    stated, bumps = "tt", metrics["megamul__supply__ports"] if tile and block.has_bumps else None
    if block.name in ("bank", "wrapper"):  # Caravel's clock is fixed, and must be met at the slow corner
        stated, slow_sag_volts = "ss", both_drops

    sags = slow_sag_volts > _HEADROOM_VOLTS or bool(bumps and both_drops > _BUMPED_SAG_VOLTS)

    def passing_mhz(corner: str) -> float:
        """Never above the target, since hold at the ports gets harder as the period shrinks."""
        limits = [1000 / max(by_corner(period)[corner]), block.clock_mhz * _HEADROOM_VOLTS / both_drops]
        if tile:
            limits.append({"tt": tile.clock_mhz, "ss": tile.slow_clock_mhz or 0}[corner])
        return min(block.clock_mhz, math.floor(10 * min(limits)) / 10)

    violations = Violations(
        routing=metrics["route__drc_errors"],
        antenna=metrics["antenna__violating__nets"],
        power_grid=metrics["design__power_grid_violation__count"],
        setup=sum(
            max(max(by_corner(count)[corner]) for corner in ("tt", stated))
            for count in ("timing__setup_vio__count", "megamul__pulse__count")
        ),
        hold=max(map(max, by_corner("timing__hold_vio__count").values())),
        unconstrained=sum(map(sum, by_corner("megamul__unconstrained").values())),
        macro_geometry=metrics["megamul__macro__missing"],
        drc=metrics["megamul__drc__count"],
        lvs=metrics["megamul__lvs__count"],
        ir_drop=int(sags),
        current=metrics["megamul__current__count"],
        equivalence=metrics["megamul__equivalence__count"],
        rtl_equivalence=metrics.get("megamul__rtl_equivalence__count"),
        slew=metrics["megamul__beyond_limits__count"],
        coupled_hold=metrics["megamul__coupled_hold__count"],
        macro_drc=tile.violations.macro_drc if tile else metrics.get("megamul__macro_drc__errors"),
        macro_lvs=tile.violations.macro_lvs if tile else metrics.get("megamul__macro_lvs__count"),
        transistor_lvs=metrics.get("megamul__transistor_lvs__count"),
        foundry_drc=metrics.get("megamul__foundry_drc__count"),
    )
    findings: dict[str, dict[str, int]] = defaultdict(dict)
    for name, count in metrics.items():
        if name.startswith(_MACRO_FINDING):
            _, macro, rule = name.split(":", 2)
            findings[macro][rule] = count
    _, _, width, height = map(float, metrics["design__die__bbox"].split())
    macros = Counter(cell for cell in synthesis.instances.values() if cell in block.macros)
    leakage_mw = 1000 * metrics[f"megamul__leakage__corner:nom_{library.CORNERS['tt']}"]
    optional: dict[str, Any] = {}
    if macros or (tile and tile.macros):
        optional["fmax_with_parasitics_mhz"] = round(1000 / max(by_corner(period)["tt"]), 1)
    if tile:
        tiles = list(synthesis.instances.values()).count(tile.top)
        macros.update({name: tiles * count for name, count in tile.macros.items()})
        findings.update(tile.macro_findings)
        leakage_mw += tiles * tile.leakage_mw
        setup, hold = (worst(f"megamul__border__{check}__ws") for check in ("setup", "hold"))
        optional |= {"tile": tile, "border_slack_ns": {"setup": setup[stated], "hold": min(hold.values())}}

    return Result(
        block=block.name,
        top=block.rtl.top,
        config=dataclasses.asdict(block.config),
        rtl_digest=block.rtl_digest,
        die_um=(width, height),
        area_mm2=round(width * height / 1e6, 4),
        cells=len(synthesis.instances),
        synthesised_um2=synthesis.areas_um2(),
        placed_um2={
            name.removeprefix(_AREA_BY_CLASS): area
            for name, area in metrics.items()
            if name.startswith(_AREA_BY_CLASS)
        },
        macros=macros,
        wire_length_mm=round(metrics["route__wirelength"] / 1000, 1),
        target_mhz=block.clock_mhz,
        clock_mhz=passing_mhz("tt"),
        slow_clock_mhz=passing_mhz("ss"),
        fmax_mhz=fmax_mhz,
        setup_slack_ns=worst("timing__setup__ws"),
        hold_slack_ns=worst("timing__hold__ws"),
        coupled_hold_slack_ns={
            corner: round(metrics[f"megamul__coupled_hold__ws__corner:{corner}"], 3)
            for corner in ("ss", "ff")
        },
        router=block.router,
        slew_violations={c: max(n) for c, n in by_corner("design__max_slew_violation__count").items()},
        leakage_mw=leakage_mw,
        ir_drop_mv=round(1000 * metrics["ir__drop__worst"], 2),
        current_share=round(metrics["megamul__current__share"], 3),
        bumps=bumps,
        violations=violations,
        macro_findings=findings,
        tools=dict(tools),
        threads=threads,
        steps={name: _cost([step for step in steps if step.id == name]) for name in (s.id for s in steps)},
        peak_memory_gb=round(max(step.peak_bytes for step in steps) / 1e9, 2),
        power_w=round(metrics["megamul__supply__watts"], 4),
        **optional,
    )


def _cost(runs: Sequence[FinishedStep]) -> StepCost:
    return StepCost(
        wall_seconds=round(sum(run.wall_seconds for run in runs), 1),
        cpu_seconds=round(sum(run.cpu_seconds for run in runs), 1),
    )


def require_signed_off(result: Result, steps: Sequence[FinishedStep]) -> None:
    """Raise with the step, the cause and the report of every check that failed."""

    def latest(name: str, report: str) -> Path:
        """A step that comes round again does nothing, and writes no report, unless there was a repair."""
        reports = [step.folder / report for step in steps if step.id == name]
        return next((path for path in reversed(reports) if path.exists()), reports[0])

    counts = result.violations.model_dump()
    failures = [
        f"{step} found {counts[check]} {cause} (see {latest(step, report)})"
        for check, (step, cause, report) in _CHECKS.items()
        if counts[check]
    ]
    if failures:
        raise FlowError(f"{result.block} is not signed off: {'; '.join(failures)}")
