"""Counts through a pass, a pair of points a cycle."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib.data import ArrayLayout, StructLayout
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import look_up, wire
from megamul_rtl.datapaths.high_radix.orders import point_order
from megamul_rtl.export import Block

POINT_BITS = 6

COURSE = StructLayout({"bits": 3, "interleaved": 1, "last_cycle": POINT_BITS - 1, "last_group": POINT_BITS})
"""Each *group* is one transform of the chain: a column, or a line."""


class Walk(Block):
    """``WALK`` cycles after ``start``, gives the points that enter the chain, or that are ``leaving`` it."""

    def __init__(self, interleaved_points: int) -> None:
        self._interleaved_points = interleaved_points
        super().__init__(
            {
                "course": In(COURSE),
                "leaving": In(1),
                "start": In(1),
                "valid": Out(1),
                "final": Out(1),
                "group": Out(POINT_BITS),
                "cycle": Out(POINT_BITS - 1),
                "points": Out(ArrayLayout(POINT_BITS, 2)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        course = self.course
        walking, cycle, group = Signal(), Signal.like(self.cycle), Signal.like(self.group)
        group_ends = wire(m, cycle == course.last_cycle, "group_ends")
        final = wire(m, walking & group_ends & (group == course.last_group), "ends")
        m.d.sync += walking.eq(self.start | walking & ~final)
        with m.If(walking):
            m.d.sync += [cycle.eq(Mux(group_ends, 0, cycle + 1)), group.eq(Mux(final, 0, group + group_ends))]

        reverse = cycle[::-1] >> (POINT_BITS - course.bits)[:3]
        first = wire(m, Mux(self.leaving, reverse, cycle), "first")
        binary = Cat(first, 0, (first | course.last_cycle + 1)[:POINT_BITS])
        entering, leaving = (
            look_up(
                m,
                cycle,
                [a | b << POINT_BITS for a, b in point_order(self._interleaved_points, leaving=each)],
                "pair",
            )
            for each in (False, True)
        )
        m.d.sync += [
            self.valid.eq(walking),
            self.final.eq(final),
            self.group.eq(group),
            self.cycle.eq(cycle),
            self.points.eq(Mux(course.interleaved, Mux(self.leaving, leaving, entering), binary)),
        ]
        return m
