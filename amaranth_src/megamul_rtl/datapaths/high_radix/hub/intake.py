"""From the input stream to the tiles."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal
from amaranth.lib import stream
from amaranth.lib.data import ArrayLayout
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import delay, look_up, wire
from megamul_rtl.arithmetic.reducer import canonical
from megamul_rtl.assertion import never
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.high_radix.control.central import transfer_signature
from megamul_rtl.datapaths.high_radix.control.decoder import held
from megamul_rtl.datapaths.high_radix.hub.cursor import Cursor, Grains, step_round
from megamul_rtl.datapaths.high_radix.latency import RING_UNITS, piece_units
from megamul_rtl.export import Block
from megamul_rtl.isa.lines.commands import Format
from megamul_rtl.isa.lines.geometry import geometry_of


class LineIntake(Block):
    """Runs ``LoadLines``. Beats go round a ring, which is read a piece at a time.

    It takes beats only for a command that has started, or to drop them while ``flush`` is high. A spoke
    carries one word, or two digits in its halves, a cycle after the piece's accesses.
    """

    module_name = "intake"

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        super().__init__(
            {
                "control": In(transfer_signature(geometry_of(config))),
                "beats": In(stream.Signature(config.port_bits)),
                "flush": In(1),
                "spokes": Out(ArrayLayout(64, config.lanes)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        geometry, control, grains = geometry_of(self.config), self.control, Grains(self.config, RING_UNITS)
        job = held(m, control.command, control.go, "format", "triple", "line", "lines")
        level, piece_grains = Signal(range(grains.capacity + 1)), grains.of_piece(m, job.format)
        ring, arrives = self._fill(m, job, grains, room=level <= grains.capacity - grains.of_beat)

        m.submodules.cursor = cursor = Cursor(geometry)
        m.d.comb += [
            *(getattr(cursor, name).eq(job[name]) for name in ("triple", "line", "lines")),
            cursor.digits.eq(control.digits),
            cursor.restart.eq(control.go),
            cursor.step.eq(cursor.ready & (level >= piece_grains)),
            control.accesses.eq(cursor.accesses),
            control.region.eq(job.line[geometry.depth]),
            control.digits.eq(job.format != Format.WORDS),
        ]
        left = wire(m, (level - Mux(cursor.step, piece_grains, 0))[: len(level)], "left")
        ended = delay(m, cursor.step & cursor.ends_lines, 1, name="ended", reset=True)
        m.d.sync += [
            level.eq(Mux(arrives, left + grains.of_beat, left)),
            control.active.eq(control.go | control.active & ~ended),
        ]
        never(m, level > grains.capacity, "the intake's ring overflows")
        never(m, control.go & level.any(), "the intake holds data of an earlier command")

        chosen = self._choose(m, job.format, grains, ring, cursor.step)
        for spoke, word in zip(self.spokes, chosen, strict=True):
            m.d.comb += spoke.eq(delay(m, canonical(m, word), 1, name="reduced"))
        return m

    def _choose(self, m: Module, format: Any, grains: Grains, ring: Any, step: Any) -> Any:
        """A register with the piece of the last ``step``. Each way to it has a select from a register."""
        piece = Signal(range(RING_UNITS // 2))
        onward = Mux(piece == grains.last_piece(m, format), 0, piece + 1)
        coming = wire(m, Mux(self.control.go, 0, Mux(step, onward, piece))[: len(piece)], "coming")
        m.d.sync += piece.eq(coming)
        ways: Any = 0
        for each in Format:
            bits = piece_units(each) * grains.unit_bits
            for number in range(len(ring) // bits):
                select = delay(m, (format == each) & (coming == number), 1, name="select")
                ways |= Mux(select, self._spread(ring.word_select(number, bits), each), 0)
        chosen = Signal.like(self.spokes, reset_less=True)
        m.d.sync += chosen.eq(ways)
        return chosen

    def _fill(self, m: Module, job: Any, grains: Grains, room: Any) -> tuple[Any, Any]:
        """The ring, and whether a beat arrives in it."""
        geometry, go = geometry_of(self.config), self.control.go
        line_beats = [
            geometry.line_words(triple) * format.bytes * 8 // self.config.port_bits
            for format in Format
            for triple in (False, True)
        ]
        last_beat = look_up(m, Cat(job.triple, job.format), [beats - 1 for beats in line_beats], "last_beat")
        beat, lines_left = Signal.like(last_beat, name="beat"), Signal(geometry.depth + 1)
        listening = wire(m, lines_left.any() & room, "listening")
        arrives = wire(m, listening & self.beats.valid, "arrives")
        m.d.comb += self.beats.ready.eq(listening | self.flush)
        step_round(m, beat, last=last_beat, step=arrives, restart=go)
        with m.If(go):
            m.d.sync += lines_left.eq(self.control.command.lines)
        with m.Elif(arrives & (beat == last_beat)):
            m.d.sync += lines_left.eq(lines_left - 1)

        # A free cell follows the wires whether or not they are valid, which keeps that late input off its
        # enable.
        cells = [
            Signal(self.config.port_bits, name=f"cell_{n}", reset_less=True) for n in range(grains.beats)
        ]
        free = Signal(range(grains.beats))
        step_round(m, free, last=grains.beats - 1, step=arrives, restart=go)
        for number, cell in enumerate(cells):
            with m.If(listening & (free == number)):
                m.d.sync += cell.eq(self.beats.payload)
        return Cat(cells), arrives

    def _spread(self, piece: Any, format: Format) -> Any:
        if format == Format.WORDS:
            return piece
        lanes, bits = self.config.lanes, 8 * format.bytes
        return Cat(
            Cat(piece.word_select(row * lanes + tile, bits), Const(0, 32 - bits))
            for tile in range(lanes)
            for row in range(2)
        )
