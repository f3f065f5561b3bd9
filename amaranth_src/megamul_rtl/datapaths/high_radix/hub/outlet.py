"""From the tiles to the output stream."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import stream
from amaranth.lib.data import ArrayLayout, StructLayout
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import delay, look_up, wire
from megamul_rtl.assertion import never
from megamul_rtl.clock_gate import gate_clock
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.high_radix.control.central import transfer_signature
from megamul_rtl.datapaths.high_radix.control.decoder import held
from megamul_rtl.datapaths.high_radix.hub.carry import SignedCarry
from megamul_rtl.datapaths.high_radix.hub.cursor import Cursor, Grains, step_round
from megamul_rtl.datapaths.high_radix.hub.two_beats import TwoBeats
from megamul_rtl.datapaths.high_radix.latency import CARRY, PassTiming, piece_units
from megamul_rtl.datapaths.high_radix.operation import SPOKE_OUT
from megamul_rtl.export import Block
from megamul_rtl.front_end.decoder import is_a
from megamul_rtl.isa.lines.commands import RAISE_BITS, Format, JoinLines
from megamul_rtl.isa.lines.geometry import geometry_of

_FIELDS = ("opcode", "format", "triple", "line", "lines", "other_line", "first", "last", "top")


class LineOutlet(Block):
    """Runs the commands that have output, and is active until their last beat has been taken.

    ::

        cursor ─ tiles ─┬─ carry unit ─┬─ ring ─ two beats ─ port
                        └──────────────┘

    Nothing between the cursor and the ring can stall, so the cursor steps only if the ring has room for all
    that is under way. The two beats keep the port's ``ready`` off the ring's wide multiplexer. Whatever is
    steady for a command, and steers thousands of gates, comes from a register of its own.
    """

    module_name = "outlet"

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        self._grains = Grains(config, PassTiming(config).outlet_units)
        super().__init__(
            {
                "control": In(transfer_signature(geometry_of(config))),
                "spokes": In(ArrayLayout(SPOKE_OUT, config.lanes)),
                "beats": Out(stream.Signature(StructLayout({"data": config.port_bits, "last": 1}))),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        geometry, control, grains = geometry_of(self.config), self.control, self._grains
        job = held(m, control.command, control.go, *_FIELDS)
        join = wire(m, is_a(job, JoinLines), "joining")
        format = wire(m, Mux(join, Format.DIGITS_24, job.format), "format")
        piece_grains = grains.of_piece(m, format)
        promised, level = (Signal(range(2 * grains.capacity), name=name) for name in ("promised", "level"))

        m.submodules.cursor = cursor = Cursor(geometry)
        m.d.comb += [
            *(getattr(cursor, name).eq(job[name]) for name in ("triple", "line", "other_line", "lines")),
            cursor.digits.eq(control.digits),
            cursor.paired.eq(join),
            cursor.tail.eq(job.last),
            cursor.restart.eq(control.go),
            cursor.step.eq(cursor.ready & (promised + piece_grains <= grains.capacity)),
            control.accesses.eq(cursor.accesses),
            control.region.eq(job.line[geometry.depth]),
            control.digits.eq(format != Format.WORDS),
        ]
        asked = Cat(cursor.step, cursor.step & cursor.ends_lines)
        arrived, ends = delay(m, asked, PassTiming(self.config).results_at_hub, name="asked", reset=True)
        piece, coming = self._piece(m, job, join, format, arrived, ends)
        written = delay(m, coming, 1, name="written", reset=True)

        m.submodules.beats = beats = TwoBeats(self.config.port_bits + 1)
        sent = wire(m, (level >= grains.of_beat) & beats.given.ready, "sent")
        beat = self._ring(m, delay(m, format, 1), piece, coming, sent)
        last = (promised == grains.of_beat) & ~cursor.pending
        m.d.comb += [
            beats.given.valid.eq(sent),
            beats.given.payload.eq(Cat(beat, last)),
            beats.taken.ready.eq(self.beats.ready),
            self.beats.valid.eq(beats.taken.valid),
            self.beats.payload.eq(beats.taken.payload),
        ]
        freed = Mux(sent, grains.of_beat, 0)
        delivered = self.beats.valid & self.beats.ready & self.beats.payload.last
        m.d.sync += [
            promised.eq(promised + Mux(cursor.step, piece_grains, 0) - freed),
            level.eq(level + Mux(written, piece_grains, 0) - freed),
            control.active.eq(control.go | control.active & ~delivered),
        ]
        never(m, level > grains.capacity, "the outlet's ring overflows")
        return m

    def _piece(self, m: Module, job: Any, join: Any, format: Any, arrived: Any, ends: Any) -> tuple[Any, Any]:
        """A register with the next piece's bytes, and whether it is valid in the next cycle."""
        control = self.control
        m.submodules.carry_unit = carry = SignedCarry(2 * self.config.lanes)
        gate_clock(m, "carry", delay(m, control.active & control.digits, 1, name="awake"), carry)
        carried = delay(m, control.digits, 1, name="carried", reset=True)
        valid = [arrived & carried]
        for _ in range(CARRY):
            valid.append(delay(m, valid[-1], 1, name="carrying", reset=True))
        began = delay(m, control.go, 1, name="began", reset=True)
        cycle = Signal.like(carry.next_cycle, reset_less=True)
        m.d.sync += cycle.eq(carry.next_cycle)
        m.d.comb += [
            carry.words.eq(Cat(spoke.words[row] for row in range(2) for spoke in self.spokes)),
            carry.addends.eq(Cat(spoke.digits[row] for row in range(2) for spoke in self.spokes)),
            carry.next_cycle.eq(Mux(began, 0, cycle + arrived)),
            carry.valid.eq(Cat(valid[1:])),
            carry.ends.eq(ends),
            carry.clear.eq(delay(m, began & Mux(join, ~job.last, job.first), 1, name="clear")),
            carry.style.short.eq(delay(m, format == Format.DIGITS_16, 1, name="short")),
            carry.style.joining.eq(delay(m, join, 1)),
            carry.style.negate.eq(delay(m, join & job.last, 1, name="negate")),
            carry.style.top.eq(job.top),
        ]

        digits = carry.digits.as_value()
        piece = Signal(64 * self.config.lanes, reset_less=True)
        raised = Signal(RAISE_BITS, reset_less=True)
        with m.If(carry.clear):
            m.d.sync += raised.eq(0)
        with m.Elif(valid[-1]):
            m.d.sync += raised.eq(digits[-RAISE_BITS:])
        with m.If(valid[-1]):
            short = Cat(digit[:16] for digit in carry.digits)
            m.d.sync += piece.eq(
                Mux(carry.style.joining, Cat(raised, digits), Mux(carry.style.short, short, digits))
            )
        with m.Elif(arrived & ~carried):
            m.d.sync += piece.eq(Cat(spoke.words[0] for spoke in self.spokes))
        return piece, wire(m, Mux(carried, valid[-1], arrived), "coming")

    def _ring(self, m: Module, format: Any, piece: Any, coming: Any, sent: Any) -> Any:
        """Keeps the pieces, and returns the oldest beat."""
        grains, go = self._grains, self.control.go
        free, oldest = Signal(range(grains.units // 2)), Signal(grains.beats, reset_less=True)  # one-hot
        step_round(m, free, last=grains.last_piece(m, format), step=coming, restart=go)
        with m.If(go | sent):
            m.d.sync += oldest.eq(Mux(go, 1, oldest.rotate_left(1)))
        cells = [Signal(grains.unit_bits, name=f"cell_{n}", reset_less=True) for n in range(grains.units)]
        for number, cell in enumerate(cells):
            places = [divmod(number, piece_units(each)) for each in Format]
            parts = [piece.word_select(part, grains.unit_bits) for _, part in places]
            owner = look_up(m, format, [whole for whole, _ in places], "owner")
            with m.If(delay(m, coming & (free == owner), 1, name="takes")):
                m.d.sync += cell.eq(Mux(format[1], parts[2], Mux(format[0], parts[1], parts[0])))

        ring, bits = Cat(cells), self.config.port_bits
        return _merged([Mux(is_oldest, ring.word_select(n, bits), 0) for n, is_oldest in enumerate(oldest)])


def _merged(values: list[Any]) -> Any:
    """Their OR as a tree, since synthesis keeps a chain as it is written."""
    half = len(values) // 2
    return _merged(values[:half]) | _merged(values[half:]) if half else values[0]
