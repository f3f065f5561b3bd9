"""Integers as people type and save them: decimal, hexadecimal, or raw little-endian bytes."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from gmpy2 import mpz

FORMATS = ("dec", "hex", "bin")

_HEAD = re.compile(r"\s*(?P<sign>[-+−]?)\s*(?P<prefix>0[xX])?")
_NOT_HEXADECIMAL = re.compile(
    r"[^0-9a-fA-F\s_\\]|\\(?![ \t]*[\r\n])"
)  # bc ends a wrapped line in a backslash
_LETTER = re.compile(r"[a-fA-F]")
_LAYOUT = dict.fromkeys([*b"_\\", *(code for code in range(0x3001) if chr(code).isspace())])


class OperandError(ValueError):
    """An operand that cannot be read. The message names it and the cause."""


class TooLarge(OperandError):
    def __init__(self, max_bits: int) -> None:
        super().__init__(f"too large: an operand may not have more than {max_bits:,} bits")


@dataclass(frozen=True)
class Operand:
    value: mpz
    format: str
    """How it was written: one of ``FORMATS``."""


def read(argument: str, format: str | None, max_bits: int) -> Operand:
    """The operand that ``argument`` stands for: a file, ``-`` for standard input, or a literal.

    Without a ``format``, text is decimal unless it starts with ``0x``. A literal is always text.
    """
    # Unlike Path's methods, these take a literal that is too long for a file name.
    is_file = os.path.exists(argument) and not os.path.isdir(argument)  # noqa: PTH110, PTH112
    try:
        if is_file and is_literal(argument, None):
            raise OperandError(f"both a number and a file; write {argument}_ or ./{argument} to choose")
        if is_file or argument == "-":
            return _load(argument, format, max_bits)
        if is_literal(argument, format):
            return parse(argument, format, max_bits)
        if os.path.isdir(argument):  # noqa: PTH112
            raise OperandError("a folder, not a file")
        if not argument.strip():
            raise OperandError("empty, so neither a number nor a file")
        flaw = _flaw(argument, format)
        is_near_miss = is_literal(argument, "hex") or re.fullmatch(r"[-+−]?\d([^./]|\.\d)*", argument)
        raise OperandError(f"no such file, and not a number: {flaw}" if is_near_miss else "no such file")
    except OperandError as error:
        raise OperandError(f"{_shorten(argument)}: {error}") from None


def is_literal(text: str, format: str | None) -> bool:
    return _flaw(text, format) is None


def parse(text: str, format: str | None, max_bits: int) -> Operand:
    """One number, which white space and underscores may break up anywhere after its prefix."""
    negative, is_hex, start = _head(text, format)
    digits = text[start:].translate(_LAYOUT).lstrip("0")
    if 3 * (len(digits) - 1) > max_bits:  # known without converting, which takes more than linear time
        raise TooLarge(max_bits)
    if flaw := _flaw(text, format):
        raise OperandError(flaw)
    value = mpz(digits or "0", 16 if is_hex else 10)
    if value.bit_length() > max_bits:
        raise TooLarge(max_bits)
    return Operand(-value if negative else value, "hex" if is_hex else "dec")


def encode(value: int, format: str) -> bytes:
    """The contents of a file that ``read`` turns into ``value`` again. ``bin`` has no sign."""
    if format == "bin":
        return int(value).to_bytes(max(1, (value.bit_length() + 7) // 8), "little")
    return f"{mpz(value):{'#x' if format == 'hex' else 'd'}}\n".encode()


def _load(name: str, format: str | None, max_bits: int) -> Operand:
    limit = max_bits + (1 << 20)  # room for any layout of the digits, but not for an endless stream
    if name == "-":
        data = sys.stdin.buffer.read(limit + 1)
    else:
        with Path(name).open("rb") as stream:
            data = stream.read(limit + 1)
    if not data:
        raise OperandError("the file is empty")
    if len(data) > limit:
        raise TooLarge(max_bits)
    if format == "bin":
        value = mpz.from_bytes(data, "little")
        if value.bit_length() > max_bits:
            raise TooLarge(max_bits)
        return Operand(value, "bin")
    try:
        return parse(data.decode("utf-8-sig"), format, max_bits)
    except UnicodeDecodeError:
        raise OperandError("not UTF-8 text; save it as UTF-8, or use --format bin for raw bytes") from None


def _head(text: str, format: str | None) -> tuple[bool, bool, int]:
    """Whether the number is negative, whether it is hexadecimal, and where its digits start."""
    head = _HEAD.match(text)
    assert head
    return head["sign"] in ("-", "−"), bool(head["prefix"]) or format == "hex", head.end()


def _flaw(text: str, format: str | None) -> str | None:
    """Why ``text`` is not a number, or None."""
    _, is_hex, start = _head(text, format)
    if text.rstrip().endswith("\\"):
        return "it ends in a backslash, so its last line is missing"
    if stray := _NOT_HEXADECIMAL.search(text, start):
        line = text.count("\n", 0, stray.start()) + 1
        column = stray.start() - text.rfind("\n", 0, stray.start())
        where = f"line {line}, column {column}" if "\n" in text else f"column {column}"
        return f"{stray[0]!r} at {where} is not a {'hexadecimal' if is_hex else 'decimal'} digit"
    if not is_hex and _LETTER.search(text, start):
        return "hexadecimal digits need 0x in front, or --format hex"
    if not re.search("[0-9a-fA-F]", text[start:]):
        return "it has no digits" if text.strip() else "the file is empty"
    return None


def _shorten(argument: str) -> str:
    """How a message names an argument, which may be a literal of many thousand digits."""
    if argument == "-":
        return "standard input"
    shown = argument if len(argument) <= 60 or os.sep in argument else f"{argument[:20]}...{argument[-20:]}"
    return shown if shown.strip() and shown.isprintable() else repr(shown)
