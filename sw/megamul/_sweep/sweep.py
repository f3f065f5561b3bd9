"""Measures the points that have not been measured before, and prices them all."""

from collections.abc import Callable
from dataclasses import dataclass

from megamul._report.basis.assumptions import Assumptions
from megamul._report.basis.evidence import Evidence
from megamul._report.figures.headline import summary_of
from megamul._report.model.end_to_end import EndToEnd
from megamul._report.model.estimate import Estimate, price
from megamul._report.work.workload import Work
from megamul._sweep.grid import Grid
from megamul._sweep.point import Fidelity, Measurement, Point
from megamul_rtl.config import ChipConfig


@dataclass(frozen=True)
class FinishedSweep:
    workload: Work
    fidelity: Fidelity
    estimates: list[Estimate]
    times: dict[ChipConfig, EndToEnd]
    failures: dict[str, str]
    """The cause for each point that has no estimate."""
    reused: int


def run_sweep(
    workload: Work,
    grid: Grid,
    evidence: Evidence,
    assumptions: Assumptions,
    *,
    fidelity: Fidelity,
    fresh: bool,
    scheduler: str | None,
    workers: int | None,
    advance: Callable[[int], None],
    note: Callable[[str], None],
) -> FinishedSweep:
    """Each point is stored as it ends, so an interruption loses only those that were running."""
    points = [Point(workload, config, fidelity) for config in grid.configs]
    outcomes: dict[Point, Measurement | str] = {}
    if not fresh:
        outcomes = {point: found for point in points if (found := point.recall())}
    reused = len(outcomes)
    advance(reused)
    if missing := [point for point in points if point not in outcomes]:
        from megamul._sweep.cluster import run_jobs  # Dask takes a second to import

        for point, outcome in run_jobs(_measure, missing, scheduler=scheduler, workers=workers, note=note):
            outcomes[point] = outcome
            if isinstance(outcome, Measurement):
                point.keep(outcome)
            advance(1)

    estimates, times, failures = [], {}, {}
    for point in points:
        outcome = outcomes[point]
        if isinstance(outcome, str):
            failures[summary_of(point.config)] = outcome
        else:
            known = evidence.with_layout(outcome.layout) if outcome.layout else evidence
            estimates.append(
                price(
                    point.config, outcome.activity, known, assumptions, outcome.inventory, outcome.synthesised
                )
            )
            times[point.config] = EndToEnd(
                estimates[-1].seconds, outcome.host_seconds, outcome.software_seconds
            )
    if not estimates:
        raise RuntimeError(f"every point failed; the first: {next(iter(failures.values()))}")
    return FinishedSweep(workload, fidelity, estimates, times, failures | grid.impossible, reused)


def _measure(point: Point, note: Callable[[str], None]) -> Measurement:
    return point.measure()
