"""What the chip's front end, the model and the host need to know of a set of commands."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from typing import Any, ClassVar

from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.encoding import Command, split_fields
from megamul_rtl.isa.registers import Error
from megamul_rtl.isa.traffic import Transfer


class CommandSet(ABC):
    """A set's *state* is what earlier commands have left that bears on the legality of the next."""

    identity: ClassVar[int]
    """What the register of that name holds."""
    field_bits: ClassVar[Mapping[str, int]]
    kinds: ClassVar[Mapping[int, type[Command]]]
    """By opcode."""
    state_at_reset: ClassVar[Hashable]

    def decode(self, bits: int) -> Command:
        """The command that ``bits`` encodes. Its opcode must be defined."""
        values = split_fields(bits, self.field_bits)
        kind = self.kinds[values.opcode]
        types: dict[str, Any] = {field.name: field.type for field in dataclasses.fields(kind)}
        return kind(**{name: cast(getattr(values, name)) for name, cast in types.items()})

    @abstractmethod
    def first_error(self, bits: int, config: ChipConfig, state: Any) -> Error:
        """What the chip reports for the encoded command ``bits``."""

    @abstractmethod
    def state_after(self, command: Command, state: Any) -> Hashable: ...

    @abstractmethod
    def taken(self, command: Command, config: ChipConfig) -> Transfer:
        """What a legal command takes from the input stream."""

    @abstractmethod
    def sent(self, command: Command, config: ChipConfig) -> Transfer:
        """What a legal command sends to the output stream, as one packet."""
