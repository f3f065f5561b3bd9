"""What ``report`` and ``sweep`` share: their options, and how they show a document."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from megamul._cli import _console, _options

if TYPE_CHECKING:
    from megamul._report.page.document import Document


def options(function: Callable[..., None]) -> Callable[..., None]:
    """The command receives ``name``, ``outputs``, ``file`` and the three single assumptions."""
    decorators = [
        click.option(
            "--workload",
            "name",
            default="multiply",
            show_default=True,
            metavar="NAME|FILE.py",
            help="One of bench's workloads, or your own program.",
        ),
        click.option(
            "-o",
            "--output",
            "outputs",
            type=_options.FILE,
            multiple=True,
            help="A .html, .md, .csv or .json file. May be repeated.  [default: a page in build/]",
        ),
        click.option(
            "--assumptions",
            "file",
            type=_options.FILE,
            metavar="FILE.toml",
            help="Your own prices and sizes.",
        ),
        click.option(
            "--pins", "data_pins", type=int, metavar="N", help="The package's data pins, in and out."
        ),
        click.option("--pin-rate", "pin_mbps", type=float, metavar="MBPS", help="Mbit/s on each pin."),
        click.option("--volume", type=int, metavar="N", help="Chips that share the masks."),
    ]
    for decorator in reversed(decorators):
        function = decorator(function)
    return function


def or_default(outputs: Sequence[Path], name: str) -> Sequence[Path]:
    if not outputs:
        Path("build").mkdir(exist_ok=True)
    return outputs or [Path("build", f"{name}.html")]


def print_summary(document: "Document", outputs: Sequence[Path]) -> None:
    click.secho(document.title, bold=True)
    click.echo(f"{document.subtitle}\n")
    if document.highlights:
        rows = [
            (
                h.label,
                str(h.quantity),
                str(h.quantity.figure.basis),
                "; ".join(filter(None, (h.quantity.span, h.remark))),
            )
            for h in document.highlights
        ]
        _console.print_table(("", "figure", "basis", ""), rows, align="<><")
        click.echo()
    for line in (*document.findings, *(f"Caution: {warning}" for warning in document.warnings)):
        click.echo(line)
    click.echo(f"\nWrote {', '.join(map(str, outputs))}")
