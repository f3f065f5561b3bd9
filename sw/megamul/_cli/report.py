"""``megamul report``: how big, how fast, how hungry and how dear."""

from pathlib import Path

import click

from megamul._chip.configuration import Select, describe
from megamul._cli import _console, _options, _pricing
from megamul._files.atomic import output_file
from megamul_rtl.config import ChipConfig


@click.command()
@_options.selection
@_pricing.options
@click.option(
    "--show-assumptions", is_flag=True, help="Print the shipped assumptions, to edit a copy, and stop."
)
@click.option(
    "--calibrate",
    type=click.Choice(["synth", "harden"]),
    is_flag=False,
    flag_value="synth",
    help="First measure cell areas and energy again; with harden, on the routed lane. Needs the PDK.",
)
@_options.json
def command(
    select: Select,
    name: str,
    outputs: tuple[Path, ...],
    file: Path | None,
    show_assumptions: bool,
    calibrate: str | None,
    as_json: bool,
    **single: float | None,
) -> None:
    """Price a workload: area, time, energy and money.

    It runs on the model back end, and needs no PDK.
    """
    from megamul._report.basis import assumptions as assumed

    if show_assumptions:
        click.echo(assumed.SHIPPED.read_bytes(), nl=False)
        return
    assumptions = assumed.read_assumptions(file, **single)

    from megamul._report.basis.evidence import gather_evidence
    from megamul._report.page import formats
    from megamul._report.report import make_report
    from megamul._report.work.workload import find_workload

    workload = find_workload(name)
    chosen = any(
        click.get_current_context().params[key] is not None for key in ("preset", "lanes", "config_file")
    )

    def choose(own: ChipConfig) -> ChipConfig:
        nearest_preset = describe(own).split()[0]
        return select(nearest_preset) if chosen else own

    paths = _pricing.or_default(outputs, "report")
    with formats.reserve(paths) as write:
        if calibrate:
            _calibrate(routed=calibrate == "harden")
        with _console.progress(f"Pricing {name}"):
            report = make_report(workload, choose, gather_evidence(), assumptions)
        write(report.document, report.data, formats.records(report.document))
    if as_json:
        _console.print_json(report.data)
    else:
        _pricing.print_summary(report.document, paths)


def _calibrate(*, routed: bool) -> None:
    from megamul._report.basis import accelerator_cells
    from megamul._report.basis.calibrate import calibrate
    from megamul._report.basis.calibration import SHIPPED, read_calibration

    with output_file(SHIPPED) as draft:
        draft.write_text(calibrate(read_calibration().lane, routed=routed, note=_console.note).text())
    with output_file(accelerator_cells.SHIPPED) as draft:
        draft.write_text(accelerator_cells.measure_cells(_console.note).text())
