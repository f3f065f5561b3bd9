"""From the tiles' results to the output stream."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import stream
from amaranth.lib.data import StructLayout
from amaranth.lib.fifo import SyncFIFOBuffered
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import counted, delay, wire
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.radix2.hub.carry import CarryUnit
from megamul_rtl.datapaths.radix2.latency import Latency
from megamul_rtl.datapaths.radix2.routing import pair_layout
from megamul_rtl.export import Block

NOTICE = StructLayout(
    {
        "digits": 1,
        "extra_bits": 4,  # digit_bits - 16
        "by_word": 1,  # the first row holds one word, and zeros
        "final": 1,  # end the packet
    }
)


def beat_layout(config: ChipConfig) -> StructLayout:
    return StructLayout({"data": config.port_bits, "last": 1})


def _or_tree(words: list[Any]) -> Any:
    half = len(words) // 2
    return _or_tree(words[:half]) | _or_tree(words[half:]) if half else words[0]


class Outlet(Block):
    """Cuts pairs into chunks, resolves the carries of digits, packs beats and queues them.

    ``give`` announces, at its issue, an operation whose results will be on ``results``
    ``Latency.results_at_hub`` cycles later. It may be valid only while it is ready. Nothing after it can
    stall: it is ready when the last pair will have left, and the queue can hold all that is under way.
    """

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        self.latency = Latency(config)
        super().__init__(
            {
                "give": In(stream.Signature(NOTICE)),
                "results": In(pair_layout(config)),
                "beats": Out(stream.Signature(beat_layout(config))),
                "busy": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, latency, notice = self.config, self.latency, self.give.payload
        m.submodules.queue = queue = SyncFIFOBuffered(width=config.port_bits + 1, depth=latency.outlet_beats)

        # After a packet, the carry unit must empty before words overtake it or its digit size changes.
        word_gap = Mux(notice.digits, 0, int(config.beat_slots == 1))
        pair_gap = self._pair_chunks(notice.digits) - 1
        gap = Mux(notice.final, pair_gap + latency.carry + 1, Mux(notice.by_word, word_gap, pair_gap))
        pause = Signal(range(latency.outlet_beats))
        pause_ends = Mux(self.give.valid, gap == 0, pause <= 1)
        packets = Signal(range(latency.outlet_beats + 1))
        ends = self.beats.valid & self.beats.ready & self.beats.payload.last
        m.d.sync += [
            pause.eq(Mux(self.give.valid, gap, pause - pause.any())),
            self.give.ready.eq(pause_ends & (queue.level <= latency.outlet_slack)),
            packets.eq(counted(packets, up=self.give.valid & notice.final, down=ends)),
        ]

        arrived = delay(m, self.give.valid, latency.results_at_hub, name="arrived", reset=True)
        notice = delay(m, notice, latency.results_at_hub, name="notice")
        beat, beat_valid = self._pack(m, *self._cut(m, arrived, notice))
        m.d.comb += [
            queue.w_data.eq(beat),
            queue.w_en.eq(beat_valid),
            queue.r_en.eq(self.beats.ready),
            self.beats.valid.eq(queue.r_rdy),
            self.beats.payload.eq(Mux(queue.r_rdy, queue.r_data, 0)),  # the queue has no reset
            self.busy.eq(packets.any()),
        ]
        return m

    def _pair_chunks(self, digits: Any) -> Any:
        return Mux(digits, self.latency.pair_chunks(digits=True), self.latency.pair_chunks(digits=False))

    def _cut(self, m: Module, arrived: Any, notice: Any) -> tuple[Any, Any, Any, Any, Any]:
        """A chunk of words and one of digits, whether each is valid, and whether it ends the packet."""
        config, latency = self.config, self.latency
        pair = Signal(pair_layout(config), reset_less=True)
        kind = Signal(NOTICE, reset_less=True)
        collected = Signal(config.lane_bits + 1)
        # By word, the next pair overwrites this one no faster than it leaves.
        lone_word = wire(m, _or_tree(list(self.results[: config.lanes])), "lone_word")
        for place, word in enumerate(pair):
            with m.If(arrived & (~notice.by_word | (collected == place))):
                m.d.sync += word.eq(Mux(notice.by_word, lone_word, self.results[place]))
        with m.If(arrived & notice.by_word):
            m.d.sync += collected.eq(collected + 1)

        cutting = Signal()
        chunk = Signal(range(max(latency.pair_chunks(digits=digits) for digits in (False, True))))
        last_chunk = chunk == self._pair_chunks(kind.digits) - 1
        with m.If(cutting):
            m.d.sync += [chunk.eq(Mux(last_chunk, 0, chunk + 1)), cutting.eq(~last_chunk)]
        with m.If(arrived & (~notice.by_word | collected.all())):
            m.d.sync += [cutting.eq(1), kind.eq(notice)]

        def select(bits: int) -> Any:
            index_bits = (len(pair.as_value()) // bits).bit_length() - 1
            return pair.as_value().word_select(chunk[:index_bits], bits)

        final = cutting & kind.final & last_chunk
        m.submodules.carry_unit = carry = CarryUnit(latency.chunk_slots(digits=True))
        m.d.comb += [
            carry.coefficients.eq(delay(m, select(64 * carry.width), 1, name="coefficients")),
            carry.valid.eq(delay(m, cutting & kind.digits, 1, name="to_carry", reset=True)),
            carry.final.eq(delay(m, final, 1, name="final", reset=True)),
            carry.extra_bits.eq(kind.extra_bits),
        ]
        digits_valid = delay(m, carry.valid, carry.latency, name="digits_valid", reset=True)
        digits_final = delay(m, carry.final, carry.latency, name="digits_final", reset=True)
        words = select(32 * latency.chunk_slots(digits=False))
        ends = Mux(digits_valid, digits_final, final)
        return words, cutting & ~kind.digits, carry.digits.as_value(), digits_valid, ends

    def _pack(
        self, m: Module, words: Any, words_valid: Any, digits: Any, digits_valid: Any, ends: Any
    ) -> tuple[Any, Any]:
        """A beat and whether it is valid. Few lanes need several chunks to fill one."""
        beat = Signal(beat_layout(self.config), reset_less=True)
        beat_valid = Signal()
        # A chunk of digits is the smaller, and so the unit here.
        unit, word_units = len(digits), len(words) // len(digits)
        units = self.config.port_bits // unit
        filled = Signal(range(units))
        valid = words_valid | digits_valid
        now_filled = (filled + Mux(digits_valid, 1, word_units))[: len(filled)]
        chunk = wire(m, Mux(digits_valid, digits.replicate(word_units), words), "chunk")

        m.d.sync += [beat_valid.eq(valid & (ends | (now_filled == 0))), beat.last.eq(ends)]
        with m.If(valid):
            m.d.sync += filled.eq(Mux(ends, 0, now_filled))
            for place in range(units):
                part = beat.data.word_select(place, unit)
                with m.If(filled == Mux(digits_valid, place, place - place % word_units)):
                    m.d.sync += part.eq(chunk.word_select(place % word_units, unit))
                with m.Elif(filled == 0):
                    m.d.sync += part.eq(0)
        return beat, beat_valid
