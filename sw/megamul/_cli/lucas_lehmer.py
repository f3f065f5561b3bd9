"""``megamul lucas-lehmer``: is 2^EXPONENT − 1 prime?"""

import click

from megamul import MAX_OPERAND_BITS, Coprocessor
from megamul._chip.configuration import describe
from megamul._cli import _console, _options
from megamul._integers.lucas_lehmer import residues
from megamul._workloads import measure
from megamul_rtl.config import ChipConfig


@click.command()
@click.argument("exponent", type=int)
@click.option(
    "--steps",
    type=click.IntRange(min=0),
    metavar="K",
    help="Stop after K squarings.  [default: the whole test, EXPONENT - 2]",
)
@_options.config
@_options.backend("model")
@_options.json
def command(exponent: int, steps: int | None, config: ChipConfig, backend: str, as_json: bool) -> None:
    """Test whether 2^EXPONENT - 1 is prime.

    The coprocessor does the squarings. Res64 is the low 64 bits of the last residue, as Prime95 prints it.
    """
    if exponent < 3:
        raise ValueError(f"the Lucas-Lehmer test needs an exponent of at least 3, not {exponent}")
    if exponent > MAX_OPERAND_BITS:
        raise ValueError(f"the exponent {exponent:,} is too large: the limit is {MAX_OPERAND_BITS:,}")
    steps = exponent - 2 if steps is None else steps

    with (
        _console.progress(f"2^{exponent} - 1 on {backend}", steps, "steps") as advance,
        Coprocessor(config, backend=backend) as chip,
        measure(chip) as cost,
    ):
        sequence = residues(chip, exponent)
        residue = next(sequence)
        for _ in range(steps):
            residue = next(sequence)
            advance(1)

    res64 = f"{residue & 2**64 - 1:016X}"
    prime = residue == 0 if steps == exponent - 2 else None
    if as_json:
        test = {"exponent": exponent, "steps": steps, "res64": res64, "prime": prime}
        _console.print_json({**test, **cost.figures(), "backend": backend, **_console.configuration(config)})
    else:
        verdict = {True: "is prime", False: "is not prime", None: f"after {steps:,} steps"}[prime]
        click.echo(f"2^{exponent} - 1 {verdict}: Res64 {res64}")
        click.echo(f"{cost.counters.cycles:,} cycles on {describe(config)}, {backend} back end")
