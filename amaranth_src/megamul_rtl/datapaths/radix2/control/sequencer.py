"""Walks a pass, one operation a cycle."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import stream
from amaranth.lib.data import ArrayLayout, StructLayout
from amaranth.lib.wiring import In, Out

from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.radix2.control.paper_view import PaperView
from megamul_rtl.datapaths.radix2.control.planner import (
    Work,
    job_layout,
    modulus_flags,
    pass_layout,
    transfer_layout,
)
from megamul_rtl.datapaths.radix2.control.twiddles import angle_layout
from megamul_rtl.datapaths.radix2.operation import Fetch, Route, Step, ends_group, row_bits
from megamul_rtl.export import Block

ADDEND, FACTOR, LAST = range(3)


def order_layout(config: ChipConfig) -> StructLayout:
    """An operation that waits to be issued. Its second rows are its first ones with ``stride`` flipped."""
    rows = row_bits(config)
    return StructLayout(
        {
            "step": Step,
            "add_first": 1,
            "fetch": ArrayLayout(Fetch, 2),
            "read_row": rows,
            "write_row": rows,
            "stride": rows,
            "writes": 1,
            "route": Route,
            "tile": config.lane_bits,
            "to_port": 1,
            "transfer": transfer_layout(),
            "work": Work,
            **modulus_flags(config),
            "fence": 1,
            "final": 1,  # of its command
        }
    )


class Sequencer(Block):
    """Makes one operation in each cycle that has ``room`` for it, with no gap between passes.

    ``angle`` is valid with ``emit``; ``order`` follows a cycle later, with ``ordered``.
    """

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        super().__init__(
            {
                "job": In(job_layout(config)),
                "transformed": In(1),
                "passes": In(stream.Signature(pass_layout(config))),
                "room": In(1),
                "emit": Out(1),
                "angle": Out(angle_layout(config)),
                "order": Out(order_layout(config)),
                "ordered": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        job, lane_bits = self.job, self.config.lane_bits
        m.submodules.view = view = PaperView(self.config)
        by_word = job.transfer.by_word

        active = Signal()
        current = Signal(pass_layout(self.config), reset_less=True)
        offset = Signal(row_bits(self.config), reset_less=True)  # the first row, counted from its base
        phase = Signal(range(3), reset_less=True)
        word = Signal(lane_bits + 1, reset_less=True)  # within a pair, when the pass goes by word
        fence = Signal(reset_less=True)
        last_row = Signal.like(offset, reset_less=True)

        def first_phase(step: Any) -> Any:
            return Mux(step == Step.PRODUCT, FACTOR, Mux(ends_group(step), ADDEND, LAST))

        pair_done = Mux(by_word, word.all(), phase == LAST)
        pass_done = pair_done & ((offset | current.stride) == last_row)
        m.d.comb += [
            self.emit.eq(active & self.room),
            self.passes.ready.eq(~active | self.room & pass_done),
            view.span.eq(job.span_rows << lane_bits),
            view.transformed.eq(self.transformed),
            view.restart.eq(~active),
            view.advance.eq(self.room),
        ]
        with m.If(self.passes.ready):
            offer = self.passes.payload
            m.d.sync += [
                active.eq(self.passes.valid),
                current.eq(offer),
                offset.eq(0),
                phase.eq(first_phase(offer.step)),
                word.eq(0),
                fence.eq(offer.fence),
                last_row.eq(Mux(offer.step == Step.RADIX_3, job.span_rows - 1, job.last_row)),
            ]
        with m.Elif(self.room):
            following = Mux((phase == FACTOR) | (current.step == Step.SCALE_ADD), LAST, FACTOR)
            m.d.sync += [
                phase.eq(Mux(phase == LAST, first_phase(current.step), following)),
                word.eq(word + 1),
                fence.eq(0),
            ]
            with m.If(pair_done):
                m.d.sync += offset.eq((offset | current.stride) + 1 & ~current.stride)

        self._count_blocks(m, current, offset)
        self._order(m, current, offset, phase, view.word, fence, pass_done)
        return m

    def _count_blocks(self, m: Module, current: Any, offset: Any) -> None:
        """Follow the block and the third that the butterflies are in."""
        job, angle = self.job, self.angle
        block, third = Signal.like(angle.block, reset_less=True), Signal(2, reset_less=True)
        ends_block = (offset & current.stride - 1) == current.stride - 1
        ends_third = ((offset | current.stride) & job.span_rows - 1) == job.span_rows - 1
        with m.If(self.passes.ready):
            m.d.sync += [block.eq(0), third.eq(0)]
        with m.Elif(self.room & current.turn.any()):
            with m.If(ends_third):
                m.d.sync += [block.eq(0), third.eq(third + 1)]
            with m.Elif(ends_block):
                # After c shuffles a pair holds 2^c blocks, and the tiles add their own numbers.
                m.d.sync += block.eq((block | current.crossed) + 1)
        m.d.comb += [
            angle.block.eq(block),
            angle.sixths.eq(Mux(job.negacyclic, 3, third << 1)),
            angle.turn.eq(current.turn),
            angle.crossed.eq(current.crossed),
            angle.conjugate.eq(job.conjugate),
            angle.prime.eq(job.prime),
        ]

    def _order(
        self, m: Module, current: Any, offset: Any, phase: Any, viewed: Any, fence: Any, pass_done: Any
    ) -> None:
        job, lane_bits = self.job, self.config.lane_bits
        by_word, radix_3, last = job.transfer.by_word, current.step == Step.RADIX_3, phase == LAST

        def in_third(number: Any) -> Any:
            return offset | Mux(
                radix_3, Mux(number[0], job.span_rows, 0) | Mux(number[1], job.span_rows << 1, 0), 0
            )

        # The radix-3 transform by 1/w is the one by w with its last two outputs exchanged.
        written_third = Mux(job.conjugate, phase[::-1], phase)
        fetch = Mux(last | radix_3, current.fetch, job.held_fetch[phase[0]])
        # By word, a load is x + 0 and an unload 0 + scalar * y, so an unload's word is in the second row.
        viewed_row = viewed[lane_bits:] ^ current.to_port
        hold = Mux(phase == ADDEND, Step.HOLD_ADDEND, Step.HOLD_FACTOR)

        order = Signal(order_layout(self.config), reset_less=True)
        m.d.sync += [
            self.ordered.eq(self.emit),
            order.step.eq(Mux(last, current.step, hold)),
            order.fetch[0].eq(Mux(by_word & current.to_port, Fetch.ZERO, fetch)),
            order.fetch[1].eq(Mux(by_word & ~current.to_port, Fetch.ZERO, fetch)),
            order.read_row.eq(Mux(by_word, viewed_row, job.read_base[phase] + in_third(phase))),
            order.write_row.eq(Mux(by_word, viewed_row, job.write_base + in_third(written_third))),
            order.stride.eq(current.stride),
            order.writes.eq((last | radix_3) & ~current.to_port & ~job.constants.any()),
            order.route.eq(current.route),
            order.tile.eq(viewed),
            order.to_port.eq(last & current.to_port),
            order.fence.eq(fence),
            order.final.eq(pass_done & current.final),
        ]
        m.d.comb += [
            self.order.eq(order),
            *(
                self.order[name].eq(job[name])
                for name in ("add_first", "transfer", "work", "prime", "constants")
            ),
        ]
        for number, row in enumerate((order.read_row, order.read_row | order.stride)):
            with m.If((order.fetch[number] == Fetch.PORT) & (row >= job.port_end)):
                m.d.comb += self.order.fetch[number].eq(Fetch.ZERO)
