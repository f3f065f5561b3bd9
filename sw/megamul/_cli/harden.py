"""``megamul harden``: from RTL to a signed-off GDS."""

import dataclasses
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from megamul._chip import configuration as _configuration
from megamul._cli import _console, _options
from megamul._files.atomic import output_file, output_folder
from megamul_rtl.config import PRESETS, ChipConfig

if TYPE_CHECKING:
    from megamul._cli._harden_job import Hardened, Request
    from megamul_flow.block import PhysicalBlock
    from megamul_flow.harden import Placement
    from megamul_flow.result import Result


class _Shown(NamedTuple):
    """What is said of one block, for ``--json`` and as a table."""

    data: dict[str, object]
    rows: Sequence[tuple[str, str]] = ()
    failure: str | None = None


@click.command()
@_options.config
@click.option(
    "--block",
    "names",
    multiple=True,
    default=["chip"],
    metavar="NAME",
    help="A unit, such as tile or lane, in place of the chip. Several are hardened side by side.",
)
@click.option(
    "--clock",
    type=float,
    metavar="MHZ",
    help="The clock to meet.  [default: what its SRAM allows, or 150 for a block without one]",
)
@click.option(
    "-o",
    "--output",
    type=_options.FOLDER,
    help="Where the files go; several blocks get a folder each in it.  [default: build/NAME]",
)
@click.option("--export", is_flag=True, help="Write a plain LibreLane project, and do not run it.")
@click.option("--place-only", is_flag=True, help="Stop before routing, and estimate the clock.")
@click.option(
    "--foundry",
    is_flag=True,
    help="Also run ChipFoundry's decks, and LVS inside the SRAMs. Needs klayout on PATH.",
)
@click.option(
    "--router",
    type=click.Choice(["megamul", "openroad"]),
    default="megamul",
    show_default=True,
    help="OpenROAD's takes far longer, and is for flat blocks only.",
)
@click.option("--record", is_flag=True, help="Make this result the one that reports are built on.")
@click.option(
    "--threads",
    type=click.IntRange(min=1),
    metavar="N",
    help="Cores for each block.  [default: all, shared among local workers]",
)
@click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler whose workers share the cache folder.")
@click.option(
    "--workers",
    type=click.IntRange(min=1),
    metavar="N",
    help="Local workers, for several blocks.  [default: one a core]",
)
@click.option(
    "--native",
    multiple=True,
    type=click.Choice(["openroad", "sta", "netgen"]),
    help="Take this program from PATH. May be repeated.",
)
@_options.json
def command(
    config: ChipConfig,
    names: tuple[str, ...],
    clock: float | None,
    output: Path | None,
    export: bool,
    place_only: bool,
    foundry: bool,
    router: str,
    record: bool,
    threads: int | None,
    scheduler: str | None,
    workers: int | None,
    native: tuple[str, ...],
    as_json: bool,
) -> None:
    """Lay out the chip or some blocks on sky130, and sign them off.

    Steps whose inputs have not changed are reused, so an interrupted run goes on where it stopped.
    """
    from megamul._cli._harden_job import Request
    from megamul_flow.block import build_block, check_size

    names = tuple(dict.fromkeys(names))
    several = len(names) > 1
    preset = next((preset for preset, named in PRESETS.items() if named == config), None)
    if export and (place_only or workers or scheduler is not None):
        other = "--place-only" if place_only else "--workers" if workers else "--scheduler"
        raise click.UsageError(f"--export runs nothing, so it cannot go with {other}")
    if export and "chip" in names and config.lanes > 1:
        raise click.UsageError(
            "a chip of tiles is no plain LibreLane project; export --block tile, or a chip of one lane"
        )
    if record and (export or place_only or (not preset and {"chip", "tile"} & set(names))):
        raise click.UsageError("--record needs a full run, and for a chip or a tile a preset as it is")
    if foundry and (export or place_only):
        raise click.UsageError("--foundry checks the final GDS, so it needs a full run")
    if scheduler is not None and workers:
        raise click.UsageError("--workers is for the local cluster, not for --scheduler")
    for name in names:
        check_size(name, config)
    if router != "megamul" and ("tile" in names or ("chip" in names and config.lanes > 1)):
        raise click.UsageError(f"--router {router} is for flat blocks, not for a tile or a chip of tiles")
    blocks = [dataclasses.replace(build_block(name, config, clock), router=router) for name in names]

    labels = {name: preset if name == "chip" and preset else name for name in names}
    folders = {
        name: output if output and not several else (output or Path("build")) / label
        for name, label in labels.items()
    }
    for block in blocks:
        if not place_only:
            with output_folder(folders[block.name]):  # refuses now a place that cannot be written
                pass
        _console.note(
            f"Synthesising {block.name} of {_configuration.describe(config)} for {block.clock_mhz:g} MHz"
        )

    if export:
        _print(((block, _export(block, folders[block.name], as_json)) for block in blocks), several, as_json)
        return
    outcomes = _run(Request(place_only, native, threads, several, foundry), blocks, scheduler, workers)
    records = (labels | {"tile": f"{preset}_tile"}) if record else {}
    shown = ((b, _deliver(b, outcome, folders[b.name], records.get(b.name))) for b, outcome in outcomes)
    _print(shown, several, as_json)


def _export(block: "PhysicalBlock", folder: Path, as_json: bool) -> _Shown:
    from megamul_flow.project import write_project
    from megamul_flow.synthesis import synthesise

    with output_folder(folder) as draft:
        write_project(block, synthesise(block), draft)
    if not as_json:
        click.echo(f"Wrote {folder / 'config.json'}")
    return _Shown({"project": folder / "config.json"})


def _run(
    request: "Request", blocks: Sequence["PhysicalBlock"], scheduler: str | None, workers: int | None
) -> Iterator[tuple["PhysicalBlock", "Placement | Hardened | str"]]:
    """Each block as it ends. A lone one needs no cluster."""
    if len(blocks) == 1 and scheduler is None:
        with _console.progress("Placing" if request.place_only else "Hardening"):
            outcome = request.run(blocks[0], _console.note)
        yield blocks[0], outcome
        return
    from megamul._sweep.cluster import local_workers, run_jobs  # Dask takes a second to import

    if not scheduler and not request.threads:
        share = (os.cpu_count() or 1) // local_workers(len(blocks), workers)
        request = dataclasses.replace(request, threads=max(1, share))
    # A chip goes last, since it holds a worker while it waits for its tile.
    order = sorted(blocks, key=lambda block: block.tile is not None)
    yield from run_jobs(request.run, order, scheduler=scheduler, workers=workers, note=_console.note)


def _deliver(
    block: "PhysicalBlock", outcome: "Placement | Hardened | str", folder: Path, record: str | None
) -> _Shown:
    """Copy out a layout that is signed off, and keep its result under the name ``record``."""
    from megamul._cli._harden_job import copy_views
    from megamul_flow.harden import Placement
    from megamul_flow.result import RECORDED

    if isinstance(outcome, str):
        return _Shown({}, failure=outcome)
    if isinstance(outcome, Placement):
        return _placement(outcome)
    if outcome.failure:  # its files stay in the cache, so that they are never found among good ones
        return _layout(outcome.result, outcome.gds)._replace(failure=outcome.failure)
    try:
        with output_folder(folder) as draft:
            copy_views(block, outcome.result, draft)
        if record:
            with output_file(RECORDED / f"{record}.json") as file:
                file.write_text(outcome.result.text())
    except (RuntimeError, OSError) as error:
        return _layout(outcome.result, outcome.gds)._replace(failure=str(error))
    return _layout(outcome.result, folder / f"{block.rtl.top}.gds")


def _print(blocks: Iterator[tuple["PhysicalBlock", _Shown]], several: bool, as_json: bool) -> None:
    """Tables come as their blocks end, and failures once all have."""
    data, failures = {}, {}
    for block, shown in blocks:
        if shown.data:
            data[block.name] = shown.data
        if shown.rows and not as_json:
            _console.print_table((block.rtl.top, ""), shown.rows, align="<")
        if shown.failure is not None:
            failures[block.name] = shown.failure
            if several:
                _console.note(f"{block.name} failed")
    if as_json and several:
        _console.print_json({"blocks": data, "failed": failures})
    elif as_json and data:
        _console.print_json(*data.values())
    if failures:
        raise RuntimeError("; ".join(f"{name}: " * several + cause for name, cause in failures.items()))


def _placement(placement: "Placement") -> _Shown:
    rows = [
        ("die", f"{placement.area_mm2:.3f} mm², of which cells fill {placement.cells_mm2:.3f}"),
        ("estimated clock", f"{placement.estimated_mhz:.0f} MHz typical, not routed"),
    ]
    return _Shown(dataclasses.asdict(placement), rows)


def _layout(result: "Result", gds: Path) -> _Shown:
    counts = result.violations.model_dump()
    found = ", ".join(f"{count} {check}" for check, count in counts.items() if count)
    rows = [("die", _size(result))]
    if result.signed_off:
        rows.append(("clock", f"{result.clock_mhz:g} MHz typical, {result.slow_clock_mhz:g} MHz slow"))
    rows.append(("setup alone allows", _clocks(result)))
    if result.tile:
        rows.append(
            (f"each of {result.config['lanes']} tiles", f"{_size(result.tile)}; {_clocks(result.tile)}")
        )
    if result.border_slack_ns:
        slacks = ", ".join(f"{ns:.2f} ns {check}" for check, ns in result.border_slack_ns.items())
        rows.append(("slack at their borders", slacks))
    rows.append((f"IR drop at {result.target_mhz:g} MHz", f"{result.ir_drop_mv:.0f} mV on the worse supply"))
    if result.current_share is not None:
        fed = f", fed by {result.bumps:,} bumps" if result.bumps else ""
        rows.append(("supply currents", f"at most {result.current_share:.0%} of their limits{fed}"))
    rows.append((f"violations at {result.target_mhz:g} MHz", found or "none"))
    if not_run := [check for check, count in counts.items() if count is None]:
        rows.append(("not run", ", ".join(not_run)))
    for macro, rules in result.macro_findings.items():
        ours = sum(count for rule, count in rules.items() if not rule.endswith("in bit cells"))
        rows.append((f"inside {macro}", f"{ours:,} findings, besides those in the foundry's bit cells"))
    memory_gb = max(level.peak_memory_gb for level in (result, result.tile) if level)
    rows += [("run", f"{result.wall_seconds / 60:.0f} min, {memory_gb:.1f} GB"), ("GDS", str(gds))]
    return _Shown({"gds": gds, "signed_off": result.signed_off, **counts, **result.model_dump()}, rows)


def _size(result: "Result") -> str:
    return f"{result.die_um[0]:.0f} × {result.die_um[1]:.0f} µm, {result.area_mm2:.3f} mm²"


def _clocks(result: "Result") -> str:
    return f"{result.fmax_mhz['tt']:.0f} MHz typical, {result.fmax_mhz['ss']:.0f} MHz slow"
