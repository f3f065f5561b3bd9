"""``megamul gh``: the Gentry–Halevi scheme over files."""

import functools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from megamul import Coprocessor
from megamul._chip.configuration import describe
from megamul._chip.simulated import device_of
from megamul._cli import _console, _options
from megamul._numbers.randomness import Randomness
from megamul._workloads import Cost, measure
from megamul_rtl.config import ChipConfig

if TYPE_CHECKING:
    from megamul.gh import Bit

MAX_BITS = 1024
NO_SECURITY = "These parameters give no real security. Use them for experiments only."

_TICKS = 1_000_000  # a bar counts whole numbers, and the scheme reports parts of 1


def _key_option(kind: str) -> Callable[[_options.Function], _options.Function]:
    return click.option(
        f"--{kind}-key", type=_options.FILE, default=f"gh.{kind}", show_default=True, help=f"The {kind} key."
    )


_seed = click.option("--seed", type=int, help="For repeatable experiments. Whoever guesses it can decrypt.")


@click.group()
def command() -> None:
    """Compute on encrypted bits with the Gentry-Halevi scheme.

    Its parameters give no real security. A ciphertext file holds the bits of one number.
    """


@command.command()
@click.option("--parameters", default="toy", show_default=True, metavar="SET", help="test, toy or small.")
@_key_option("public")
@_key_option("secret")
@click.option("--force", is_flag=True, help="Replace files that exist. What the old keys encrypted is lost.")
@_seed
@_options.json
def keygen(
    parameters: str, public_key: Path, secret_key: Path, force: bool, seed: int | None, as_json: bool
) -> None:
    """Make a pair of keys, which give no real security."""
    from megamul import gh
    from megamul._files import storage as _storage

    if public_key.resolve() == secret_key.resolve():
        raise ValueError(f"{public_key}: the public and the secret key need a file each")
    for path in (public_key, secret_key):
        if path.is_file() and not force:
            raise FileExistsError(f"{path}: already exists; name another file, or replace it with --force")
    with (
        _storage.reserve(public_key, "public key", overwrite=force) as store_public,
        _storage.reserve(secret_key, "secret key", overwrite=force) as store_secret,
        _console.progress(f"{parameters} keys", _TICKS) as advance,
    ):
        public, secret = gh.keygen(parameters, seed=seed, progress=lambda part: advance(round(part * _TICKS)))
        store_public(public._record())
        store_secret(secret._record())

    bits = public._domain.modulus.bit_length()
    if as_json:
        key = {"parameters": parameters, "key": public.identity, "modulus_bits": bits}
        _console.print_json({**key, "public_key": public_key, "secret_key": secret_key})
    else:
        click.echo(f"Wrote {public_key} and {secret_key}: {parameters} parameters, a {bits:,}-bit modulus.")
    _console.note(NO_SECURITY)


@command.command()
@click.argument("ciphertext", type=_options.FILE)
@_key_option("secret")
@_options.config
@_options.backend("model")
@_options.json
def decrypt(ciphertext: Path, secret_key: Path, config: ChipConfig, backend: str, as_json: bool) -> None:
    """Print the number in a ciphertext."""
    from megamul import gh

    key = gh.SecretKey.load(secret_key)
    stored = key._domain.load_ciphertexts(ciphertext)
    with (
        _console.progress(f"decrypt on {backend}", unit="cycles") as advance,
        Coprocessor(config, backend=backend, progress=advance) as chip,
        measure(chip) as cost,
    ):
        decryptor = gh.Decryptor(chip, key)
        opened = [decryptor._open(bit.value) for bit in stored]
    value = sum(bit << place for place, (bit, _) in enumerate(opened))
    if as_json:
        result = {"value": value, "bits": len(opened), "noise_level": max(level for _, level in opened)}
        _print_json(result, cost, chip)
    else:
        click.echo(value)
        _console.note(f"{_count(len(opened), 'bit')} in {_cycles(cost, chip)}")


class _Job:
    """The options of a command that writes a ciphertext, and the steps that all of those share."""

    def __init__(
        self, output: Path, public_key: Path, config: ChipConfig, backend: str, as_json: bool
    ) -> None:
        self._output = output
        self._public_key = public_key
        self._config = config
        self._backend = backend
        self._as_json = as_json

    @staticmethod
    def options(function: Callable[..., None]) -> Callable[..., None]:
        @click.option("-o", "--output", type=_options.FILE, required=True, help="The ciphertext to write.")
        @_key_option("public")
        @_options.config
        @_options.backend("model")
        @_options.json
        @functools.wraps(function)
        def with_job(
            output: Path, public_key: Path, config: ChipConfig, backend: str, as_json: bool, **rest: Any
        ) -> None:
            function(job=_Job(output, public_key, config, backend, as_json), **rest)

        return with_job

    def run(self, work: Callable[..., "Bit"], *sources: Path | list[int], seed: int | None = None) -> None:
        """Write ``work(evaluator, bit, ...)`` of the sources' bits at each place."""
        from megamul import gh
        from megamul._files import storage as _storage

        with (
            _storage.reserve(self._output, "ciphertext") as store,
            Coprocessor(self._config, backend=self._backend) as chip,
        ):
            key = gh.PublicKey.load(self._public_key)
            bar = _Bar()
            evaluator = gh.Evaluator(chip, key, seed=seed, progress=bar.within_place)
            columns = [evaluator.load(each) if isinstance(each, Path) else each for each in sources]
            if len({len(column) for column in columns}) > 1:
                sizes = (f"{s} has {_count(len(c), 'bit')}" for s, c in zip(sources, columns, strict=True))
                raise ValueError(f"{' and '.join(sizes)}; encrypt both with the same --bits")
            bits = []
            with bar.shown(f"{self._output} on {self._backend}", len(columns[0])), measure(chip) as cost:
                for inputs in zip(*columns, strict=True):
                    bits.append(work(evaluator, *inputs))
                    bar.next_place()
            store(key._domain.ciphertext_record([bit._ciphertext for bit in bits]))

        level = max(bit.noise_level for bit in bits)
        if self._as_json:
            result = {"bits": len(bits), "noise_level": level, "recrypts": evaluator.recrypts}
            _print_json({"output": self._output, **result}, cost, chip)
        else:
            recrypts = f" after {_count(evaluator.recrypts, 'Recrypt')}" if evaluator.recrypts else ""
            click.echo(
                f"Wrote {self._output}: {_count(len(bits), 'bit')}, noise level {level:.0f}{recrypts}."
            )
            click.echo(_cycles(cost, chip))


class _Bar:
    """Gives each place of a number an equal stretch, which its first Recrypt fills."""

    def __init__(self) -> None:
        self._advance: Callable[[int], None] = lambda ticks: None
        self._left = _TICKS

    @contextmanager
    def shown(self, label: str, places: int) -> Iterator[None]:
        with _console.progress(label, places * _TICKS) as self._advance:
            yield

    def within_place(self, part: float) -> None:
        ticks = min(self._left, round(part * _TICKS))
        self._left -= ticks
        self._advance(ticks)

    def next_place(self) -> None:
        self._advance(self._left)
        self._left = _TICKS


@command.command()
@click.argument("value")
@click.option("--bits", type=click.IntRange(1, MAX_BITS), default=1, show_default=True, help="How many bits.")
@_seed
@_Job.options
def encrypt(value: str, bits: int, seed: int | None, job: _Job) -> None:
    """Encrypt the bits of a natural number: decimal, or after 0x or 0b."""
    number = _natural(value)
    if number >> bits:
        raise ValueError(f"{value} does not fit {_count(bits, 'bit')}: it needs --bits {number.bit_length()}")
    if seed is not None:  # or two values' files would agree for as long as their bits do
        seed = int(Randomness(seed, f"gh value {number:x} of {bits}").bits(256))
    job.run(lambda evaluator, bit: evaluator.encrypt(bit), [number >> i & 1 for i in range(bits)], seed=seed)


@command.command()
@click.argument("ciphertext", type=_options.FILE)
@_Job.options
def recrypt(ciphertext: Path, job: _Job) -> None:
    """Bootstrap every bit of a ciphertext."""
    job.run(lambda evaluator, bit: bit.recrypt(), ciphertext)


@command.command("xor")
@click.argument("a", type=_options.FILE)
@click.argument("b", type=_options.FILE)
@_Job.options
def exclusive_or(a: Path, b: Path, job: _Job) -> None:
    """A XOR B, bit by bit, with a Recrypt first where the noise needs it."""
    job.run(lambda evaluator, x, y: x ^ y, a, b)


@command.command("and")
@click.argument("a", type=_options.FILE)
@click.argument("b", type=_options.FILE)
@_Job.options
def conjunction(a: Path, b: Path, job: _Job) -> None:
    """A AND B, bit by bit, with a Recrypt first where the noise needs it."""
    job.run(lambda evaluator, x, y: x & y, a, b)


def _natural(text: str) -> int:
    try:
        number = int(text, 0 if text.strip().lower().startswith(("0x", "0b")) else 10)
    except ValueError:
        number = -1
    if number < 0:
        raise ValueError(f"{text[:40]!r} is not a natural number in decimal, or after 0x or 0b")
    if number >> MAX_BITS:
        raise ValueError(f"the number has {number.bit_length():,} bits, and the limit is {MAX_BITS:,}")
    return number


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _cycles(cost: Cost, chip: Coprocessor) -> str:
    return f"{cost.counters.cycles:,} cycles on {describe(device_of(chip).config)}, {chip.backend} back end"


def _print_json(result: Mapping[str, object], cost: Cost, chip: Coprocessor) -> None:
    _console.print_json(
        {
            **result,
            **cost.figures(),
            "backend": chip.backend,
            **_console.configuration(device_of(chip).config),
        }
    )
