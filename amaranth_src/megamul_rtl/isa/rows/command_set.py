"""The commands on rows as a set, with their traffic."""

from typing import NamedTuple

from megamul_rtl.config import ChipConfig
from megamul_rtl.isa import registers
from megamul_rtl.isa.command_set import CommandSet
from megamul_rtl.isa.encoding import Command
from megamul_rtl.isa.layout import VectorLayout
from megamul_rtl.isa.rows import commands as c
from megamul_rtl.isa.rows.commands import Place
from megamul_rtl.isa.rows.legality import first_error
from megamul_rtl.isa.traffic import SLOT_BYTES, WORD_BYTES, Transfer


class RowState(NamedTuple):
    twelve_point_done: bool = False
    """Whether the 12-point command has run since the last of the paper's loads."""
    modulus_set: bool = False


def transfer(words: int, place: Place) -> Transfer:
    """The traffic of so many words in this place."""
    if place in (Place.CACHE, Place.NONE):
        return Transfer()
    return Transfer(words, SLOT_BYTES if place == Place.DIGITS else WORD_BYTES)


class RowCommands(CommandSet):
    identity = registers.IDENTITY
    field_bits = c.FIELD_BITS
    kinds = c.COMMANDS
    state_at_reset = RowState()

    def first_error(self, bits: int, config: ChipConfig, state: RowState) -> registers.Error:
        return first_error(bits, config, **state._asdict())

    def state_after(self, command: Command, state: RowState) -> RowState:
        match command:
            case c.SetModulus():
                return state._replace(modulus_set=True)
            case c.TwelvePoint() | c.SequentialLoad() | c.ButterflyLoad():
                return state._replace(twelve_point_done=isinstance(command, c.TwelvePoint))
        return state

    def taken(self, command: Command, config: ChipConfig) -> Transfer:
        match command:
            case c.Load() | c.Transform() | c.SequentialLoad() | c.ButterflyLoad():
                return transfer(command.words, command.source)
            case c.MultiplyAdd():
                places = command.addend, command.source, command.multiplier
                return Transfer(command.words * places.count(Place.WORDS))
            case c.SetModulus():
                return Transfer(command.words)
        return Transfer()

    def sent(self, command: Command, config: ChipConfig) -> Transfer:
        match command:
            case c.Transform():
                return transfer(VectorLayout(command.length, config.lanes).extent, command.sink)
            case c.MultiplyAdd():
                return transfer(command.words, command.sink)
            case c.Unload() | c.SequentialUnload():
                return Transfer(command.words)
            case c.ScaleUnload():
                return transfer(command.words, Place.DIGITS)
        return Transfer()


ROW_COMMANDS = RowCommands()
