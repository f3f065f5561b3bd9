"""``megamul multiply``: one product on the simulated chip."""

import re
import sys
from contextlib import ExitStack
from pathlib import Path

import click

from megamul import MAX_OPERAND_BITS, Coprocessor
from megamul._chip.configuration import describe
from megamul._cli import _console, _options
from megamul._files.atomic import output_file
from megamul._inputs import operands as _operands
from megamul._workloads import measure
from megamul_rtl.config import ChipConfig


def _two_operands(context: click.Context, _: click.Parameter, arguments: tuple[str, ...]) -> tuple[str, ...]:
    """The parser lets unknown options through, for the sake of negative numbers. Stop the others here."""
    for argument in arguments:
        if re.match(r"-\D", argument) and not _operands.is_literal(argument, "hex"):
            names = [name for parameter in context.command.params for name in parameter.opts]
            raise click.NoSuchOption(argument.partition("=")[0], possibilities=names)
    if len(arguments) != 2:
        raise click.UsageError(f"multiply takes two operands, not {len(arguments)}")
    return arguments


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("operands", nargs=-1, metavar="A B", callback=_two_operands)
@click.option("-o", "--output", type=_options.FILE, help="Write the product here, not to standard output.")
@click.option(
    "--format",
    type=click.Choice(_operands.FORMATS),
    help="How both operands and the product are written; bin is raw little-endian.",
)
@click.option("--waveform", type=_options.FILE, help="Record every signal in this VCD file.")
@_options.config
@_options.backend("rtl")
@_options.json
def command(
    operands: tuple[str, str],
    output: Path | None,
    format: str | None,
    waveform: Path | None,
    config: ChipConfig,
    backend: str,
    as_json: bool,
) -> None:
    """Multiply two integers on the coprocessor.

    A and B are files, literals, or - for standard input. Text is decimal, or hexadecimal with 0x. The product
    is written the way A was.
    """
    if output == Path("-"):
        output = None
    if format == "bin" and not (output or as_json) and sys.stdout.isatty():
        raise click.UsageError("a terminal cannot show raw bytes; add -o FILE")
    if output and waveform and output.resolve() == waveform.resolve():
        raise click.UsageError(f"the product and the waveform cannot both go to {output}")

    # A square is read once, so that it may come from a pipe.
    read = {name: _operands.read(name, format, MAX_OPERAND_BITS) for name in dict.fromkeys(operands)}
    a, b = (read[name].value for name in operands)
    format = format or read[operands[0]].format
    if format == "bin" and (a < 0 < b or b < 0 < a):
        raise ValueError("the product is negative, and --format bin has no sign; use dec or hex")

    with ExitStack() as drafts:
        product_draft = output and drafts.enter_context(output_file(output))
        waveform_draft = waveform and drafts.enter_context(output_file(waveform))
        with (
            _console.progress(f"Multiplying on {backend}", unit="cycles") as advance,
            Coprocessor(config, backend=backend, waveform=waveform_draft, progress=advance) as chip,
            measure(chip) as cost,
        ):
            product = chip.multiply(a, b)
        if product_draft:
            product_draft.write_bytes(_operands.encode(product, format))

    if as_json:
        text = _operands.encode(product, "dec" if format == "dec" else "hex") if not output else b""
        _console.print_json(
            {
                **cost.figures(),
                "port_bits": config.port_bits,
                "backend": backend,
                **_console.configuration(config),
                "operand_bits": [a.bit_length(), b.bit_length()],
                **({"output": output} if output else {"product": text.decode().strip()}),
            }
        )
        return
    if not output:
        click.echo(_operands.encode(product, format), nl=False)
    click.echo(
        f"{a.bit_length():,} × {b.bit_length():,} bits in {cost.counters.cycles:,} cycles "
        f"on {describe(config)}, {backend} back end",
        err=not (output and output.is_file()),
    )
