"""``megamul harden``: from RTL to a signed-off GDS."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING

import click

from megamul import _configuration
from megamul._atomic import output_file, output_folder
from megamul._cli import _console, _options
from megamul_rtl.config import PRESETS, Config

if TYPE_CHECKING:
    from megamul_flow.harden import Placement
    from megamul_flow.result import Result


@click.command()
@_options.config
@click.option(
    "--block", "name", default="chip", metavar="NAME", help="A unit, such as lane, in place of the chip."
)
@click.option(
    "--clock", type=float, metavar="MHZ", help="The clock to meet.  [default: 150, or 110 with SRAM]"
)
@click.option("-o", "--output", type=_options.FOLDER, help="Where the files go.  [default: build/NAME]")
@click.option("--export", is_flag=True, help="Write a plain LibreLane project, and do not run it.")
@click.option("--place-only", is_flag=True, help="Stop before routing, and estimate the clock.")
@click.option("--record", is_flag=True, help="Make this result the one that reports are built on.")
@click.option("--threads", type=click.IntRange(min=1), metavar="N", help="Cores to use.  [default: all]")
@click.option(
    "--native",
    multiple=True,
    type=click.Choice(["openroad", "sta", "netgen"]),
    help="Take this program from PATH. May be repeated.",
)
@_options.json
def command(
    config: Config,
    name: str,
    clock: float | None,
    output: Path | None,
    export: bool,
    place_only: bool,
    record: bool,
    threads: int | None,
    native: tuple[str, ...],
    as_json: bool,
) -> None:
    """Lay out the chip or one block on sky130, and sign it off.

    Steps whose inputs have not changed are reused, so an interrupted run goes on where it stopped.
    """
    from megamul_flow.block import build_block, check_size
    from megamul_flow.harden import harden, place
    from megamul_flow.project import write_project
    from megamul_flow.result import RECORDED
    from megamul_flow.synthesis import synthesise

    preset = next((preset for preset, named in PRESETS.items() if named == config), None)
    label = preset if name == "chip" and preset else name
    if export and place_only:
        raise click.UsageError("--export runs nothing, so it cannot go with --place-only")
    if record and (export or place_only or label == "chip"):
        raise click.UsageError("--record needs a full run of a block, or of a preset as it is")
    check_size(name, config)
    block = build_block(name, config, clock)
    output = output or Path("build", label)
    _console.note(f"Synthesising {name} of {_configuration.describe(config)} for {block.clock_mhz:g} MHz")

    if export:
        with output_folder(output) as draft:
            write_project(block, synthesise(block), draft)
        if as_json:
            _console.print_json({"project": output / "config.json"})
        else:
            click.echo(f"Wrote {output / 'config.json'}")
        return

    def show_step(number: int, total: int, title: str) -> None:
        _console.note(f"[{number:2}/{total}] {title}")

    if place_only:
        with _console.progress("Placing"):
            placement = place(block, native=native, progress=show_step)
        _show_placement(block.rtl.top, placement, as_json)
        return

    with output_folder(output) as draft:
        with _console.progress("Hardening"):
            layout = harden(block, native=native, threads=threads, progress=show_step)
        result, gds = layout.result, output / f"{block.rtl.top}.gds"
        if not result.signed_off:  # so that a layout that failed is never found among good ones
            gds = layout.views[gds.name]
        _show(result, gds, as_json)
        layout.require_signed_off()
        layout.write(draft)
    if record:
        with output_file(RECORDED / f"{label}.json") as file:
            file.write_text(result.text())


def _show_placement(top: str, placement: "Placement", as_json: bool) -> None:
    if as_json:
        _console.print_json(dataclasses.asdict(placement))
        return
    rows = [
        ("die", f"{placement.area_mm2:.3f} mm², of which cells fill {placement.cells_mm2:.3f}"),
        ("estimated clock", f"{placement.estimated_mhz:.0f} MHz typical, not routed"),
    ]
    _console.print_table((top, ""), rows, align="<")


def _show(result: "Result", gds: Path, as_json: bool) -> None:
    counts = result.violations.model_dump()
    if as_json:
        _console.print_json({"gds": gds, "signed_off": result.signed_off, **counts, **result.model_dump()})
        return
    clock = result.fmax_mhz
    found = ", ".join(f"{count} {check}" for check, count in counts.items() if count)
    rows = [
        ("die", f"{result.die_um[0]:.0f} × {result.die_um[1]:.0f} µm, {result.area_mm2:.3f} mm²"),
        ("fastest clock", f"{clock['tt']:.0f} MHz typical, {clock['ss']:.0f} MHz slow"),
        (f"violations at {result.clock_mhz:g} MHz", found or "none"),
        *(
            (
                f"inside {macro}",
                f"{sum(rules.values()):,} findings under {len(rules)} rules, listed in result.json",
            )
            for macro, rules in result.macro_findings.items()
        ),
        ("run", f"{result.wall_seconds / 60:.0f} min, {result.peak_memory_gb:.1f} GB"),
        ("GDS", str(gds)),
    ]
    _console.print_table((result.top, ""), rows, align="<")
