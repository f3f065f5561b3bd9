"""Receives commands, and lets only legal ones through."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import stream
from amaranth.lib.data import StructLayout
from amaranth.lib.wiring import In, Out

from megamul_rtl.config import ChipConfig
from megamul_rtl.export import Block
from megamul_rtl.isa import commands
from megamul_rtl.isa.legality import HOLD_DEPTH, judge
from megamul_rtl.isa.registers import Error

COMMAND = StructLayout(commands.FIELD_BITS)


def shape_layout(config: ChipConfig) -> StructLayout:
    """The part of ``legality.Verdict`` that describes a legal command's vector."""
    bits = config.max_log_length + 1
    return StructLayout({"triple": 1, "block": bits, "span": bits, "extent": bits})


def is_a(command: Any, *kinds: type[commands.Command]) -> Any:
    return command.opcode.matches(*(kind.opcode for kind in kinds))


class Decoder(Block):
    """Holds one command at a time: 7 cycles to receive it, 5 to judge it, then until it is ``done``.

    ``start`` pulses once ``command`` and ``shape`` have been steady for two cycles. An illegal command
    sets ``error`` in place of that, and from then on beats are taken and dropped, until ``resume``.
    """

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        super().__init__(
            {
                "beats": In(stream.Signature(32)),
                "command": Out(COMMAND),
                "shape": Out(shape_layout(config)),
                "transformed": Out(1),  # the 12-point command has run since the paper's last load
                "start": Out(1),
                "done": In(1),
                "busy": Out(1),
                "error": Out(Error),
                "resume": In(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        command = Signal(COMMAND, reset_less=True)
        m.d.comb += self.command.eq(command)

        def hold(value: Any, bits: int) -> Any:
            register = Signal(bits, name="term", reset_less=True)
            m.d.sync += register.eq(value)
            return register

        modulus_set = Signal()
        verdict = judge(command, self.transformed, modulus_set, self.config, hold, Mux)
        for name in self.shape.shape().members:
            m.d.comb += self.shape[name].eq(getattr(verdict, name))
        error = Value.cast(Error.NONE)
        for reason in sorted(verdict.broken, reverse=True):
            error = Mux(verdict.broken[reason], reason, error)

        count = Signal(range(max(commands.COMMAND_BEATS, HOLD_DEPTH + 1)))
        with m.FSM():
            with m.State("RECEIVE"):
                m.d.comb += [self.beats.ready.eq(1), self.busy.eq(self.beats.valid | count.any())]
                with m.If(self.beats.valid):
                    m.d.sync += [
                        command.eq(Cat(command.as_value()[32:], self.beats.payload)),
                        count.eq(count + 1),
                    ]
                    with m.If(count == commands.COMMAND_BEATS - 1):
                        m.d.sync += count.eq(0)
                        m.next = "JUDGE"

            with m.State("JUDGE"):
                m.d.comb += self.busy.eq(1)
                m.d.sync += count.eq(count + 1)
                with m.If(count == HOLD_DEPTH):
                    m.d.sync += [count.eq(0), self.error.eq(error)]
                    with m.If(Cat(verdict.broken.values()).any()):
                        m.next = "HALTED"
                    with m.Else():
                        m.next = "START"

            with m.State("START"):
                m.d.comb += [self.busy.eq(1), self.start.eq(1)]
                with m.If(is_a(command, commands.SequentialLoad, commands.ButterflyLoad)):
                    m.d.sync += self.transformed.eq(0)
                with m.If(is_a(command, commands.TwelvePoint)):
                    m.d.sync += self.transformed.eq(1)
                if self.config.any_modulus:
                    with m.If(is_a(command, commands.SetModulus)):
                        m.d.sync += modulus_set.eq(1)
                m.next = "RUN"

            with m.State("RUN"):
                m.d.comb += self.busy.eq(1)
                with m.If(self.done):
                    m.next = "RECEIVE"

            with m.State("HALTED"):
                m.d.comb += self.beats.ready.eq(1)
                with m.If(self.resume):
                    m.d.sync += self.error.eq(Error.NONE)
                    m.next = "RECEIVE"
        return m
