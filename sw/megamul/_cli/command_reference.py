"""Prints docs/commands.md from the definitions that the decoder, the encoder and the model use."""

import dataclasses
import inspect
import sys
from collections.abc import Iterable, Sequence

from megamul_rtl.isa import commands, registers
from megamul_rtl.isa.commands import (
    COMMAND_BEATS,
    COMMANDS,
    FIELD_BITS,
    FIELD_OFFSETS,
    Command,
    PaperCommand,
    Place,
)

_EXAMPLE = commands.Load(address=128, words=64, source=Place.DIGITS)


def page() -> str:
    general = [kind for kind in COMMANDS.values() if not issubclass(kind, PaperCommand)]
    paper = [kind for kind in COMMANDS.values() if issubclass(kind, PaperCommand)]
    blocks = [
        "<!-- Generated. To refresh: python -m megamul._cli.command_reference > docs/commands.md -->",
        "# The chip's commands, registers and errors",
        "The host sends commands and data over AXI4-Stream, and reads status and counters over AXI4-Lite.\n"
        "For the `megamul` program, see [the command line](command-line.md).",
        "Below, m is the lane count and p is 2^64 − 2^32 + 1. A *row* is m consecutive words of the cache,\n"
        "one in each tile, and a *pair* is two rows. Addresses count 64-bit words. Addresses and `words`\n"
        "are multiples of 2m.",
        _table(
            ("Opcode", "Command", "Fields, with the encoder's defaults"), map(_summary, COMMANDS.values())
        ),
        *_encoding(),
        "## Places",
        _prose(Place),
        _table(("Value", "Place", "Meaning"), ((p.value, p.name, p.meaning) for p in Place)),
        "## General commands",
        *(block for kind in general for block in (f"### {kind.__name__}", _prose(kind))),
        "## The paper's commands",
        _prose(PaperCommand),
        *(block for kind in paper for block in (f"### {kind.__name__}", _prose(kind))),
        "## Registers",
        f"{_prose(registers.Register)} IDENTITY reads as 0x{registers.IDENTITY:08X}.",
        _table(
            ("Offset", "Register", "Meaning"),
            ((f"0x{r.value:02X}", r.name, r.meaning) for r in registers.Register),
        ),
        "## Errors",
        f"{_prose(registers.Error)}\nThe chip finishes earlier commands, changes no cache word for this one,"
        " and halts until CONTROL resumes it.",
        _table(("Code", "Error", "Meaning"), ((e.value, e.name, e.meaning) for e in registers.Error)),
    ]
    return "\n\n".join(blocks) + "\n"


def _encoding() -> list[str]:
    def bits(name: str) -> str:
        low, high = FIELD_OFFSETS[name], FIELD_OFFSETS[name] + FIELD_BITS[name] - 1
        return f"{high}:{low}" if high > low else str(low)

    settings = ", ".join(f"`{name}` = {_show(value)}" for name, value in vars(_EXAMPLE).items())
    beats = (_EXAMPLE.encode() >> 32 * beat & 0xFFFF_FFFF for beat in range(COMMAND_BEATS))
    return [
        "## Encoding",
        f"A command is {COMMAND_BEATS} beats of 32 bits, the least significant first. All commands share\n"
        "one layout. Bits outside a command's own fields must be zero.",
        _table(("Bits", "Field"), ((bits(name), f"`{name}`") for name in FIELD_BITS)),
        f"{type(_EXAMPLE).__name__} with {settings} is these beats:",
        "    " + " ".join(f"{beat:08X}" for beat in beats),
    ]


def _summary(kind: type[Command]) -> tuple[object, ...]:
    fields = (
        f"`{field.name}`" + ("" if field.default is dataclasses.MISSING else f" = {_show(field.default)}")
        for field in dataclasses.fields(kind)
    )
    return kind.opcode, f"[{kind.__name__}](#{kind.__name__.lower()})", ", ".join(fields)


def _show(value: int) -> str:
    return value.name if isinstance(value, Place) else str(int(value))


def _prose(definition: type) -> str:
    return inspect.cleandoc(definition.__doc__ or "").replace("``", "`")


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


if __name__ == "__main__":
    sys.stdout.buffer.write(page().encode())
