"""``megamul sweep``: which configuration to build."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from megamul._chip import configuration as _configuration
from megamul._cli import _console, _options, _pricing

if TYPE_CHECKING:
    from megamul._sweep.point import Fidelity


def _numbers(context: click.Context, parameter: click.Parameter, text: str | None) -> list[int]:
    if text is not None and not re.fullmatch(r"\s*\d{1,9}(\s*,\s*\d{1,9})*\s*", text):
        raise click.BadParameter(f"{text!r} is not a list such as 4,16,64")
    return [int(number) for number in text.split(",")] if text else []


def _words(context: click.Context, parameter: click.Parameter, text: str | None) -> list[str]:
    return [] if text is None else [word.strip() for word in text.split(",")]


@click.command()
@click.option("--lanes", metavar="M,M,...", callback=_numbers, help="Lane counts.")
@click.option("--cache-words", metavar="N,N,...", callback=_numbers, help="Cache sizes.")
@click.option("--port-bits", metavar="N,N,...", callback=_numbers, help="Port widths.")
@click.option("--moduli", metavar="solinas,any", callback=_words, help="Kinds of lane.")
@click.option("--datapath", metavar="radix2,high_radix", callback=_words, help="Datapaths.")
@click.option("--preset", metavar="NAME", help="What the other fields are.  [default: the workload's]")
@click.option(
    "--config", "config_file", type=_options.FILE, metavar="FILE.toml", help="Override any of those."
)
@click.option(
    "--limit",
    "limit_texts",
    multiple=True,
    metavar="TEXT",
    help='Such as "10 mm2" or "1 ms", or one of each.',
)
@click.option("--pin-limited", is_flag=True, help="Judge by the time in a package, not of the core alone.")
@click.option(
    "--fidelity",
    type=click.Choice(["estimate", "synth", "harden"]),
    default="estimate",
    show_default=True,
    help="Scale each point's area, synthesise it, or lay it out.",
)
@click.option(
    "--scheduler", metavar="ADDRESS", help="An existing Dask scheduler.  [default: a local cluster]"
)
@click.option(
    "--workers", type=click.IntRange(min=1), metavar="N", help="Local workers.  [default: one a core]"
)
@click.option("--fresh", is_flag=True, help="Measure again the points that an earlier run finished.")
@_pricing.options
@_options.json
def command(
    lanes: list[int],
    cache_words: list[int],
    port_bits: list[int],
    moduli: list[str],
    datapath: list[str],
    preset: str | None,
    config_file: Path | None,
    limit_texts: tuple[str, ...],
    pin_limited: bool,
    fidelity: "Fidelity",
    scheduler: str | None,
    workers: int | None,
    fresh: bool,
    name: str,
    outputs: tuple[Path, ...],
    file: Path | None,
    as_json: bool,
    **single: float | None,
) -> None:
    """Price a workload on many configurations, and name the best.

    It tries every combination of the lists that are given, or without any, up to 105 from small chips
    to large ones. An interrupted sweep goes on where it stopped.
    """
    from megamul._report.basis.assumptions import read_assumptions
    from megamul._report.basis.evidence import gather_evidence
    from megamul._report.page import formats
    from megamul._report.work.workload import find_workload
    from megamul._sweep.grid import Axes, default_grid, span
    from megamul._sweep.limit import parse_limits
    from megamul._sweep.summary import Summary
    from megamul._sweep.sweep import run_sweep

    lists: Axes = {
        "lanes": lanes,
        "cache_words": cache_words,
        "port_bits": port_bits,
        "moduli": moduli,
        "datapath": datapath,
    }
    axes = {field: values for field, values in lists.items() if values}
    if not axes and fidelity != "estimate":
        raise click.UsageError(
            f"--fidelity {fidelity} takes long for each point, so list them, as in --lanes 1,2"
        )
    if scheduler is not None and workers:
        raise click.UsageError("--workers is for the local cluster, not for --scheduler")
    limits, assumptions, workload = (
        parse_limits(limit_texts),
        read_assumptions(file, **single),
        find_workload(name),
    )
    base = _configuration.layer(workload.preset, preset, config_file, {})
    grid = span(base, axes) if axes else default_grid(base)

    paths = _pricing.or_default(outputs, "sweep")
    with formats.reserve(paths) as write:
        evidence = gather_evidence()
        with _console.progress(f"Sweeping {name}", len(grid.configs), "points") as advance:
            sweep = run_sweep(
                workload,
                grid,
                evidence,
                assumptions,
                fidelity=fidelity,
                fresh=fresh,
                scheduler=scheduler,
                workers=workers,
                advance=advance,
                note=_console.note,
            )
        summary = Summary(sweep, limits, pin_limited=pin_limited)
        document = summary.document(evidence, assumptions)
        write(document, summary.data(document), summary.rows())
    if as_json:
        _console.print_json(summary.data(document))
    else:
        _pricing.print_summary(document, paths)
