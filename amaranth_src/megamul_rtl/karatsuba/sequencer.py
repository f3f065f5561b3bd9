"""Judges commands, and counts each frame's steps."""

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib import stream
from amaranth.lib.wiring import In, Out

from megamul_rtl.isa.registers import Error

from ..arithmetic.pipeline import wire
from ..export import Block
from .command import OPCODE, OPCODE_BITS, STEP_BITS
from .config import KaratsubaConfig


class FrameSequencer(Block):
    """Holds the next command while a frame runs, so that frames follow each other with no gap.

    ``step`` may be set only while ``active``. The flags describe the step that is due: whether it takes the
    key's bits or the weights', which groups of leaves it loads, and whether it is the frame's last. After an
    illegal command, ``error`` is set and commands are dropped until ``resume``.
    """

    def __init__(self, config: KaratsubaConfig) -> None:
        self.config = config
        super().__init__(
            {
                "commands": In(stream.Signature(32)),
                "step": In(1),
                "resume": In(1),
                "active": Out(1),
                "takes_key": Out(1),
                "takes_weights": Out(1),
                "load": Out(config.hardware_levels + 1),
                "last": Out(1),
                "accepted": Out(1),
                "busy": Out(1),
                "error": Out(Error),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        config = self.config
        command, held = Signal(32, reset_less=True), Signal()
        arrives = wire(m, self.commands.valid & ~held & ~self.error.any(), "arrives")
        with m.If(arrives):
            m.d.sync += [command.eq(self.commands.payload), held.eq(1)]

        left = Signal(STEP_BITS)  # with the step that is due
        with m.If(self.step):
            m.d.sync += [left.eq(left - 1), self.active.eq(~self.last)]

        steps = command[OPCODE_BITS:][:STEP_BITS]
        with m.If(held & (~self.active | self.step & self.last)):
            m.d.sync += held.eq(0)
            with m.If(command[:OPCODE_BITS] != OPCODE):
                m.d.sync += self.error.eq(Error.OPCODE)
            with m.Elif(command[OPCODE_BITS + STEP_BITS :].any()):
                m.d.sync += self.error.eq(Error.RESERVED)
            with m.Elif(steps < config.tail_steps):
                m.d.sync += self.error.eq(Error.LENGTH)
            with m.Else():
                m.d.sync += [left.eq(steps), self.active.eq(1)]
                m.d.comb += self.accepted.eq(1)
        with m.If(self.resume):
            m.d.sync += self.error.eq(Error.NONE)

        loading = wire(m, left <= config.load_steps, "loading")
        spare = [config.load_steps - config.weight_bits(group) for group in range(len(self.load))]
        m.d.comb += [
            self.commands.ready.eq(~held),
            self.takes_key.eq(left > config.tail_steps),
            self.load.eq(Cat(loading & (left > steps_after) for steps_after in spare)),
            self.takes_weights.eq(self.load[0]),
            self.last.eq(left == 1),
            self.busy.eq(arrives | held | self.active),
        ]
        return m
