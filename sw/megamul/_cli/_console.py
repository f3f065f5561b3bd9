"""What commands show: results on stdout, progress on stderr. Nothing is read as markup."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict

import click

from megamul._chip.configuration import describe
from megamul_rtl.config import ChipConfig


def print_json(result: Mapping[str, object]) -> None:
    """Print the one object of ``--json``. Paths become strings."""
    click.echo(json.dumps(result, indent=2, default=str))


def configuration(config: ChipConfig) -> dict[str, object]:
    """The JSON keys that say which chip a result is for."""
    return {"chip": describe(config), "config": asdict(config)}


def note(line: str) -> None:
    """Tell the user something that is not the result."""
    click.echo(line, err=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], *, align: str = "<>") -> None:
    """Print columns that are never cut or wrapped. The last sign in ``align`` serves all later columns."""
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    signs = align.ljust(len(widths), align[-1])
    for number, line in enumerate(lines):
        cells = (f"{cell:{sign}{width}}" for cell, sign, width in zip(line, signs, widths, strict=True))
        click.secho("  ".join(cells).rstrip(), bold=number == 0 or None)


@contextmanager
def progress(label: str, total: int | None = None, unit: str = "") -> Iterator[Callable[[int], None]]:
    """Show a bar while the block runs, if stderr is a terminal. Yields the function that advances it.

    Without a ``total`` the bar pulses, and without a ``unit`` it shows no count.
    """
    if not sys.stderr.isatty():
        yield lambda amount: None
        return
    from rich import progress as bars
    from rich.console import Console

    count = "{task.completed:,.0f}" + (f" of {total:,}" if total else "") + f" {unit}"
    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TextColumn(count if unit else "", markup=False),
        bars.TimeRemainingColumn() if total else bars.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    ) as display:
        task = display.add_task(label, total=total)
        yield lambda amount: display.advance(task, amount)
