"""One bank of a region, with the logic that stands beside its macro."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import delay
from megamul_rtl.clock_gate import gate_clock
from megamul_rtl.datapaths.high_radix.operation import PAIR
from megamul_rtl.export import Block
from megamul_rtl.sub_cache import DeepSubCache, memory_ports

_ACCESS = ("read_enable", "read_address", "write_enable", "write_address")


class Bank(Block):
    """A stop on two buses of a pair each, which take half the wires that a word for each bank would.

    It keeps the word of ``data`` that ``hits`` names, and its memory has a clock pulse after ``pulse``. A
    cycle after ``asked``, its word joins the pair that the ``farther`` banks send. The ``last`` has none.
    """

    def __init__(self, depth: int, *, last: bool) -> None:
        self._depth, self._last = depth, last
        access = {name: memory_ports(depth)[name] for name in _ACCESS}
        buses = {"data": In(PAIR), "nearer": Out(PAIR)} | ({} if last else {"farther": In(PAIR)})
        super().__init__({**access, "pulse": In(1), "hits": In(2), "asked": In(2), **buses})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.words = words = DeepSubCache(self._depth)
        gate_clock(m, "words", self.pulse, words)
        kept = Signal(64, reset_less=True)
        with m.If(self.hits.any()):
            m.d.sync += kept.eq(Mux(self.hits[1], self.data[1], self.data[0]))
        own = Cat(Mux(chosen, words.read_data, 0) for chosen in delay(m, self.asked, 1, name="chosen"))
        m.d.comb += [
            *(getattr(words, name).eq(getattr(self, name)) for name in _ACCESS),
            words.write_data.eq(kept),
            self.nearer.eq(own if self._last else own | self.farther.as_value()),
        ]
        return m
