"""The whole accelerator."""

from typing import Any, Self

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib.fifo import SyncFIFOBuffered

from megamul_rtl.front_end.ports import host_ports
from megamul_rtl.front_end.register_file import RegisterFile, outside_reset
from megamul_rtl.isa.registers import Register

from ..arithmetic.pipeline import delay, wire
from ..export import Block
from .command import IDENTITY
from .config import BATCH, KaratsubaConfig
from .leaves import Leaves
from .recursion import Join, Split
from .sequencer import FrameSequencer
from .serial import PACE


class Karatsuba(Block):
    """A block of the key times a block of four binary operands, one bit of every coefficient a cycle.

    ::

        s_axil ────── register file
        s_axis_cmd ── sequencer ───── pace ──┬─────────┬────────┐
        s_axis_data ─────────────────────── split ── leaves ── join ── queue ── m_axis_data

    Nothing is stored but carries, weights and the queue, so there is no SRAM. A beat is taken only if the
    queue will have room for its result, and a cycle without one travels down the pipeline as ``hold``.
    ``rst`` is synchronous and active high, and one cycle is enough.
    """

    def __init__(self, config: KaratsubaConfig) -> None:
        self.config = config
        super().__init__(host_ports(config.port_bits))

    @classmethod
    def for_port(cls, port_bits: int) -> Self:
        return cls(KaratsubaConfig.for_port(port_bits))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        config = self.config
        m.submodules.register_file = register_file = _RegisterFile(config)
        m.submodules.sequencer = sequencer = FrameSequencer(config)
        m.submodules.queue = queue = SyncFIFOBuffered(width=config.product_bits + 1, depth=config.latency + 1)

        under_way, halted = Signal(range(queue.depth + 1)), Signal()
        ready = wire(m, sequencer.active & (under_way != queue.depth), "ready")
        step = wire(m, ready & self.s_axis_data_tvalid, "step")
        sent = wire(m, queue.r_rdy & self.m_axis_data_tready, "sent")
        m.d.sync += under_way.eq(under_way + step - sent)

        last = delay(m, sequencer.last, config.latency - 2, name="last")
        stepped = delay(m, step, config.latency - 2, name="stepped", reset=True)
        m.d.comb += [
            sequencer.commands.valid.eq(self.s_axis_cmd_tvalid),
            sequencer.commands.payload.eq(self.s_axis_cmd_tdata),
            sequencer.step.eq(step),
            self.s_axis_cmd_tready.eq(sequencer.commands.ready),
            self.s_axis_data_tready.eq(ready | halted),
            queue.w_data.eq(Cat(last, self._multiply(m, sequencer))),
            queue.w_en.eq(stepped),
            queue.r_en.eq(self.m_axis_data_tready),
            self.m_axis_data_tvalid.eq(outside_reset(queue.r_rdy)),
            Cat(self.m_axis_data_tlast, self.m_axis_data_tdata).eq(queue.r_data),
        ]

        # Frames before an illegal command still need their data, so the input is dropped only after them.
        busy = sequencer.busy | under_way.any()
        stopped = sequencer.error.any() & ~busy & ~register_file.resume
        m.d.sync += halted.eq(stopped)
        events = {
            Register.COMMANDS: sequencer.accepted,
            Register.CYCLES: busy,
            Register.TRANSFORM_CYCLES: 0,
            Register.POINTWISE_CYCLES: step,
            Register.PORT_CYCLES: sequencer.active & ~step,
            Register.BEATS_IN: self.s_axis_data_tvalid & self.s_axis_data_tready,
            Register.BEATS_OUT: sent,
        }
        m.d.comb += sequencer.resume.eq(register_file.resume)
        register_file.attach(
            m, self, events, busy=busy, stopped=stopped, halted=halted, error=sequencer.error
        )
        return m

    def _multiply(self, m: Module, sequencer: FrameSequencer) -> Any:
        """The products' planes, ``latency`` - 2 cycles after their step."""
        config = self.config
        m.submodules.split = split = Split(config)
        m.submodules.leaves = leaves = Leaves(config)
        m.submodules.join = join = Join(config)

        pace = Signal(PACE)
        m.d.sync += [pace.advance.eq(sequencer.step & ~sequencer.last), pace.hold.eq(~sequencer.step)]
        taken = Cat(sequencer.takes_key, sequencer.takes_weights.replicate(BATCH)).replicate(config.block)
        operands = self.s_axis_data_tdata[: config.operand_bits] & taken
        m.d.comb += [
            split.pace.eq(pace),
            split.operands.eq(delay(m, operands, 1, name="operands")),
            leaves.pace.eq(pace),
            leaves.load.eq(delay(m, Mux(sequencer.step, sequencer.load, 0), 1, name="load", reset=True)),
            leaves.parts.eq(split.parts),
            join.pace.eq(delay(m, pace, leaves.latency, name="pace", reset=True)),
            join.parts.eq(leaves.products),
        ]
        return join.products


class _RegisterFile(RegisterFile):
    """The coprocessor's, but for the three registers that say what this is."""

    def __init__(self, config: KaratsubaConfig) -> None:
        super().__init__(config.ports)
        self._own = {
            Register.IDENTITY: IDENTITY,
            Register.LANES: config.leaf | config.hardware_levels << 8 | config.host_levels << 16,
            Register.CACHE_WORDS: 0,
        }

    def elaborate(self, platform: Any) -> Module:
        m = super().elaborate(platform)
        with m.If(self.arvalid & self.arready), m.Switch(self.araddr[2:]):
            for register, content in self._own.items():
                with m.Case(register >> 2):
                    m.d.sync += self.rdata.eq(content)
        return m
