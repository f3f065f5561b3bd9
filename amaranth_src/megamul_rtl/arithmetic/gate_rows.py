"""Rows of like gates, one gate deep: the structure that synthesis must keep.

ABC finds neither a full adder cell nor a six-input selector, and its usual scripts turn a prefix adder back
into a ripple chain. So each row is a module of its own, which a flow can know by name and map gate for gate.
A row is also just a few word-wide operations, which keeps simulation fast.
"""

from amaranth import Const, Module, Mux
from amaranth.lib.wiring import In, Out

from megamul_rtl.export import Block

from .pipeline import wire


class HalfAdderRow(Block):
    """``a + b = sum + 2*carry`` in each column."""

    def __init__(self, width: int) -> None:
        super().__init__({"a": In(width), "b": In(width), "sum": Out(width), "carry": Out(width)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.d.comb += [self.sum.eq(self.a ^ self.b), self.carry.eq(self.a & self.b)]
        return m


class FullAdderRow(Block):
    """``a + b + c = sum + 2*carry`` in each column."""

    def __init__(self, width: int) -> None:
        super().__init__(
            {"a": In(width), "b": In(width), "c": In(width), "sum": Out(width), "carry": Out(width)}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        odd = wire(m, self.a ^ self.b, "odd")
        m.d.comb += [self.sum.eq(odd ^ self.c), self.carry.eq(self.a & self.b | odd & self.c)]
        return m


class SelectRow(Block):
    """The complement of ``a``, ``b`` or ``c``, by the one-hot ``select``; all ones if none is selected.

    It inverts because the inverting gate is the smaller.
    """

    def __init__(self, width: int) -> None:
        super().__init__({"a": In(width), "b": In(width), "c": In(width), "select": In(3), "y": Out(width)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        a, b, c = (Mux(self.select[i], word, 0) for i, word in enumerate((self.a, self.b, self.c)))
        m.d.comb += self.y.eq(~(a | b | c))
        return m


class PrefixRow(Block):
    """One level of a prefix network over generate and propagate bits.

    Each of ``columns`` joins its group to the one ``distance`` columns below. The others pass through.
    """

    def __init__(self, width: int, distance: int, columns: range) -> None:
        self._distance = distance
        self._mask = sum(1 << column for column in columns)
        super().__init__({"g": In(width), "p": In(width), "group_g": Out(width), "group_p": Out(width)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        width = len(self.g)
        joined, passed = Const(self._mask, width), Const(~self._mask % (1 << width), width)
        g_below, p_below = (bits.shift_left(self._distance)[:width] for bits in (self.g, self.p))
        m.d.comb += [
            self.group_g.eq(self.g | self.p & (g_below & joined)),
            self.group_p.eq(self.p & (p_below | passed)),
        ]
        return m
