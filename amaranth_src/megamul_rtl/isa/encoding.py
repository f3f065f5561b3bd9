"""Between a command and its bits.

All commands of one set have the same layout, which starts with the opcode. A command's class names the fields
that it uses, and all other bits must be zero.
"""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from types import SimpleNamespace
from typing import ClassVar

COMMAND_BEATS = 7
"""A command is this many 32-bit beats, the least significant first."""


@dataclass(frozen=True, kw_only=True)
class Command:
    opcode: ClassVar[int]
    field_bits: ClassVar[Mapping[str, int]]

    def encode(self) -> int:
        """The command's ``32 * COMMAND_BEATS`` bits. A command that encodes may still be illegal."""
        bits, offsets = self.opcode, field_offsets(self.field_bits)
        for name, value in vars(self).items():
            if not 0 <= value < 1 << self.field_bits[name]:
                raise ValueError(f"{name} must fit in {self.field_bits[name]} bits, and {value} does not")
            bits |= int(value) << offsets[name]
        return bits


def field_offsets(field_bits: Mapping[str, int]) -> dict[str, int]:
    return dict(zip(field_bits, accumulate(field_bits.values(), initial=0), strict=False))


def field_names(kind: type[Command]) -> list[str]:
    """The fields that this kind of command uses, apart from the opcode."""
    return [field.name for field in dataclasses.fields(kind)]


def encode(commands: Iterable[Command]) -> bytes:
    """The command stream for a program."""
    return b"".join(command.encode().to_bytes(4 * COMMAND_BEATS, "little") for command in commands)


def split_fields(bits: int, field_bits: Mapping[str, int]) -> SimpleNamespace:
    """Every field of an encoded command, legal or not, as a number."""
    offsets = field_offsets(field_bits)
    return SimpleNamespace(
        **{name: bits >> offsets[name] & (1 << width) - 1 for name, width in field_bits.items()}
    )
