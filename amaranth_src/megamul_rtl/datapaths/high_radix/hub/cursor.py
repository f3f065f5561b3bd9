"""What the intake and the outlet share: natural order, and the sizes of their rings."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import look_up, wire
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.high_radix.latency import piece_units
from megamul_rtl.datapaths.high_radix.operation import accesses_layout, in_region, place
from megamul_rtl.export import Block
from megamul_rtl.isa.lines.commands import Format
from megamul_rtl.isa.lines.geometry import Geometry


class Grains:
    """A ring counts in *grains*: the largest size that divides both a beat and a piece."""

    def __init__(self, config: ChipConfig, units: int) -> None:
        self.unit_bits = 16 * config.lanes
        bits = min(config.port_bits, self.unit_bits)
        self.of_beat, self.of_unit = config.port_bits // bits, self.unit_bits // bits
        self.units, self.capacity = units, units * self.of_unit
        self.beats = self.capacity // self.of_beat

    def of_piece(self, m: Module, format: Any) -> Any:
        return look_up(m, format, [piece_units(each) * self.of_unit for each in Format], "piece_grains")

    def last_piece(self, m: Module, format: Any) -> Any:
        return look_up(m, format, [self.units // piece_units(each) - 1 for each in Format], "last_piece")


def step_round(m: Module, pointer: Any, *, last: Any, step: Any, restart: Any) -> None:
    with m.If(restart):
        m.d.sync += pointer.eq(0)
    with m.Elif(step):
        m.d.sync += pointer.eq(Mux(pointer == last, 0, pointer + 1))


class Cursor(Block):
    """Goes through ``lines`` lines a piece at a time: a row, or with ``digits`` two.

    ``step`` may be high only while ``ready``, and the piece's ``accesses`` follow a cycle later. With
    ``tail``, two pieces with no access come last. Any four rows from a multiple of four lie in different
    banks, and a cycle's rest after them keeps them out of a window with the next four, whatever its phase.
    """

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        flags = dict.fromkeys(("triple", "digits", "paired", "tail", "restart", "step"), In(1))
        super().__init__(
            {
                **dict.fromkeys(("line", "other_line", "lines"), In(geometry.depth + 1)),
                **flags,
                "pending": Out(1),
                "ready": Out(1),
                "ends_lines": Out(1),
                "in_tail": Out(1),
                "accesses": Out(accesses_layout(geometry)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        geometry = self._geometry
        line, row = Signal(geometry.depth), Signal(geometry.row_bits + 2)
        pending, resting = self.pending, Signal()
        following = wire(m, row + Mux(self.digits, 2, 1), "following")
        ends_four = following[:2] == 0
        ends_line = following == Mux(self.triple, geometry.rows(triple=True), geometry.rows(triple=False))
        m.d.comb += [
            self.ready.eq(pending & ~resting),
            self.ends_lines.eq(ends_line & (line + 1 == self.lines) & ~self.in_tail),
        ]
        m.d.sync += resting.eq(self.step & ends_four)
        with m.If(self.restart):
            m.d.sync += [line.eq(0), row.eq(0), pending.eq(1), self.in_tail.eq(0)]
        with m.Elif(self.step):
            m.d.sync += [line.eq(line + ends_line), row.eq(Mux(ends_line, 0, following))]
            with m.If(self.ends_lines):
                m.d.sync += [self.in_tail.eq(self.tail), pending.eq(self.tail)]
            with m.If(self.in_tail & ends_four):
                m.d.sync += pending.eq(0)

        def places(first: Any, enable: Any) -> tuple[list[Any], Any]:
            enable &= self.step & ~self.in_tail
            rows = (row, enable), (row | 1, enable & self.digits)
            found = [wire(m, place(m, geometry, self.triple, first + line, *each), "place") for each in rows]
            return found, first[geometry.depth]

        m.d.comb += self.accesses.eq(
            in_region(m, geometry, places(self.line, 1), places(self.other_line, self.paired))
        )
        return m
