"""``megamul sram``: one OpenRAM macro and its views."""

import shutil
from contextlib import nullcontext
from pathlib import Path

import click

from megamul._cli import _console, _options
from megamul._files.atomic import output_folder


@click.command()
@click.option(
    "--words", type=int, required=True, metavar="N", help="Depth: 16 to 1024, or 512 if over 64 bits wide."
)
@click.option("--width", type=int, required=True, metavar="W", help="Bits in a word: 8 to 128.")
@click.option("-o", "--output", type=_options.FOLDER, metavar="DIR", help="Copy the files out of the cache.")
@_options.json
def command(words: int, width: int, output: Path | None, as_json: bool) -> None:
    """Build a two-port sky130 SRAM macro with OpenRAM: GDS, LEF, Liberty, Verilog and SPICE.

    The first run for a size takes from seconds to minutes. Later ones come from the cache.
    """
    from megamul_sram.plan import choose_macro
    from megamul_sram.timing import CHARACTERISED_ROWS
    from megamul_sram.views import views

    macro = choose_macro(words, width)
    if macro.is_crowded:
        _console.note("OpenRAM may fail to route this size. An even number of words from 32 up is safer.")
    if macro.rows > CHARACTERISED_ROWS:
        _console.note(
            f"This macro has {macro.rows} rows. Its Liberty timing is that of {CHARACTERISED_ROWS}, "
            "and so too fast."
        )
    with output_folder(output) if output else nullcontext() as draft:
        with _console.progress(f"Building {macro.name}"):
            built = views(macro)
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
        _console.print_json({"name": macro.name, **size, "files": files})
    else:
        click.echo(f"{macro.name}: {built.width_um} × {built.height_um} µm, {built.area_mm2:.4f} mm²")
        for file in files:
            click.echo(file)
