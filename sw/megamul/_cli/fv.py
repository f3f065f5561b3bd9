"""``megamul fv``: the Fan–Vercauteren scheme over files, in megamul's format and in SEAL's."""

import operator
import re
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from megamul._cli import _console, _fv_job, _options
from megamul._cli._fv_job import Command, FvJob, Output, TakesMessages, format_choice
from megamul._workloads import measure

if TYPE_CHECKING:
    from megamul._cli._fv_inputs import Inputs
    from megamul.fv import Ciphertext, Evaluator


def _key_option(name: str, kind: str = "") -> Callable[[Command], Command]:
    text = f"The {kind or name} key."
    return click.option(
        f"--{name}-key", type=_options.FILE, default=f"fv.{name}", show_default=True, help=text
    )


_secret_key, _public_key, _rotation_key = map(_key_option, ("secret", "public", "rotation"))
_relin_key = _key_option("relin", "relinearisation")
_hiding_key = click.option(
    "--public-key",
    type=_options.FILE,
    help="Hides a result that anyone could read.  [default: fv.public, if it is known to be the right key]",
)
_ciphertext = click.argument("ciphertext", type=_options.FILE)
_column = click.option("--column", metavar="HEADING", help="Take the message from this column of a CSV file.")
_seed = click.option("--seed", type=int, help="For repeatable experiments. Whoever guesses it can decrypt.")


@click.group()
def command() -> None:
    """Compute on encrypted vectors with the FV scheme.

    Keys and ciphertexts may be in megamul's format or in Microsoft SEAL's. A message is a list such as 1,2,3,
    one integer for every slot, a text file of integers, - for standard input, or a SEAL plaintext.
    """


@command.command()
@_fv_job.inputs("seal-4096")
@click.option("--rotations", metavar="STEPS", help="Rotation keys to make, such as 1,-2,swap; or all.")
@click.option("--format", type=format_choice, default="megamul", show_default=True)
@_fv_job.compression_option
@_secret_key
@_public_key
@_relin_key
@_rotation_key
@click.option(
    "--parameters-file",
    type=_options.FILE,
    help="Where the parameters go.  [default: fv.parameters, unless they came from a file]",
)
@click.option("--force", is_flag=True, help="Replace files that exist. What the old keys encrypted is lost.")
@_seed
@_options.json
def keygen(
    inputs: "Inputs",
    rotations: str | None,
    format: str,
    compression: str,
    parameters_file: Path | None,
    force: bool,
    seed: int | None,
    as_json: bool,
    **key_files: Path,
) -> None:
    """Make a set of keys.

    The sets are seal-1024, seal-2048 and so on to seal-32768, hepcloud, and insecure-bits.
    """
    from megamul import fv
    from megamul._cli._fv_inputs import PARAMETERS_FILE
    from megamul.fv import _files

    parameters, steps = inputs.parameters, _rotations(rotations)
    places = {
        "set of parameters": parameters_file or (None if inputs.parameters_file else PARAMETERS_FILE),
        "secret key": key_files["secret_key"],
        "public key": key_files["public_key"],
        "relinearisation key": key_files["relin_key"] if parameters._relinearises else None,
        "rotation key": key_files["rotation_key"] if steps else None,
    }
    paths = {kind: path for kind, path in places.items() if path}
    for path in paths.values():
        if [each.resolve() for each in paths.values()].count(path.resolve()) > 1:
            raise ValueError(f"{path}: the parameters and the keys need a file each")
        _check_vacant(path, force)
    with ExitStack() as stack, _console.progress("keys"):
        stores = {
            kind: stack.enter_context(
                _files.reserve(
                    path, kind, parameters, format=format, compression=compression, overwrite=force
                )
            )
            for kind, path in paths.items()
        }
        keys = fv.keygen(parameters, rotations=steps, seed=seed)
        for kind, item in zip(places, (parameters, *keys), strict=True):
            if item and kind in stores:
                stores[kind](item._record())

    if as_json:
        files = {kind.removeprefix("set of ").replace(" ", "_"): path for kind, path in places.items()}
        key = keys.public.identity if format == "megamul" else None
        _console.print_json({"files": files, "format": format, "key": key, **_facts(parameters)})
    else:
        click.echo(f"Wrote {', '.join(map(str, paths.values()))}: {parameters}.")
    _fv_job.note_security(parameters)


@command.command(cls=TakesMessages)
@click.argument("message")
@_column
@_fv_job.output
@_public_key
@_seed
@FvJob.options
def encrypt(
    message: str,
    column: str | None,
    output: Output,
    public_key: Path,
    seed: int | None,
    job: FvJob,
) -> None:
    """Encrypt a message. Slots after its last value hold 0."""
    from megamul import fv

    key = job.inputs.key(public_key, fv.PublicKey, "--public-key")
    values = job.inputs.message(message, column)
    job.write(output, [key], lambda evaluator: evaluator.encrypt(values), seed)
    _fv_job.note_security(key.parameters)


@command.command()
@_ciphertext
@click.option(
    "--count", type=click.IntRange(1), help="How many values.  [default: up to the last that is not 0]"
)
@click.option("--signed", is_flag=True, help="Print values above t/2 as negative numbers.")
@_secret_key
@FvJob.options
def decrypt(ciphertext: Path, count: int | None, signed: bool, secret_key: Path, job: FvJob) -> None:
    """Print the values in a ciphertext, one a line."""
    from megamul import fv
    from megamul.fv._warnings import LEAST_BUDGET

    stored = job.inputs.file(ciphertext, fv.Ciphertext)
    key = job.inputs.key(secret_key, fv.SecretKey, "--secret-key")
    room = key.parameters.slots or key.parameters.degree
    if count and count > room:
        raise ValueError(f"{ciphertext} holds {room:,} values, not {count:,}")
    with job.chip("decrypt") as chip:
        decryptor = fv.Decryptor(chip, key)
        if (budget := decryptor.noise_budget(stored)) < LEAST_BUDGET:
            other_key = "" if stored.identity and key.identity else f", or {secret_key} is not its key"
            raise ValueError(f"{ciphertext} does not decrypt: its noise budget is spent{other_key}")
        with measure(chip) as cost:
            values = decryptor.decrypt(stored, signed=signed)
    if job.as_json:
        job.print_json({"values": values[:count], "noise_budget": budget}, cost)
    else:
        shown = values[:count] if count else _without_last_zeros(values)
        click.echo("\n".join(map(str, shown)))
        _console.note(f"{len(shown):,} of {room:,} values in {job.cycles(cost)}")


@command.command()
@_ciphertext
@_secret_key
@FvJob.options
def noise(ciphertext: Path, secret_key: Path, job: FvJob) -> None:
    """Measure a ciphertext's noise budget with the secret key."""
    from megamul import fv

    stored = job.inputs.file(ciphertext, fv.Ciphertext)
    key = job.inputs.key(secret_key, fv.SecretKey, "--secret-key")
    with job.chip("noise") as chip, measure(chip) as cost:
        budget = fv.Decryptor(chip, key).noise_budget(stored)
    if job.as_json:
        job.print_json({"noise_budget": budget, "predicted_noise_budget": stored.noise_budget}, cost)
    else:
        click.echo(f"{budget:.1f} bits measured, {_fv_job.predicted(stored, job.inputs)}")
        _console.note(job.cycles(cost))


def _arithmetic(name: str, sign: str, operation: Callable[[Any, Any], "Ciphertext"]) -> None:
    def compute(
        a: str,
        b: str,
        column: str | None,
        output: Output,
        public_key: Path | None,
        job: FvJob,
        **key_files: Path,
    ) -> None:
        from megamul import fv

        operands = job.inputs.operands([a, b], column)
        keys = []
        if key_files and all(isinstance(each, fv.Ciphertext) for each in operands):
            keys = _relinearisation_key(job, key_files["relin_key"])

        def work(evaluator: "Evaluator") -> "Ciphertext":
            return operation(*(evaluator.adopt(x) if isinstance(x, fv.Ciphertext) else x for x in operands))

        job.write(output, [*keys, job.inputs.public_key(public_key)], work)

    function = FvJob.options(compute)
    if operation is operator.mul:
        function = _relin_key(function)
    function = click.argument("a")(click.argument("b")(_column(_fv_job.output(_hiding_key(function)))))
    text = f"A {sign} B, slot by slot. One of the two may be a message."
    command.command(name, cls=TakesMessages, help=text)(function)


_arithmetic("add", "+", operator.add)
_arithmetic("subtract", "-", operator.sub)
_arithmetic("multiply", "*", operator.mul)


@command.command()
@_ciphertext
@click.option("--steps", type=int, default=0, help="To the left, or if negative to the right.")
@click.option("--swap-rows", is_flag=True, help="Exchange the first half of the slots with the second.")
@_fv_job.output
@_rotation_key
@_relin_key
@_hiding_key
@FvJob.options
def rotate(ciphertext: Path, steps: int, swap_rows: bool, **rest: Any) -> None:
    """Turn the two rows of slots, or swap them."""
    if not steps and not swap_rows:
        raise click.UsageError("rotate needs --steps other than 0, or --swap-rows")
    _move(ciphertext, lambda a: (a.swap_rows() if swap_rows else a).rotate(steps), **rest)


@command.command("sum")
@_ciphertext
@_fv_job.output
@_rotation_key
@_relin_key
@_hiding_key
@FvJob.options
def sum_slots(ciphertext: Path, **rest: Any) -> None:
    """Put the sum of all slots in every slot."""
    _move(ciphertext, lambda a: a.sum_slots(), **rest)


@command.command()
@_ciphertext
@click.option("--primes", type=int, help="How many to keep.  [default: the fewest that cost at most a bit]")
@_fv_job.output
@_hiding_key
@FvJob.options
def switch(ciphertext: Path, primes: int | None, output: Output, public_key: Path | None, job: FvJob) -> None:
    """Drop primes from the modulus, for a smaller file and quicker work."""
    from megamul import fv

    stored = job.inputs.file(ciphertext, fv.Ciphertext)
    keys = [job.inputs.public_key(public_key)]
    job.write(output, keys, lambda evaluator: evaluator.adopt(stored).switch_modulus(primes))


def _move(
    ciphertext: Path,
    circuit: Callable[["Ciphertext"], "Ciphertext"],
    output: Output,
    public_key: Path | None,
    rotation_key: Path,
    relin_key: Path,
    job: FvJob,
) -> None:
    from megamul import fv
    from megamul.fv._rotation import row_slots

    stored = job.inputs.file(ciphertext, fv.Ciphertext)
    row_slots(stored.parameters)  # no key would help parameters that cannot rotate
    keys: list[Any] = [
        job.inputs.key(rotation_key, fv.RotationKeys, "--rotation-key, or make it with keygen --rotations")
    ]
    keys += _relinearisation_key(job, relin_key) if len(stored._polynomials) > 2 else []
    keys.append(job.inputs.public_key(public_key))
    try:
        job.write(output, keys, lambda evaluator: evaluator.run(circuit, stored))
    except ValueError as error:  # the same advice, in the words of the command line
        raise ValueError(
            re.sub(r'rotations=\[(.*)\] or "all"', r"--rotations \1 or all", str(error))
        ) from None


@command.command()
@click.argument("file", type=_options.FILE)
@_fv_job.inputs()
@_options.json
def info(file: Path, inputs: "Inputs", as_json: bool) -> None:
    """Check a file, and say what it holds. No key is needed."""
    from megamul import fv
    from megamul.fv._kinds import KINDS, parameters_of

    item = inputs.any_file(file)
    facts = {"kind": KINDS[type(item)], "format": inputs.format, "key": getattr(item, "identity", None)}
    if isinstance(item, fv.Ciphertext):
        facts |= {
            "polynomials": len(item._polynomials),
            "primes_left": len(item.primes),
            "noise_budget": item.noise_budget,
        }
    if isinstance(item, fv.RotationKeys):
        facts["rotations"] = _steps(item.parameters.index, set(item._by_element))
    facts |= _facts(parameters_of(item))
    if as_json:
        _console.print_json(facts)
        return
    if isinstance(item, fv.Ciphertext):
        facts["noise_budget"] = _fv_job.predicted(item, inputs)
    for name, value in facts.items():
        if value is not None:
            text = ", ".join(map(str, value)) if isinstance(value, list) else value
            click.echo(f"{name.replace('_', ' '):<15}{text}")


@command.command(cls=TakesMessages)
@click.argument("source")
@click.option("-o", "--output", type=_options.FILE, required=True, help="The file to write.")
@click.option("--format", type=format_choice, help="[default: the one that SOURCE is not in]")
@_fv_job.compression_option
@_column
@click.option("--force", is_flag=True, help="Let a key or parameters replace a file, or be replaced.")
@_fv_job.inputs()
@_options.json
def convert(
    source: str,
    output: Path,
    format: str | None,
    compression: str,
    column: str | None,
    force: bool,
    inputs: "Inputs",
    as_json: bool,
) -> None:
    """Write a file in the other format.

    A message becomes a SEAL plaintext, and a SEAL plaintext becomes text.
    """
    from megamul._cli._fv_inputs import is_stored
    from megamul._files import storage as _storage
    from megamul.fv import _files
    from megamul.fv._kinds import KINDS, Plaintext

    if is_stored(source):
        item = inputs.any_file(Path(source))
    else:
        item = Plaintext(inputs.parameters, None, inputs.message(source, column))
    kind, format = KINDS[type(item)], format or ("megamul" if inputs.format == "seal" else "seal")
    if kind not in ("plaintext", "ciphertext"):
        _check_vacant(output, force)
    if isinstance(item, Plaintext) and format == "megamul":
        if isinstance(item.values, int) or not is_stored(source):
            raise ValueError("megamul's own messages are text already; use --format seal")
        with _storage.reserve_bytes(output, kind, _files.kind_at, overwrite=force) as store:
            store(f"{value}\n".encode() for value in _without_last_zeros(item.values))
    else:
        item.save(output, format=format, compression=compression, overwrite=force)
    if as_json:
        _console.print_json({"output": output, "kind": kind, "format": format})
    else:
        click.echo(f"Wrote {output}: a {kind} for {'SEAL' if format == 'seal' else 'megamul'}.")


def _relinearisation_key(job: FvJob, path: Path) -> list[Any]:
    from megamul import fv

    if not job.inputs.parameters._relinearises:
        return []
    return [job.inputs.key(path, fv.RelinearisationKey, "--relin-key")]


def _check_vacant(path: Path, force: bool) -> None:
    if path.is_file() and not force:
        raise FileExistsError(f"{path}: already exists; name another file, or replace it with --force")


def _rotations(text: str | None) -> list[int] | Literal["all"]:
    words = (text or "").lower().replace(",", " ").split()
    if words == ["all"]:
        return "all"
    try:
        return [0 if word == "swap" else int(word) for word in words]
    except ValueError:
        raise ValueError(f"--rotations takes steps such as 1,-2,swap, or all; not {text!r}") from None


def _steps(index: int, elements: set[int]) -> list[int | str]:
    """What each Galois element does, in the words of ``--rotations``. SEAL can make keys for others too."""
    from megamul.fv._encoding import GENERATOR

    turns = range(1 - index // 8, index // 8 + 1)
    names: dict[int, int | str] = {pow(GENERATOR, steps, index): steps for steps in turns if steps}
    names[index - 1] = "swap"
    known = [name for element, name in names.items() if element in elements]
    return known + [f"x^{element}" for element in sorted(elements - names.keys())]


def _facts(parameters: Any) -> dict[str, Any]:
    names = "index", "degree", "slots", "plain_modulus", "deviation", "special_prime", "security", "depth"
    sizes = {"modulus_bits": parameters.modulus.bit_length(), "primes": list(parameters.primes)}
    return {name: getattr(parameters, name) for name in names} | sizes


def _without_last_zeros(values: list[int]) -> list[int]:
    return values[: 1 + max((place for place, value in enumerate(values) if value), default=0)]
