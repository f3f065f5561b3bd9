"""``megamul caravel``: a user project for ChipFoundry's shuttle."""

import functools
import os
from pathlib import Path

import click

from megamul._chip import configuration as _configuration
from megamul._cli import _console, _options
from megamul._files.atomic import output_folder

_PRESET = "caravel"


@click.command()
@functools.partial(_options.selection, shown_default=_PRESET)
@click.option("-o", "--output", type=_options.FOLDER, required=True, help="Where the project goes.")
@click.option("--threads", type=click.IntRange(min=1), metavar="N", help="Cores to use.  [default: all]")
@_options.json
def command(select: _configuration.Select, output: Path, threads: int | None, as_json: bool) -> None:
    """Write a Caravel user project, signed off and passed by ChipFoundry's precheck.

    Steps and checks whose inputs have not changed are reused, so an interrupted run goes on where it stopped.
    """
    from megamul._caravel.project import build_project
    from megamul_flow.caravel.folder import check_fit

    config = select(_PRESET)
    check_fit(config)
    with output_folder(output):  # refuses now a place that cannot be written
        pass
    _console.note(f"Synthesising {_configuration.describe(config)} in Caravel's wrapper")
    with _console.progress("Hardening"):
        project = build_project(config, output, threads or os.cpu_count() or 1, _console.note)

    result, counts = project.result, project.result.violations.model_dump()
    if as_json:
        shown = {"gds": project.gds, "signed_off": result.signed_off, **counts, **result.model_dump()}
        _console.print_json(shown | {"precheck": project.precheck, "scan": project.scan})
    else:
        found = ", ".join(f"{count} {check}" for check, count in counts.items() if count)
        rows = [
            ("setup alone allows", "{tt:.0f} MHz typical, {ss:.0f} MHz slow".format_map(result.fmax_mhz)),
            (f"violations at {result.target_mhz:g} MHz", found or "none"),
            *((f"precheck {check}", status) for check, status in project.precheck.items()),
        ]
        if scan := project.scan:
            rows.append(("stuck-at coverage", f"{scan['coverage']:.1%}, with {scan['patterns']:,} patterns"))
        _console.print_table((result.top, ""), [*rows, ("GDS", str(project.gds))], align="<")
    if project.failure:
        raise RuntimeError(project.failure)
