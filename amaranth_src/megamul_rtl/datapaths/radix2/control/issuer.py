"""The one place where an operation can wait."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import stream
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import delay, wire
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.radix2.control.planner import Work
from megamul_rtl.datapaths.radix2.control.sequencer import order_layout
from megamul_rtl.datapaths.radix2.hub.intake import REQUEST
from megamul_rtl.datapaths.radix2.hub.outlet import NOTICE
from megamul_rtl.datapaths.radix2.latency import Latency
from megamul_rtl.datapaths.radix2.operation import Fetch, Step, operation_layout, twiddle_layout
from megamul_rtl.export import Block


class Issuer(Block):
    """Broadcasts an operation once its fence has passed, its input is there and its output has room.

    From here on every path has a fixed latency. The twiddle leaves a cycle after the issue, and the
    operation ``Latency.twiddle_lead`` cycles after that. ``work`` is one-hot by ``Work``, or zero when idle.
    """

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        self.latency = Latency(config)
        super().__init__(
            {
                "orders": In(stream.Signature(order_layout(config))),
                "shared": In(twiddle_layout(config)),
                "take": Out(stream.Signature(REQUEST)),
                "give": Out(stream.Signature(NOTICE)),
                "operation": Out(operation_layout(config)),
                "twiddle": Out(twiddle_layout(config)),
                "work": Out(len(Work)),
                "writing": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        order, latency = self.orders.payload, self.latency

        unsettled = Signal(range(latency.last_write + 1))  # cycles until the last operation has written
        fenced = Signal()
        due = self.orders.valid & ~(order.fence & fenced)
        issue = wire(m, due & self.take.ready & (self.give.ready | ~order.to_port), "issue")
        m.d.sync += [
            unsettled.eq(Mux(issue, latency.last_write, unsettled - unsettled.any())),
            fenced.eq(issue | (unsettled > latency.broadcast + 2)),
            self.work.eq(Mux(issue, 1 << order.work, due << Work.PORT)),
        ]
        transfer = order.transfer
        m.d.comb += [
            self.orders.ready.eq(issue),
            self.writing.eq(unsettled.any()),
            self.take.valid.eq(issue),
            self.take.payload.rows.eq(Cat(fetch == Fetch.PORT for fetch in order.fetch)),
            self.take.payload.digits.eq(transfer.digits_in),
            self.give.valid.eq(issue & order.to_port),
            self.give.payload.digits.eq(transfer.digits_out),
            self.give.payload.extra_bits.eq(transfer.extra_bits),
        ]
        for payload in (self.take.payload, self.give.payload):
            m.d.comb += [payload.by_word.eq(transfer.by_word), payload.final.eq(order.final)]

        # A group's second cycle uses the twiddle of the first, so it stays until the next issue.
        twiddle = Signal.like(self.twiddle, reset_less=True)
        with m.If(issue):
            m.d.sync += twiddle.eq(self.shared)
        operation = self._operation(m, order, issue)
        m.d.comb += [
            self.twiddle.eq(twiddle),
            self.operation.eq(delay(m, operation, latency.twiddle_lead, name="lead", reset=True)),
        ]
        return m

    def _operation(self, m: Module, order: Any, issue: Any) -> Any:
        operation = Signal(operation_layout(self.config))

        def access(target: Any, row: Any, stride: Any, enables: Any) -> list[Any]:
            swap, addresses = row.xor(), Cat(row[1:], (row ^ stride)[1:])
            return [
                target.swap.eq(swap),
                target.address.eq(Mux(swap, addresses.rotate_left(len(row) - 1), addresses)),
                target.enable.eq(Mux(swap, enables[::-1], enables)),
            ]

        # A radix-3 group's three writes follow its last fetch in a row, however its fetches were spaced.
        rows = [Signal.like(order.write_row, name=f"row_{third}", reset_less=True) for third in range(3)]
        for row, step in zip(rows, (Step.HOLD_ADDEND, Step.HOLD_FACTOR, Step.RADIX_3), strict=True):
            with m.If(issue & (order.step == step)):
                m.d.sync += row.eq(order.write_row)
        # The next group can overwrite the second row just after it is used, and the third later still.
        echo = operation.third.matches(1, 2)
        starts_writes = issue & (order.step == Step.RADIX_3)
        third = Mux(echo, operation.third + 1, starts_writes)[:2]
        radix_3 = echo | (order.step == Step.RADIX_3)
        own_writes = issue & order.writes & ~order.step.matches(Step.HOLD_ADDEND, Step.HOLD_FACTOR)
        write_row = Mux(
            echo, Mux(operation.third[0], rows[1], rows[2]), Mux(radix_3, rows[0], order.write_row)
        )
        write_enables = Cat(own_writes | echo, own_writes & ~order.transfer.by_word | echo)

        reads = Cat(issue & (fetch == Fetch.CACHE) for fetch in order.fetch)
        m.d.sync += [
            *access(operation.read, order.read_row, order.stride, reads),
            *access(operation.write, write_row, Mux(echo, 1, order.stride), write_enables),
            operation.step.eq(Mux(issue, order.step, Step.IDLE)),
            operation.third.eq(third),
            operation.alone.eq(issue & order.transfer.by_word),
            operation.route.eq(Mux(issue, order.route, 0)),
            operation.fetch.eq(order.fetch),
            operation.tile.eq(order.tile),
        ]
        with m.If(issue):
            m.d.sync += [operation.add_first.eq(order.add_first), operation.prime.eq(order.prime)]
        if self.config.any_modulus:
            taken = Signal.like(operation.constant)
            m.d.sync += operation.constant.eq(Mux(issue & order.constants, taken + 1, 0))
            with m.If(issue & order.constants):
                m.d.sync += taken.eq(Mux(order.final, 0, taken + 1))
        return operation
