"""The files and messages that one ``megamul fv`` command reads. They must all belong together."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, cast

from megamul._inputs import messages as _messages
from megamul._inputs.spelling import unknown
from megamul.fv import Ciphertext, Parameters, PublicKey, _files
from megamul.fv._encoding import checked
from megamul.fv._keys import Keyed, shared_identity
from megamul.fv._kinds import KINDS, Plaintext, Stored, parameters_of, restore
from megamul.fv._parameters import NAMES, load_parameters

PARAMETERS_FILE = Path("fv.parameters")
PUBLIC_KEY_FILE = Path("fv.public")

_Item = TypeVar("_Item")
_LITERAL = re.compile(r"\s*[\[(]?\s*[-+−]?\d")
_ONE_NUMBER = re.compile(r"\s*[-+−]?[\w.]+\s*")


class Inputs:
    """The parameters are those of ``--parameters``, or else of the first file that holds some."""

    def __init__(self, choice: str | None, plain_modulus: int | None, insecure: bool) -> None:
        self._insecure = insecure
        self._parameters: Parameters | None = None
        self._identity: str | None = None
        self._parameters_source = self._identity_source = ""
        self.format: str | None = None
        """That of the first key or ciphertext."""
        self.guessed_noise = False
        """Whether a ciphertext came from SEAL, whose files do not tell what has been computed."""
        self.parameters_file: Path | None = None

        if choice in NAMES:
            self._parameters = Parameters.named(choice, plain_modulus=plain_modulus)
            self._parameters_source = choice
        elif plain_modulus is not None:
            raise ValueError("--plain-modulus goes only with a named set, such as --parameters seal-4096")
        elif choice is not None:
            if not Path(choice).exists():
                raise ValueError(f"no such file, and {unknown('parameter set', choice, NAMES)}")
            self._load_parameters(Path(choice))

    @property
    def parameters(self) -> Parameters:
        return self._needed_by("a message needs parameters")

    def any_file(self, path: Path, *classes: type) -> Stored:
        opened = _files.read(
            path,
            [KINDS[each] for each in classes or KINDS],
            lambda kind: self._needed_by(f"{path}: a SEAL {kind} does not hold its parameters"),
        )
        item, format = restore(opened), opened.format
        mark = item if isinstance(item, Keyed) else Keyed(item, None)
        if self._parameters is None:
            self._parameters, self._parameters_source = parameters_of(item), str(path)
        shared_identity(f"{self._parameters_source} and {path}", self._parameters, None, mark)
        shared_identity(f"{self._identity_source} and {path}", self._parameters, self._identity, mark)
        if mark.identity and not self._identity:
            self._identity, self._identity_source = mark.identity, str(path)
        self.format = self.format or format
        self.guessed_noise |= isinstance(item, Ciphertext) and item.identity is None
        return item

    def file(self, path: Path, wanted: type[_Item]) -> _Item:
        return cast(_Item, self.any_file(path, wanted))

    def key(self, path: Path, wanted: type[_Item], option: str) -> _Item:
        if not path.exists():
            raise FileNotFoundError(f"the {KINDS[wanted]} is missing: no file {path}; name it with {option}")
        return self.file(path, wanted)

    def public_key(self, path: Path | None) -> PublicKey | None:
        """To hide a transparent result. A wrong key would spoil it, so a default one must prove right."""
        if path:
            return self.key(path, PublicKey, "--public-key")
        if self._identity and PUBLIC_KEY_FILE.is_file():
            with suppress(ValueError, OSError):
                if (key := PublicKey.load(PUBLIC_KEY_FILE, self.parameters)).identity == self._identity:
                    return key
        return None

    def operands(self, arguments: list[str], column: str | None) -> list[Ciphertext | int | list[int]]:
        """Ciphertexts and messages. The ciphertexts are read first, since they may bring the parameters."""
        kinds = [_files.kind_at(each) if is_stored(each) else None for each in arguments]
        ciphertexts = {
            argument: self.file(Path(argument), Ciphertext)
            for argument, kind in dict(zip(arguments, kinds, strict=True)).items()
            if kind not in (None, KINDS[Plaintext])
        }
        if not ciphertexts:
            missing = [each for each in arguments if not _is_file(each) and not _LITERAL.match(each)]
            raise ValueError(f"{missing[0]}: no such file" if missing else "neither operand is a ciphertext")
        return [
            ciphertexts[each] if each in ciphertexts else self.message(each, column) for each in arguments
        ]

    def message(self, argument: str, column: str | None) -> int | list[int]:
        """Values on the command line, in a text file, on standard input, or in a SEAL plaintext."""
        if is_stored(argument):
            item = self.any_file(Path(argument))
            if not isinstance(item, Plaintext):
                raise ValueError(f"{argument}: holds a {KINDS[type(item)]}, not a message")
            return item.values
        parameters = self.parameters
        try:
            values = _values(argument, column, parameters.slots or parameters.degree)
            checked(parameters, values)
        except ValueError as error:
            name = argument if len(argument) <= 60 or os.sep in argument else f"{argument[:40]}..."
            raise ValueError(
                f"{'standard input' if argument == '-' else name.strip() or repr(name)}: {error}"
            ) from None
        return values

    def _needed_by(self, need: str) -> Parameters:
        if self._parameters is None and PARAMETERS_FILE.exists():
            self._load_parameters(PARAMETERS_FILE)
        if self._parameters is None:
            raise ValueError(f"{need}; name their file or their set with --parameters")
        return self._parameters

    def _load_parameters(self, path: Path) -> None:
        self._parameters = load_parameters(path, insecure=self._insecure, how="--insecure")
        self._parameters_source, self.parameters_file = str(path), path


def is_stored(argument: str) -> bool:
    """Whether this names a file in megamul's format or SEAL's. A pipe is not looked into: it holds text."""
    if not os.path.isfile(argument):  # noqa: PTH113
        return False
    with Path(argument).open("rb") as file:
        return _files.format_of(file.peek()) is not None


def _is_file(argument: str) -> bool:
    return argument == "-" or os.path.exists(argument)  # noqa: PTH110 (Path's refuses a long literal)


def _values(argument: str, column: str | None, most: int) -> int | list[int]:
    if argument == "-":
        return _messages.parse(sys.stdin.buffer.read(_messages.MAX_BYTES + 1), column, most)
    if _is_file(argument):
        if re.fullmatch(r"[-+\d, ]+", argument):
            raise ValueError(f"both a message and a file; write +{argument} or ./{argument} to choose")
        with Path(argument).open("rb") as file:
            return _messages.parse(file.read(_messages.MAX_BYTES + 1), column, most)
    if column is not None or not _LITERAL.match(argument) or re.search(r"/|\.[a-zA-Z]", argument):
        raise ValueError("no such file" if argument.strip() else "the message is empty")
    values = _messages.parse(os.fsencode(argument))
    return values[0] if _ONE_NUMBER.fullmatch(argument) else values
