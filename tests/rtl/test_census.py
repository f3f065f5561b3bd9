from amaranth.hdl import Module, Signal
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from megamul_rtl.export import Block
from megamul_rtl.export.census import Stored, take_census
from megamul_rtl.sub_cache import SubCache


class Stage(Block):
    def __init__(self, width, domain):
        self.domain = domain
        super().__init__({"a": In(width), "o": Out(width)})

    def elaborate(self, platform):
        m = Module()
        m.d[self.domain] += self.o.eq(~self.a)
        return m


class Whole(Block):
    def __init__(self):
        super().__init__({})

    def elaborate(self, platform):
        m = Module()
        m.submodules.first, m.submodules.gates = Stage(5, "sync"), Stage(9, "comb")
        m.submodules.plain = plain = Module()
        plain.submodules.second = Stage(5, "sync")
        m.submodules.first.gated_clock = Signal()
        plain.d.sync += Signal(3).eq(1)
        m.submodules.queue = queue = Memory(shape=10, depth=4, init=[])
        m.submodules.table = table = Memory(shape=100, depth=2, init=[1, 2])
        m.submodules.words = SubCache(64)
        queue.write_port(), queue.read_port(domain="comb"), table.read_port()
        return m


def test_registers_and_writable_memories_count_in_the_block_that_holds_them():
    assert take_census(Whole()) == [
        Stored("", "whole", 3 + 4 * 10 + 100),
        Stored("first", "stage", 5, gated=True),
        Stored("plain.second", "stage", 5),
        Stored("words", "sub_cache", 0),
    ]
