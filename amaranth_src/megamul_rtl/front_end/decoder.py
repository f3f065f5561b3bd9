"""Receives commands, and lets only legal ones through."""

from collections.abc import Callable, Mapping
from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import stream
from amaranth.lib.data import StructLayout
from amaranth.lib.wiring import In, Member, Out

from megamul_rtl.export import Block
from megamul_rtl.isa.encoding import COMMAND_BEATS, Command
from megamul_rtl.isa.registers import Error
from megamul_rtl.isa.rules import HOLD_DEPTH, Term


def is_a(command: Any, *kinds: type[Command]) -> Any:
    return command.opcode.matches(*(kind.opcode for kind in kinds))


class CommandDecoder(Block):
    """Holds one command at a time: 7 cycles to receive it, 5 to judge it, then until it is ``done``.

    ``start`` pulses once ``command``, and the ``findings`` of the rules about it, have been steady for two
    cycles. An illegal command sets ``error`` in place of that, and from then on beats are taken and dropped,
    until ``resume``. A subclass brings the rules of its command set.
    """

    def __init__(self, field_bits: Mapping[str, int], findings: Mapping[str, Member]) -> None:
        self._layout = StructLayout(field_bits)
        super().__init__(
            {
                "beats": In(stream.Signature(32)),
                "command": Out(self._layout),
                **findings,
                "start": Out(1),
                "done": In(1),
                "busy": Out(1),
                "error": Out(Error),
                "resume": In(1),
            }
        )

    def judge(self, m: Module, command: Any, hold: Callable[[Term, int], Term]) -> Mapping[Error, Term]:
        """Whether the command breaks each rule."""
        raise NotImplementedError

    def accept(self, m: Module, command: Any) -> None:
        """Note what a command that starts means for later ones."""
        raise NotImplementedError

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        command = Signal(self._layout, reset_less=True)
        m.d.comb += self.command.eq(command)

        def hold(value: Any, bits: int) -> Any:
            register = Signal(bits, name="term", reset_less=True)
            m.d.sync += register.eq(value)
            return register

        broken = self.judge(m, command, hold)
        error = Value.cast(Error.NONE)
        for reason in sorted(broken, reverse=True):
            error = Mux(broken[reason], reason, error)

        count = Signal(range(max(COMMAND_BEATS, HOLD_DEPTH + 1)))
        with m.FSM():
            with m.State("RECEIVE"):
                m.d.comb += [self.beats.ready.eq(1), self.busy.eq(self.beats.valid | count.any())]
                with m.If(self.beats.valid):
                    m.d.sync += [
                        command.eq(Cat(command.as_value()[32:], self.beats.payload)),
                        count.eq(count + 1),
                    ]
                    with m.If(count == COMMAND_BEATS - 1):
                        m.d.sync += count.eq(0)
                        m.next = "JUDGE"

            with m.State("JUDGE"):
                m.d.comb += self.busy.eq(1)
                m.d.sync += count.eq(count + 1)
                with m.If(count == HOLD_DEPTH):
                    m.d.sync += [count.eq(0), self.error.eq(error)]
                    with m.If(Cat(broken.values()).any()):
                        m.next = "HALTED"
                    with m.Else():
                        m.next = "START"

            with m.State("START"):
                m.d.comb += [self.busy.eq(1), self.start.eq(1)]
                self.accept(m, command)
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
