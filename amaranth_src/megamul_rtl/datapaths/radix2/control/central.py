"""Decoder, planner, sequencer, twiddles and issue, joined."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import stream
from amaranth.lib.fifo import SyncFIFOBuffered
from amaranth.lib.wiring import In, Out, connect, flipped

from megamul_rtl.arithmetic.pipeline import counted, delay
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.radix2.control.decoder import Decoder
from megamul_rtl.datapaths.radix2.control.issuer import Issuer
from megamul_rtl.datapaths.radix2.control.planner import Planner, Work
from megamul_rtl.datapaths.radix2.control.sequencer import Sequencer
from megamul_rtl.datapaths.radix2.control.twiddles import Twiddles
from megamul_rtl.datapaths.radix2.hub.intake import REQUEST
from megamul_rtl.datapaths.radix2.hub.outlet import NOTICE
from megamul_rtl.datapaths.radix2.latency import Latency
from megamul_rtl.datapaths.radix2.operation import operation_layout, twiddle_layout
from megamul_rtl.datapaths.radix2.prime.modulus import offer_constant
from megamul_rtl.datapaths.radix2.prime.twiddles import DualTwiddles
from megamul_rtl.export import Block
from megamul_rtl.isa.registers import Error


class CentralControl(Block):
    """From the command stream to one operation a cycle.

    ::

        decoder ─ planner ─ sequencer ─┬─ order queue ──────────────┬─ issuer ─ tiles
                                       └─ twiddles ─ twiddle queue ─┘

    The sequencer runs ahead of the issuer by the twiddles' latency, so the port's buffers need not cover it.
    """

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        super().__init__(
            {
                "beats": In(stream.Signature(32)),
                "take": Out(stream.Signature(REQUEST)),
                "give": Out(stream.Signature(NOTICE)),
                "operation": Out(operation_layout(config)),
                "twiddle": Out(twiddle_layout(config)),
                "accepted": Out(1),
                "work": Out(len(Work)),
                "busy": Out(1),
                "error": Out(Error),
                "resume": In(1),
                **({"from_port": In(64)} if config.any_modulus else {}),  # the intake's first word
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        latency = Latency(self.config)
        m.submodules.decoder = decoder = Decoder(self.config)
        m.submodules.planner = planner = Planner(self.config)
        m.submodules.sequencer = sequencer = Sequencer(self.config)
        m.submodules.twiddles = twiddles = (DualTwiddles if self.config.any_modulus else Twiddles)(
            self.config
        )
        m.submodules.issuer = issuer = Issuer(self.config)
        m.submodules.order_queue = orders = SyncFIFOBuffered(
            width=len(sequencer.order.as_value()), depth=latency.queue_depth
        )
        m.submodules.twiddle_queue = shared = SyncFIFOBuffered(
            width=len(twiddles.twiddle.as_value()), depth=latency.queue_depth
        )
        connect(m, flipped(self.beats), decoder.beats)
        connect(m, planner.passes, sequencer.passes)
        connect(m, issuer.take, flipped(self.take))
        connect(m, issuer.give, flipped(self.give))

        queued = Signal(range(latency.queue_depth + 1))
        m.d.sync += queued.eq(counted(queued, up=sequencer.emit, down=issuer.orders.ready))
        # The twiddles read the scalar from the decoder, which must keep it until the last one has.
        ordered_last = sequencer.ordered & sequencer.order.final
        done = delay(m, ordered_last, latency.exponent - 2, name="done", reset=True)
        under_way = queued.any() | issuer.writing
        if self.config.any_modulus:
            number = delay(m, issuer.operation.constant, latency.port_words, name="constant", reset=True)
            offer_constant(m, twiddles.constant, number, self.from_port)
            # Twiddles are made ahead of their issue, so none may start before the new constants are in place.
            loading = Signal()
            m.d.sync += loading.eq(Mux(loading, under_way, done & planner.job.constants))
            done = Mux(loading, ~under_way, done & ~planner.job.constants)
        m.d.comb += [
            decoder.done.eq(done),
            decoder.resume.eq(self.resume),
            planner.command.eq(decoder.command),
            planner.shape.eq(decoder.shape),
            planner.start.eq(decoder.start),
            sequencer.job.eq(planner.job),
            sequencer.transformed.eq(decoder.transformed),
            sequencer.room.eq(queued != latency.queue_depth),
            twiddles.angle.eq(sequencer.angle),
            twiddles.scalar.eq(planner.scalar),
            orders.w_data.eq(sequencer.order),
            orders.w_en.eq(sequencer.ordered),
            orders.r_en.eq(issuer.orders.ready),
            shared.w_data.eq(twiddles.twiddle),
            shared.w_en.eq(delay(m, sequencer.emit, latency.twiddle, name="twiddle_valid", reset=True)),
            shared.r_en.eq(issuer.orders.ready),
            issuer.orders.payload.eq(orders.r_data),
            issuer.orders.valid.eq(shared.r_rdy),  # an order is always there before its twiddle
            issuer.shared.eq(shared.r_data),
            self.operation.eq(issuer.operation),
            self.twiddle.eq(issuer.twiddle),
            self.accepted.eq(decoder.start),
            self.work.eq(issuer.work),
            self.busy.eq(decoder.busy | under_way),
            self.error.eq(decoder.error),
        ]
        return m
