"""The input stream's buffer, which hands out words, rows and pairs."""

from collections.abc import Callable
from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal
from amaranth.lib import stream
from amaranth.lib.data import StructLayout
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import delay, wire
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.radix2.latency import Latency
from megamul_rtl.datapaths.radix2.routing import pair_layout
from megamul_rtl.export import Block

REQUEST = StructLayout(
    {
        "rows": 2,  # which of the operation's rows come from the port: none, the first, or both
        "digits": 1,
        "by_word": 1,  # one word in place of the first row, sent to every tile
        "final": 1,  # drop the rest of the beat afterwards
    }
)


class Intake(Block):
    """A ring of 32-bit slots. It takes beats whenever it has room, and knows nothing of commands.

    ``take`` is ready when the ring holds what its payload asks for, and may be valid only then. The words
    are on ``pair`` ``Latency.intake_read`` + 2 cycles later. Within a command no request is larger than
    the one before, so each is aligned to its size. While ``flush`` is set, beats are dropped.
    """

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        self.latency = Latency(config)
        super().__init__(
            {
                "beats": In(stream.Signature(config.port_bits)),
                "take": In(stream.Signature(REQUEST)),
                "pair": Out(pair_layout(config)),
                "flush": In(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, latency, request = self.config, self.latency, self.take.payload
        beat_bits = config.beat_slots.bit_length() - 1

        # Each pointer has one bit more than the ring needs, to tell full from empty.
        accepted = Signal(range(2 * latency.intake_beats))
        written = Signal.like(accepted)
        taken = Signal(len(accepted) + beat_bits)  # in slots
        reading = delay(m, taken, latency.intake_read, name="reading", reset=True)

        accept = self.beats.valid & self.beats.ready
        now_accepted = (accepted + accept)[: len(accepted)]
        m.d.sync += [
            accepted.eq(now_accepted),
            written.eq(accepted),
            self.beats.ready.eq(now_accepted != (reading[beat_bits:] ^ latency.intake_beats)),
        ]

        slots = wire(m, self._for_request(lambda slots: slots), "slots")
        held = wire(m, ((written << beat_bits) - taken)[: len(taken)], "held")
        m.d.comb += self.take.ready.eq(self._for_request(lambda slots: held >= slots))
        with m.If(self.take.valid):
            rest = Mux(request.final, Const(config.beat_slots - 1, len(taken)), 0)
            m.d.sync += taken.eq(taken + slots + rest & ~rest)
        with m.If(self.flush):
            # The reader stands still during a flush, so the writer can simply return to it.
            m.d.sync += [pointer.eq(taken[beat_bits:]) for pointer in (accepted, written)]
            m.d.sync += self.beats.ready.eq(1)

        line = self._store(m, written, written != accepted, reading)
        start = delay(m, reading[: latency.intake_line_slots.bit_length() - 1], 1, name="start")
        digits, by_word = (
            delay(m, request[name], latency.intake_read + 1, name=name) for name in ("digits", "by_word")
        )
        m.d.comb += self.pair.eq(delay(m, self._cut(m, line, start, digits, by_word), 1, name="pair"))
        return m

    def _for_request(self, value: Callable[[int], Any]) -> Any:
        """``value`` of the slots that are asked for. The request comes from afar, so it only selects."""
        request = self.take.payload
        word, row, pair = (
            Mux(request.digits, value(words), value(2 * words))
            for words in (1, self.config.lanes, self.config.pair_words)
        )
        return Mux(request.rows[0], Mux(request.by_word, word, Mux(request.rows[1], pair, row)), value(0))

    def _store(self, m: Module, written: Any, writes: Any, reading: Any) -> Any:
        """The line around slot ``reading``, a cycle later.

        Digits can end halfway through a line, and the next command's pairs then straddle two. So a line of
        several beats lies in two banks, and the lower half comes from the next line once it has been passed.
        """
        config, line_slots = self.config, self.latency.intake_line_slots
        banks = 2 if line_slots > config.beat_slots else 1
        bank_beats = line_slots // config.beat_slots // banks
        beat_bits, slot_bits = (banks * bank_beats).bit_length() - 1, line_slots.bit_length() - 1
        beat = delay(m, self.beats.payload, 1, name="beat")
        enables = writes << written[:beat_bits]
        halves = []
        for bank in range(banks):
            m.submodules[f"bank_{bank}"] = memory = Memory(
                shape=config.port_bits * bank_beats, depth=self.latency.intake_beats >> beat_bits, init=[]
            )
            write, read = memory.write_port(granularity=config.port_bits), memory.read_port()
            passed = reading[slot_bits - 1] if bank < banks - 1 else 0
            m.d.comb += [
                write.addr.eq(written[beat_bits:]),
                write.en.eq(enables[bank * bank_beats :]),
                write.data.eq(beat.replicate(bank_beats)),
                read.addr.eq(reading[slot_bits:] + passed),
            ]
            halves.append(read.data)
        return Cat(halves)

    def _cut(self, m: Module, line: Any, start: Any, digits: Any, by_word: Any) -> Any:
        """The pair that begins at slot ``start`` of a line."""

        def words(count: int, *, following: bool = False) -> list[Any]:
            """The aligned run of ``count`` words at ``start``, or the next, from either format."""
            runs = []
            for bits in (32, 64):
                index = start[(count * bits // 32).bit_length() - 1 :]
                run = wire(m, line.word_select(index ^ 1 if following else index, bits * count), "run")
                runs.append([run.word_select(number, bits) for number in range(count)])
            return [Mux(digits, narrow, wide) for narrow, wide in zip(*runs, strict=True)]

        lanes = self.config.lanes
        (word,) = words(1)
        word = wire(m, word, "lone_word")
        first_row = [Mux(by_word, word, own) for own in words(lanes)] if lanes > 1 else [word]
        return Cat(first_row, words(lanes, following=True))
