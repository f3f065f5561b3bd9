"""The engine that runs passes."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib.data import StructLayout
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import delay, look_up, wire
from megamul_rtl.clock_gate import gate_clock
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.high_radix.control.decoder import COMMAND, held
from megamul_rtl.datapaths.high_radix.control.powers import Powers
from megamul_rtl.datapaths.high_radix.control.walk import COURSE, Walk
from megamul_rtl.datapaths.high_radix.latency import EXPONENT, POWER, PassTiming, Starts
from megamul_rtl.datapaths.high_radix.operation import (
    accesses_layout,
    factors_layout,
    in_region,
    mode_layout,
    place,
    root_order,
)
from megamul_rtl.export import Block
from megamul_rtl.front_end.decoder import is_a
from megamul_rtl.isa.lines.commands import ORDER, TransformColumns
from megamul_rtl.isa.lines.geometry import geometry_of
from megamul_rtl.solinas import ORDER_OF_TWO

_FIELDS = (
    "opcode",
    "triple",
    "line",
    "lines",
    "other_line",
    "depth",
    "inverse",
    "twisted",
    "paired",
    "weight",
    "twist",
)
_TIMER_BITS = 8


class PassEngine(Block):
    """Runs the command that has ``go``, and is ``active`` from the next cycle until its last write.

    Nothing in a pass ever waits. So five walks go through it, each started by one timer just as long before
    its output is needed as that takes to make: reads, weights, the twiddles' words and angles, and writes.
    """

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        self._geometry = geometry = geometry_of(config)
        super().__init__(
            {
                "command": In(COMMAND),
                "go": In(1),
                "odd_cycle": In(1),
                "active": Out(1),
                "reading": Out(1),
                "mode": Out(mode_layout()),
                "reads": Out(accesses_layout(geometry)),
                "writes": Out(accesses_layout(geometry)),
                "factors": Out(factors_layout(geometry)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        geometry, mode = self._geometry, self.mode
        job = held(m, self.command, self.go, *_FIELDS)
        m.d.comb += [
            mode.running.eq(self.active),
            mode.columns.eq(is_a(job, TransformColumns)),
            mode.inverse.eq(job.inverse),
            mode.interleaved.eq(job.triple & ~mode.columns),
            mode.bits.eq(Mux(mode.columns, job.depth, geometry.row_bits + ~job.triple)),
            mode.region.eq(job.line[geometry.depth]),
            mode.paired.eq(job.paired),
            mode.factor_region.eq(job.other_line[geometry.depth]),
        ]
        rows = Mux(job.triple, geometry.rows(triple=True), geometry.rows(triple=False))
        course = Signal(COURSE)
        m.d.sync += [
            course.bits.eq(mode.bits),
            course.interleaved.eq(mode.interleaved),
            course.last_cycle.eq((Mux(mode.columns, 1 << job.depth, rows) >> 1) - 1),
            course.last_group.eq(Mux(mode.columns, rows, job.lines) - 1),
        ]

        pulses = self._time(m, job)
        orders = {
            "read": 0,
            "write": 1,
            "weights": job.inverse,
            "words": ~job.inverse,
            "angles": ~job.inverse,
        }
        walks = {name: Walk(geometry.rows(triple=True)) for name in orders}
        for name, walk in walks.items():
            m.submodules[f"{name}_walk"] = walk
            m.d.comb += [walk.course.eq(course), walk.leaving.eq(orders[name]), walk.start.eq(pulses[name])]
        m.d.sync += self.active.eq(self.go | self.active & ~delay(m, walks["write"].final, 1, reset=True))
        m.d.comb += [self.factors.start.eq(pulses["chain"]), self.reading.eq(walks["read"].valid)]

        self._access(m, job, walks["read"], walks["write"])
        self._weigh(m, job, walks["weights"])
        self._hand_out_words(m, job, walks["words"])
        self._angles(m, job, walks["angles"])
        return m

    def _time(self, m: Module, job: Any) -> dict[str, Any]:
        """A pulse for each of ``Starts``. The timer is 0 in the first even cycle from two after ``go``."""
        timing, mode = PassTiming(self.config), self.mode
        starts = Signal(StructLayout(dict.fromkeys(Starts._fields, _TIMER_BITS)))
        with m.Switch(Cat(mode.columns, mode.inverse, mode.interleaved, Mux(mode.columns, job.depth, 0))):
            for kind in timing.kinds:
                with m.Case(kind.columns | kind.inverse << 1 | kind.triple << 2 | kind.depth << 3):
                    m.d.sync += starts.eq(starts.shape().const(timing.starts(kind)._asdict()))
        m.d.comb += mode.late.eq(starts.late)

        armed, counting, timer = Signal(), Signal(), Signal(_TIMER_BITS)
        pulses = {
            name: wire(m, counting & (timer == starts[name]), f"start_{name}") for name in Starts._fields
        }
        m.d.sync += [
            armed.eq(self.go | armed & ~self.odd_cycle),
            counting.eq(armed & self.odd_cycle | counting & ~pulses["write"]),
            timer.eq(Mux(counting, timer + 1, 0)),
        ]
        return pulses | {"weights": pulses["weights"] & mode.columns}

    def _access(self, m: Module, job: Any, read: Walk, write: Walk) -> None:
        geometry, mode = self._geometry, self.mode

        def places(walk: Walk, first_line: Any, enable: Any, *, all_lines: bool) -> list[Any]:
            found = []
            for point in walk.points:
                line, row = Mux(mode.columns, point, walk.group), Mux(mode.columns, walk.group, point)
                wanted = enable & walk.valid & (all_lines or line < job.lines)
                found.append(wire(m, place(m, geometry, job.triple, first_line + line, row, wanted), "place"))
            return found

        apart = job.paired & (mode.region != mode.factor_region)
        own = places(read, job.line, 1, all_lines=False), mode.region
        other = places(read, job.other_line, apart, all_lines=True), mode.factor_region
        m.d.comb += [
            self.reads.eq(in_region(m, geometry, own, other)),
            self.writes.eq(in_region(m, geometry, (places(write, job.line, 1, all_lines=True), mode.region))),
        ]

    def _weigh(self, m: Module, job: Any, walk: Walk) -> None:
        both = [Powers() for _ in walk.points]
        gate_clock(m, "weights", self.active & self.mode.columns, *both)
        for word, powers in enumerate(both):
            m.submodules[f"weight_{word}"] = powers
            m.d.comb += [
                powers.exponent.eq(job.weight),
                powers.times.eq(walk.points[word]),
                powers.inverse.eq(job.inverse),
                self.factors.weights[word].eq(powers.power),
            ]

    def _hand_out_words(self, m: Module, job: Any, walk: Walk) -> None:
        """(ζ^twist · ω^k)^j. For columns j is the row, and for lines the tile: each gets its word in turn."""
        geometry, columns = self._geometry, self.mode.columns
        binary_bits = geometry.row_bits + ~job.triple + Mux(columns, 0, geometry.lane_bits)
        log_unit = delay(m, ((ORDER // 3).bit_length() - 1 - binary_bits - job.depth)[:5], 1, name="log_unit")
        line = Mux(columns, walk.points[0], walk.group)
        step = delay(m, (Mux(job.triple, line, 3 * line) << log_unit)[: len(job.twist)], 1, name="step")
        times = Mux(columns, Mux(job.twisted, walk.group, 0), walk.cycle)
        # An inverse pass divides by its length here, but for a factor 3, which the tiles have.
        halvings = Mux(columns, job.depth, binary_bits)

        m.submodules.word = powers = Powers()
        gate_clock(m, "word", self.active, powers)
        m.d.comb += [
            powers.exponent.eq(delay(m, job.twist + step, EXPONENT - 1, name="exponent")),
            powers.times.eq(delay(m, times, EXPONENT, name="times")),
            powers.inverse.eq(job.inverse),
            powers.shift.eq(delay(m, Mux(job.inverse, ORDER_OF_TWO - halvings, 0)[:8], 1, name="shift")),
            self.factors.word.eq(powers.power),
        ]
        turn = Cat(walk.cycle[: geometry.lane_bits], walk.valid & (walk.cycle < geometry.lanes))
        turn = delay(m, turn, EXPONENT + POWER, name="turn")
        m.d.comb += [
            Cat(self.factors.tile, self.factors.take).eq(turn),
            self.factors.advance.eq(delay(m, turn.all(), 1, name="advance")),
        ]

    def _angles(self, m: Module, job: Any, walk: Walk) -> None:
        """The second word's twiddle is the first one's, but half a column or half a line further on."""
        geometry, order = self._geometry, root_order(self._geometry)

        def signed(lengths: list[int], index: Any, more: int = 0) -> Any:
            """``index`` turns of 1/``lengths[triple]``, and ``more``, in the pass's direction."""
            narrow, wide = (
                look_up(m, index, [n * order // length + more for n in range(geometry.rows(triple))], "angle")
                for length, triple in zip(lengths, (False, True), strict=True)
            )
            angle = wire(m, Mux(job.triple, wide, narrow), "angle")
            return Mux(job.inverse, order - angle, angle)

        index_bits = geometry.row_bits + 2
        lines = [geometry.line_words(triple) for triple in (False, True)]
        row, point = Mux(job.twisted, walk.group, 0)[:index_bits], walk.points[0][:index_bits]
        of_columns = 0, signed([2 * geometry.rows(triple) for triple in (False, True)], row)
        of_lines = signed(lines, point), signed(lines, point, order // (2 * geometry.lanes))
        for angle, a, b in zip(self.factors.angles, of_columns, of_lines, strict=True):
            m.d.comb += angle.eq(delay(m, Mux(self.mode.columns, a, b)[: len(angle)], 1, name="angle"))
