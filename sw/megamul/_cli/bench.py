"""``megamul bench``: named workloads, checked, counted and set beside their peers."""

import dataclasses
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from megamul import _workloads
from megamul._chip.configuration import Select, describe
from megamul._cli import _console, _options
from megamul._workloads import Workload
from megamul_rtl.config import PRESETS, ChipConfig

if TYPE_CHECKING:
    from megamul._report.bench import BenchRun


def _lane_counts(context: click.Context, parameter: click.Parameter, text: str | None) -> list[int]:
    if text is not None and not re.fullmatch(r"\s*\d+(\s*,\s*\d+)*\s*", text):
        raise click.BadParameter(f"{text!r} is not a list such as 4,16,64")
    return [int(count) for count in text.split(",")] if text else []


@click.command(epilog=f"Workloads: {', '.join(_workloads.names())}.")
@click.argument("names", nargs=-1, metavar="[WORKLOAD]...")
@click.option("--compare-lanes", metavar="M,M,...", callback=_lane_counts, help="Run with these lanes too.")
@_options.selection
@_options.backend("model")
@_options.json
def command(
    names: tuple[str, ...], compare_lanes: list[int], select: Select, backend: str, as_json: bool
) -> None:
    """Run named workloads, and set them beside their peers.

    Without a name, runs all that the chip can. Each result is checked, and a wrong one makes the command
    fail.
    """
    workloads = [_workloads.find(name) for name in dict.fromkeys(names or _workloads.names())]
    chosen = {workload: select(workload.preset) for workload in workloads}
    if not names:
        chosen = {workload: config for workload, config in chosen.items() if _can_run(workload, config)}
    chips = {
        workload: [dataclasses.replace(config, lanes=m) for m in sorted({config.lanes, *compare_lanes})]
        for workload, config in chosen.items()
    }

    results, wrong = {}, []
    for workload in chosen:
        runs = [_run(workload, config, backend) for config in chips[workload]]
        main = next(run for run in runs if run.config == chosen[workload])
        wrong += [f"{workload.name} on {describe(run.config)}" for run in runs if not run.outcome.correct]
        if as_json:
            results[workload.name] = _figures(main, backend)
            if compare_lanes:
                results[workload.name]["by_lanes"] = {
                    run.config.lanes: _figures(run, backend) for run in runs
                }
        else:
            chip = describe(main.config)
            if accelerator := main.outcome.accelerated:
                chip = f"{accelerator}, and on {chip}"
            click.echo(f"{workload.name}: {main.outcome.work} on {chip}, {backend} back end\n")
            _print_runs(runs)
    if as_json:
        _console.print_json(results)
    else:
        from megamul._report.model.end_to_end import NO_SILICON

        click.echo(f"{NO_SILICON}\nThe host and the software are timed here, by the wall clock.")
    if wrong:
        raise RuntimeError(f"wrong result: {', '.join(wrong)}")


def _can_run(workload: Workload, config: ChipConfig) -> bool:
    if PRESETS[workload.preset].any_modulus and not config.any_modulus:
        _console.note(f'Leaving out {workload.name}, which needs moduli = "any"')
        return False
    return True


def _run(workload: Workload, config: ChipConfig, backend: str) -> "BenchRun":
    from megamul._report.bench import bench

    with _console.progress(f"{workload.name} on {describe(config)}, {backend}", unit="cycles") as advance:
        return bench(workload, config, backend, advance)


def _figures(run: "BenchRun", backend: str) -> dict[str, object]:
    figures: dict[str, object] = {
        "work": run.outcome.work,
        "correct": run.outcome.correct,
        **run.outcome.cost.figures(),
        "backend": backend,
        **_console.configuration(run.config),
        "clock_mhz": run.mhz,
        "chip_seconds": run.times.chip.value,
        "total_seconds": run.times.both.value,
        "port_bytes": run.port_bytes,
        "pin_limited_seconds": run.packaged_seconds,
        "software_seconds": run.times.software,
        "published": [dataclasses.asdict(peer) for peer in run.outcome.published],
    }
    if run.outcome.asides:
        figures["asides"] = [dataclasses.asdict(aside) for aside in run.outcome.asides]
    if accelerated := run.outcome.accelerated:
        figures["accelerator"] = dataclasses.asdict(accelerated.sizes)
        figures["on_lanes"] = accelerated.on_lanes.figures()
    return figures


def _print_runs(runs: list["BenchRun"]) -> None:
    """One column for each run. A row that no run has a figure for is left out."""
    columns = [dict(_cells(run)) for run in runs]
    labels = dict.fromkeys(label for column in columns for label in column)
    rows = [[label[1], *(column.get(label) or "" for column in columns)] for label in labels]
    header = ["", *(f"{run.config.lanes} lane{'s' * (run.config.lanes > 1)}" for run in runs)]
    _console.print_table(header, [row for row in rows if any(row[1:])])
    click.echo()
    for name, source in {peer.name: peer.source for run in runs for peer in run.outcome.published}.items():
        click.echo(f"{name}: {source}")
    click.echo()


def _cells(run: "BenchRun") -> Iterator[tuple[tuple[str, str], str | None]]:
    """Each figure of a run, under whose it is and the label of its row."""
    cost = run.outcome.cost
    counters, cycles = cost.counters, cost.counters.cycles
    yield ("chip", "result"), "correct" if run.outcome.correct else "WRONG"
    yield ("chip", "cycles, measured"), f"{cycles:,}"
    parts = {
        "transform": counters.transform_cycles,
        "point-wise": counters.pointwise_cycles,
        "port": counters.port_cycles,
        "idle": counters.idle_cycles,
    }
    if accelerated := run.outcome.accelerated:
        yield ("lanes", "the NTT lanes, cycles"), f"{accelerated.on_lanes.counters.cycles:,}"
    else:
        for label, part in parts.items():
            yield ("chip", f"  {label}"), f"{part / max(cycles, 1):.0%} {part:>{len(f'{cycles:,}')},}"
    yield ("chip", "port traffic"), f"{run.port_bytes / 1e6:,.2f} MB"
    yield ("chip", "clock, scaled from layouts"), f"{run.mhz:.0f} MHz"
    yield ("chip", "chip time, core only"), _duration(run.times.chip.value)
    if run.packaged_seconds:
        yield ("chip", f"  through {run.data_pins} pins"), _duration(run.packaged_seconds)
    yield ("chip", "host time"), _duration(run.times.host)
    if cost.first_host_seconds:
        yield ("chip", "  at first, with plans and constants"), _duration(cost.first_host_seconds)
    yield ("chip", "chip and host"), _duration(run.times.both.value)
    for name, seconds in run.times.software.items():
        yield (name, f"{name}, measured here"), _duration(seconds)
        yield (name, "  as a multiple of chip and host"), f"{seconds / run.times.both.value:.2f}×"
    for peer in run.outcome.published:
        how = "on another machine" if peer.measured_elsewhere else "published time"
        yield (peer.name, f"{peer.name}, published cycles"), f"{peer.cycles:,}" if peer.cycles else None
        yield (peer.name, "  as a multiple of ours"), f"{peer.cycles / cycles:.1f}×" if peer.cycles else None
        yield (peer.name, f"{peer.name}, {how}"), _duration(peer.seconds) if peer.seconds else None
    for aside in run.outcome.asides:
        yield (aside.name, f"{aside.name}, cycles"), f"{aside.cycles:,}"
        yield (aside.name, "  published"), f"{aside.published_cycles:,}" if aside.published_cycles else None
    yield ("chip", "simulation time"), _duration(cost.simulation_seconds)


def _duration(seconds: float) -> str:
    for unit, name in ((1.0, "s"), (1e-3, "ms")):
        if seconds >= unit:
            return f"{seconds / unit:,.2f} {name}"
    return f"{seconds * 1e6:,.2f} µs"
