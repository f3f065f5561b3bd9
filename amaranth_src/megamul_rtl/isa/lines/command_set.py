"""The commands on lines as a set, with their traffic."""

from types import SimpleNamespace

from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.command_set import CommandSet
from megamul_rtl.isa.encoding import Command, split_fields
from megamul_rtl.isa.lines import commands as c
from megamul_rtl.isa.lines.geometry import Geometry, geometry_of
from megamul_rtl.isa.lines.legality import OpenNumber, Span, judge, open_after, spans
from megamul_rtl.isa.registers import Error
from megamul_rtl.isa.rules import choose_number, hold_number, lowest_error
from megamul_rtl.isa.traffic import Transfer

_UNUSED = dict.fromkeys(c.FIELD_BITS, 0)


def _fields(command: Command) -> SimpleNamespace:
    return SimpleNamespace(**_UNUSED | vars(command) | {"opcode": command.opcode})


def spans_of(command: Command, geometry: Geometry) -> list[Span]:
    return spans(_fields(command), geometry, choose_number)


class LineCommands(CommandSet):
    identity = 0x4D4C_0001  # ``ML``, and the version
    field_bits = c.FIELD_BITS
    kinds = c.COMMANDS
    state_at_reset = OpenNumber.NONE

    def first_error(self, bits: int, config: ChipConfig, state: OpenNumber) -> Error:
        return lowest_error(judge(split_fields(bits, c.FIELD_BITS), state, geometry_of(config), hold_number))

    def state_after(self, command: Command, state: OpenNumber) -> OpenNumber:
        return OpenNumber(open_after(_fields(command), state, choose_number))

    def taken(self, command: Command, config: ChipConfig) -> Transfer:
        if not isinstance(command, c.LoadLines):
            return Transfer()
        return Transfer(command.lines * geometry_of(config).line_words(command.triple), command.format.bytes)

    def sent(self, command: Command, config: ChipConfig) -> Transfer:
        if not isinstance(command, c.UnloadLines | c.CarryLines | c.JoinLines):
            return Transfer()
        geometry = geometry_of(config)
        words = command.lines * geometry.line_words(command.triple)
        if isinstance(command, c.UnloadLines):
            return Transfer(words)
        digit = command.format if isinstance(command, c.CarryLines) else c.Format.DIGITS_24
        return Transfer(words + command.last * geometry.tail_digits, digit.bytes)


LINE_COMMANDS = LineCommands()
