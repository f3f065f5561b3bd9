"""``megamul generate``: the Verilog of the chip, or of one of its units."""

from pathlib import Path

import click

from megamul._chip.configuration import describe
from megamul._cli import _console, _options
from megamul._files.atomic import output_folder
from megamul_rtl.config import ChipConfig


@click.command()
@click.option("--unit", default="chip", show_default=True, metavar="NAME", help="The part to write.")
@click.option("-o", "--output", required=True, type=_options.FOLDER, metavar="DIR", help="Where to write.")
@_options.config
@_options.json
def command(unit: str, output: Path, config: ChipConfig, as_json: bool) -> None:
    """Write the coprocessor as Verilog-2005, one module a file.

    Files of the same names in DIR are replaced. Nothing else there is touched.
    """
    from megamul_rtl.export import export_unit

    with output_folder(output) as draft, _console.progress("Generating Verilog"):
        design = export_unit(unit, config)
        design.write(draft)

    # A glob would mix these into the design.
    if others := sorted(file.name for file in output.glob("megamul*.v") if file.name not in design.files):
        _console.note(f"{output} also holds files that are no part of this design: {', '.join(others)}")
    if as_json:
        files = [output.absolute() / name for name in design.files]
        _console.print_json({"top": design.top, "files": files, **_console.configuration(config)})
    else:
        count = f"{len(design.files)} file{'s' * (len(design.files) > 1)}"
        click.echo(f"Wrote {count} for {describe(config)} to {output}. The top module is {design.top}.")
