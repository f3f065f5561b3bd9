"""Cuts a command into passes over its vector."""

from enum import IntEnum
from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal
from amaranth.lib import stream
from amaranth.lib.data import ArrayLayout, StructLayout
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import delay
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.radix2.control.decoder import COMMAND, shape_layout
from megamul_rtl.datapaths.radix2.latency import Latency
from megamul_rtl.datapaths.radix2.operation import Fetch, Route, Step, prime_flag, row_bits
from megamul_rtl.export import Block
from megamul_rtl.front_end.decoder import is_a
from megamul_rtl.isa.encoding import Command
from megamul_rtl.isa.rows import commands as c
from megamul_rtl.isa.rows.commands import Place


class Work(IntEnum):
    """Which counter an operation's cycle goes to."""

    TRANSFORM = 0
    POINTWISE = 1
    PORT = 2


def transfer_layout() -> StructLayout:
    """How a command's data crosses the port."""
    return StructLayout(
        {
            "digits_in": 1,
            "digits_out": 1,
            "extra_bits": 4,  # digit_bits - 16
            "by_word": 1,  # one word an operation, through the paper's view
        }
    )


def modulus_flags(config: ChipConfig) -> dict[str, int]:
    """Whether a command works modulo q, and whether its words are the constants of a new q."""
    return {**prime_flag(config), "constants": int(config.any_modulus)}


def job_layout(config: ChipConfig) -> StructLayout:
    """What all passes of a command share. An operation's fetches are the addend, the factor and the last."""
    rows = row_bits(config)
    return StructLayout(
        {
            "read_base": ArrayLayout(rows, 3),
            "write_base": rows,
            "held_fetch": ArrayLayout(Fetch, 2),
            "last_row": rows,  # of the vector, counted from its base
            "span_rows": rows + 1,
            "port_end": rows + 1,  # rows from here on are zero in place of the port's
            "add_first": 1,
            "conjugate": 1,
            "negacyclic": 1,
            "transfer": transfer_layout(),
            "work": Work,
            **modulus_flags(config),
        }
    )


def pass_layout(config: ChipConfig) -> StructLayout:
    return StructLayout(
        {
            "step": Step,  # of each group's last fetch
            "fetch": Fetch,  # likewise
            "stride": row_bits(config),  # one-hot: the bit in which an operation's two rows differ
            "crossed": config.lane_bits,
            "turn": config.max_log_length + 2,  # one-hot: 1/2^(d+1), in 2^-(max_log_length + 1); or none
            "route": Route,
            "to_port": 1,
            "fence": 1,  # wait for all earlier writes
            "final": 1,
        }
    )


def _fetch(place: Any) -> Any:
    return Mux(place == Place.CACHE, Fetch.CACHE, Mux(place == Place.NONE, Fetch.ZERO, Fetch.PORT))


class Planner(Block):
    """Offers a command's passes from the cycle after ``start``, one a cycle if they are taken so.

    ``job`` and ``scalar`` are steady from then until the decoder takes its next beat.
    """

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        super().__init__(
            {
                "command": In(COMMAND),
                "shape": In(shape_layout(config)),
                "start": In(1),
                "job": Out(job_layout(config)),
                "scalar": Out(64),
                "passes": Out(stream.Signature(pass_layout(config))),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()

        def steady(value: Any, name: str) -> Any:
            """The command does not change while it runs, so a register in its path costs no cycle."""
            return delay(m, value, 1, name=name)

        def among(name: str, *kinds: type[Command]) -> Any:
            return steady(is_a(self.command, *kinds), name)

        self._describe_job(m, steady, among)
        self._offer_passes(m, steady, among)
        return m

    def _describe_job(self, m: Module, steady: Any, among: Any) -> None:
        command, shape, job = self.command, self.shape, self.job

        def rows(words: Any) -> Any:
            return words[self.config.lane_bits :][: len(job.port_end)]

        arithmetic = among("arithmetic", c.MultiplyAdd)
        by_word = among("by_word", c.SequentialLoad, c.SequentialUnload, c.ScaleUnload, c.SetModulus)
        padded = among("padded", c.Transform, c.ButterflyLoad)
        scaled = among("scaled", c.ScaleUnload)
        pointwise = among("pointwise", c.MultiplyAdd, c.InnerMultiplication)
        butterflies = among("butterflies", c.Transform, c.TwelvePoint, c.StageReconstruction)

        # With a scalar, the source is the last fetch. Otherwise it is held for the multiplier.
        last = Mux(command.multiplier == Place.NONE, command.source_address, command.multiplier_address)
        for base, address in zip(
            job.read_base, (command.addend_address, command.source_address, last), strict=True
        ):
            m.d.comb += base.eq(steady(rows(Mux(arithmetic, address, command.address)), "read_base"))
        port_end = Mux(padded, rows(command.address) + rows(command.words), (1 << len(job.port_end)) - 1)
        m.d.comb += [
            job.write_base.eq(rows(command.address)),
            job.held_fetch.eq(Cat(_fetch(command.addend), _fetch(command.source))),
            job.last_row.eq(steady(rows(Mux(by_word, command.words, shape.extent)) - 1, "last_row")),
            job.span_rows.eq(rows(shape.span)),
            job.port_end.eq(steady(port_end, "port_end")),
            job.add_first.eq(command.inverse & padded),
            job.conjugate.eq(command.inverse),
            job.negacyclic.eq(command.negacyclic),
            job.transfer.digits_in.eq(command.source == Place.DIGITS),
            job.transfer.digits_out.eq((command.sink == Place.DIGITS) | scaled),
            job.transfer.extra_bits.eq(command.digit_bits),
            job.transfer.by_word.eq(by_word),
            job.prime.eq(command.prime),
            job.constants.eq(is_a(command, c.SetModulus)),
            job.work.eq(Mux(butterflies, Work.TRANSFORM, Mux(pointwise, Work.POINTWISE, Work.PORT))),
            # A command without a scalar has zeros there.
            self.scalar.eq(command.scalar | ~among("has_scalar", c.Transform, c.MultiplyAdd, c.ScaleUnload)),
        ]

    def _offer_passes(self, m: Module, steady: Any, among: Any) -> None:
        """Walk the distance between a butterfly's words, ``half``. The radix-3 pass has the span there."""
        command, shape, offer = self.command, self.shape, self.passes.payload
        lanes, lane_bits = self.config.lanes, self.config.lane_bits
        transform, twelve_point = among("transform", c.Transform), among("twelve_point", c.TwelvePoint)
        stage, inner = among("stage", c.StageReconstruction), among("inner", c.InnerMultiplication)
        backwards = transform & command.inverse

        # Level 0 is the radix-3 pass, and level d + 1 depth d.
        first_level = Mux(transform, ~shape.triple, Mux(stage, 2, 0)) + command.stage
        level = steady((first_level + Mux(backwards, command.stages - 1, 0))[:5], "level")
        wanted = steady(Mux(inner, 1, shape.span >> level), "wanted")
        wanted_turn = Const(1 << len(offer.turn) - 1) >> level
        # The paper's commands must leave the layout as they found it, and so go once round the shuffle.
        rounds = steady((stage | inner) & wanted[:lane_bits].any(), "rounds")

        half, turn = Signal.like(wanted, reset_less=True), Signal(len(offer.turn), reset_less=True)
        remaining = Signal(5, reset_less=True)
        first, after_radix_3 = Signal(reset_less=True), Signal(reset_less=True)
        radix_3 = (transform | twelve_point) & (half & shape.span).any()
        with m.If(self.start):
            passes = Mux(transform, command.stages, Mux(twelve_point, 3, Mux(rounds, lane_bits + 1, 1)))
            m.d.sync += [
                half.eq(Mux(rounds, lanes, wanted)),
                turn.eq(wanted_turn),
                remaining.eq(passes),
                first.eq(1),
                self.passes.valid.eq(1),
            ]
        with m.If(self.passes.valid & self.passes.ready):
            m.d.sync += [
                half.eq(Mux(backwards, half << 1, half >> 1)),
                remaining.eq(remaining - 1),
                first.eq(0),
                after_radix_3.eq(radix_3),
                self.passes.valid.eq(~offer.final),
            ]
            with m.If(~rounds):
                m.d.sync += turn.eq(Mux(backwards, turn << 1, turn >> 1))

        arithmetic = among("multiply_add", c.MultiplyAdd)
        unloads = among("unloads", c.Unload, c.SequentialUnload, c.ScaleUnload)
        works = ~rounds | (half & wanted).any()
        twiddled = (transform | twelve_point | stage) & works & ~radix_3
        strided = (transform | twelve_point | stage) & ~radix_3 & half[lane_bits:].any()
        to_port = offer.final & (unloads | (command.sink != Place.CACHE))
        crossed = Cat(half[: lane_bits - shuffles].any() for shuffles in range(lane_bits))
        last_depth = (turn & Cat(shape.block, Const(0, 1))[::-1]).any()
        shuffles = Mux(backwards, crossed.any(), half[: lane_bits + 1].any() & ~last_depth)
        scales = command.multiplier == Place.NONE

        with m.If(arithmetic):
            product = Mux(command.addend == Place.NONE, Step.PRODUCT, Step.PRODUCT_ADD)
            m.d.comb += offer.step.eq(Mux(scales, Step.SCALE_ADD, product))
        with m.Elif(radix_3):
            m.d.comb += offer.step.eq(Step.RADIX_3)
        with m.Elif(inner & works):
            m.d.comb += offer.step.eq(Step.INNER_PRODUCT)
        with m.Else():
            m.d.comb += offer.step.eq(Mux(twiddled | self.job.transfer.by_word, Step.BUTTERFLY, Step.COPY))

        short = steady(shape.extent < Latency(self.config).unfenced_words, "short")
        source = Mux(self.job.constants.any(), Place.WORDS, command.source)
        last_place = Mux(arithmetic & ~scales, command.multiplier, source)
        m.d.comb += [
            offer.fetch.eq(Mux(first, _fetch(last_place), Fetch.CACHE)),
            offer.stride.eq(Mux(strided, half[lane_bits:], 1)),
            offer.crossed.eq(Mux(twiddled, crossed, 0)),
            offer.turn.eq(Mux(twiddled, turn, 0)),
            offer.route.eq(
                Mux(rounds | transform & shuffles, Mux(backwards, Route.UNSHUFFLE, Route.SHUFFLE), Route.OWN)
            ),
            offer.to_port.eq(to_port),
            offer.fence.eq(first | short | radix_3 | after_radix_3),
            offer.final.eq(remaining == 1),
        ]
