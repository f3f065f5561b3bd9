"""The options that the commands of ``megamul fv`` share, and the steps of one that uses the chip."""

import functools
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from megamul import Coprocessor
from megamul._chip import configuration as _configuration
from megamul._cli import _console, _options
from megamul._workloads import Cost, measure
from megamul_rtl.config import ChipConfig

if TYPE_CHECKING:
    from megamul._cli._fv_inputs import Inputs
    from megamul.fv import Ciphertext, Evaluator, Parameters

PRESET = "fhe"

Command = Callable[..., None]

format_choice = click.Choice(("megamul", "seal"))


compression_option = click.option(
    "--compression",
    type=click.Choice(("none", "zlib", "zstd")),
    default="none",
    show_default=True,
    help="For SEAL's format. Not every build of SEAL reads the others.",
)


class Output(NamedTuple):
    """Where and how a command writes its ciphertext."""

    path: Path
    format: str | None
    compression: str


def output(function: Command) -> Command:
    """``-o``, ``--format`` and ``--compression``. The command receives ``output``."""

    @click.option("-o", "--output", type=_options.FILE, required=True, help="The ciphertext to write.")
    @click.option("--format", type=format_choice, help="[default: that of the first input]")
    @compression_option
    @functools.wraps(function)
    def with_output(output: Path, format: str | None, compression: str, **rest: Any) -> None:
        function(output=Output(output, format, compression), **rest)

    return with_output


class TakesMessages(click.Command):
    """A message such as ``-1,2`` is no option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        valued = {name for each in self.params if not getattr(each, "is_flag", True) for name in each.opts}
        return super().parse_args(
            ctx,
            [
                f" {word}" if re.match(r"-\d", word) and before not in valued else word
                for before, word in zip(["", *args], args, strict=False)
            ],
        )


def inputs(default: str | None = None) -> Callable[[Command], Command]:
    """``--parameters``, ``--plain-modulus`` and ``--insecure``. The command receives ``inputs``."""
    shown = default or "those in the files, or for SEAL's files fv.parameters"

    def decorate(function: Command) -> Command:
        @click.option("--parameters", default=default, metavar="SET|FILE", help=f"[default: {shown}]")
        @click.option("--plain-modulus", type=int, metavar="T", help="Another t for a named set.")
        @click.option("--insecure", is_flag=True, help="Accept a SEAL file of weak parameters.")
        @functools.wraps(function)
        def with_inputs(
            parameters: str | None, plain_modulus: int | None, insecure: bool, **rest: Any
        ) -> None:
            from megamul._cli._fv_inputs import Inputs

            function(inputs=Inputs(parameters, plain_modulus, insecure), **rest)

        return with_inputs

    return decorate


@dataclass
class FvJob:
    inputs: "Inputs"
    config: ChipConfig
    backend: str
    as_json: bool

    @staticmethod
    def options(function: Command) -> Command:
        """The options of the inputs and of the chip. The command receives ``job``."""

        @functools.wraps(function)
        def with_job(
            inputs: "Inputs", select: _configuration.Select, backend: str, as_json: bool, **rest: Any
        ) -> None:
            function(job=FvJob(inputs, select(PRESET), backend, as_json), **rest)

        return inputs()(_options.selection(_options.backend("model")(_options.json(with_job)), PRESET))

    @contextmanager
    def chip(self, label: str) -> Iterator[Coprocessor]:
        with (
            _console.progress(f"{label} on {self.backend}", unit="cycles") as advance,
            Coprocessor(self.config, backend=self.backend, progress=advance) as chip,
            warnings.catch_warnings(action="default"),
        ):
            warnings.showwarning = lambda message, *place, **_: _console.note(f"Warning: {message}.")
            yield chip

    def write(
        self,
        output: Output,
        keys: list[Any],
        work: Callable[["Evaluator"], "Ciphertext"],
        seed: int | None = None,
    ) -> None:
        """Store what ``work`` computes, by default in the format of the first file that was read."""
        from megamul.fv import Evaluator, _files

        path, parameters = output.path, self.inputs.parameters
        format = output.format or self.inputs.format or "megamul"
        with _files.reserve(
            path, "ciphertext", parameters, format=format, compression=output.compression
        ) as store:
            with self.chip(str(path)) as chip, measure(chip) as cost:
                result = work(Evaluator(chip, parameters, *keys, seed=seed))
                record = result._record()  # the chip may have to transform it back
            store(record)
        if self.as_json:
            self.print_json({"output": path, "format": format, "noise_budget": result.noise_budget}, cost)
        else:
            click.echo(f"Wrote {path}: noise budget {predicted(result, self.inputs)}.")
            click.echo(self.cycles(cost))

    def cycles(self, cost: Cost) -> str:
        chip = _configuration.describe(self.config)
        return f"{cost.counters.cycles:,} cycles on {chip}, {self.backend} back end"

    def print_json(self, result: Mapping[str, object], cost: Cost) -> None:
        _console.print_json(
            {**result, **cost.figures(), "backend": self.backend, **_console.configuration(self.config)}
        )


def predicted(ciphertext: "Ciphertext", inputs: "Inputs") -> str:
    proviso = " if SEAL's ciphertexts were fresh" * inputs.guessed_noise
    return f"{ciphertext.noise_budget:.1f} bits predicted{proviso}"


def note_security(parameters: "Parameters") -> None:
    if not parameters.security:
        _console.note("These parameters give no real security. Use them for experiments only.")
