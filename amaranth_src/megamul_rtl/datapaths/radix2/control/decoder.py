"""The decoder, with the rules of the commands on rows."""

from collections.abc import Callable, Mapping
from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib.data import StructLayout
from amaranth.lib.wiring import Out

from megamul_rtl.config import ChipConfig
from megamul_rtl.front_end.decoder import CommandDecoder, is_a
from megamul_rtl.isa.registers import Error
from megamul_rtl.isa.rows import commands
from megamul_rtl.isa.rows.legality import judge
from megamul_rtl.isa.rules import Term

COMMAND = StructLayout(commands.FIELD_BITS)


def shape_layout(config: ChipConfig) -> StructLayout:
    """The part of ``legality.Verdict`` that describes a legal command's vector."""
    bits = config.max_log_length + 1
    return StructLayout({"triple": 1, "block": bits, "span": bits, "extent": bits})


class Decoder(CommandDecoder):
    """``transformed`` says that the 12-point command has run since the paper's last load."""

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        self._modulus_set = Signal(name="modulus_set")
        super().__init__(commands.FIELD_BITS, {"shape": Out(shape_layout(config)), "transformed": Out(1)})

    def judge(self, m: Module, command: Any, hold: Callable[[Term, int], Term]) -> Mapping[Error, Term]:
        verdict = judge(command, self.transformed, self._modulus_set, self.config, hold, Mux)
        for name in self.shape.shape().members:
            m.d.comb += self.shape[name].eq(getattr(verdict, name))
        return verdict.broken

    def accept(self, m: Module, command: Any) -> None:
        with m.If(is_a(command, commands.SequentialLoad, commands.ButterflyLoad)):
            m.d.sync += self.transformed.eq(0)
        with m.If(is_a(command, commands.TwelvePoint)):
            m.d.sync += self.transformed.eq(1)
        if self.config.any_modulus:
            with m.If(is_a(command, commands.SetModulus)):
                m.d.sync += self._modulus_set.eq(1)
