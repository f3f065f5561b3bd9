"""``megamul sram``: one OpenRAM macro and its views."""

import os
import shutil
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from megamul._cli import _console, _options
from megamul._files.atomic import output_file, output_folder

if TYPE_CHECKING:
    from megamul_sram.views import Views


@click.command()
@click.option(
    "--words", type=int, required=True, metavar="N", help="Depth: 16 to 1024, or 512 if over 64 bits wide."
)
@click.option("--width", type=int, required=True, metavar="W", help="Bits in a word: 8 to 128.")
@click.option("-o", "--output", type=_options.FOLDER, metavar="DIR", help="Copy the files out of the cache.")
@click.option("--check", is_flag=True, help="Run ChipFoundry's decks and LVS on it. Needs klayout on PATH.")
@click.option("--characterise", is_flag=True, help="Time its reads in ngspice, and write Liberty from that.")
@click.option("--record", is_flag=True, help="Make that timing the one that layouts are signed off against.")
@_options.json
def command(
    words: int, width: int, output: Path | None, check: bool, characterise: bool, record: bool, as_json: bool
) -> None:
    """Build a two-port sky130 SRAM macro with OpenRAM: GDS, LEF, Liberty, Verilog and SPICE.

    The first run for a size takes from seconds to minutes. Later ones come from the cache.
    """
    from megamul_pdk import precheck
    from megamul_sram import characterisation
    from megamul_sram.plan import choose_macro
    from megamul_sram.timing import CHARACTERISED_ROWS, RECORDED
    from megamul_sram.views import views

    if record and not characterise:
        raise click.UsageError("--record needs --characterise")
    macro = choose_macro(words, width)
    if check:
        precheck.klayout()  # say so now if there is none
    if macro.is_crowded:
        _console.note("OpenRAM may fail to route this size. An even number of words from 32 up is safer.")
    if macro.rows > CHARACTERISED_ROWS and not characterise:
        _console.note(
            f"This macro has {macro.rows} rows. Its Liberty timing is that of {CHARACTERISED_ROWS}, "
            "and so too fast. Add --characterise."
        )
    with output_folder(output) if output else nullcontext() as draft:
        with _console.progress(f"Building {macro.name}"):
            built = views(macro)
        slivers = _check(built) if check else None
        timings = {}
        if characterise:
            measured = characterisation.characterise(built, threads=os.cpu_count() or 1, note=_console.note)
            built, timings = views(macro, measured), measured.corners
        if record:
            with output_file(RECORDED / f"{macro.name}.json") as record_file:
                record_file.write_text(built.timing.text())
        files = built.files
        if output and draft:
            for file in files:
                shutil.copyfile(file, draft / file.name)
            files = [output / file.name for file in files]

    if as_json:
        size = {
            "width_um": built.width_um,
            "height_um": built.height_um,
            "area_mm2": round(built.area_mm2, 6),
        }
        passed = 0 if check else None
        checks = {"macro_drc": passed, "macro_lvs": passed, "bit_cell_findings": slivers}
        timing = {corner: asdict(figures) for corner, figures in timings.items()} or None
        _console.print_json({"name": macro.name, **size, **checks, "timing": timing, "files": files})
    else:
        click.echo(f"{macro.name}: {built.width_um} × {built.height_um} µm, {built.area_mm2:.4f} mm²")
        if check:
            click.echo(f"DRC and LVS pass, apart from {slivers} slivers in the foundry's bit cells")
        if timings:
            figures = ("access", "retain", "transition", "hold", "period")
            rows = [(name, *(f"{getattr(each, name):.2f}" for each in timings.values())) for name in figures]
            _console.print_table(("ns", *timings), rows)
        for file in files:
            click.echo(file)


def _check(built: "Views") -> int:
    """Raises unless the macro passes. Returns the number of findings that lie in the foundry's own cells."""
    from megamul_sram.checks import drc, lvs

    with _console.progress("Checking design rules"):
        errors, slivers = drc.check(built, threads=os.cpu_count() or 1)
    with _console.progress("Comparing layout and netlist"):
        differences = lvs.check(built)
    failures = [
        f"{len(found)} {kind}, such as {' '.join(str(found[0]).split())}"
        for kind, found in (("design-rule violations", errors), ("differences from its netlist", differences))
        if found
    ]
    if failures:
        raise RuntimeError(f"{built.macro.name} has {'; and '.join(failures)}")
    return len(slivers)
