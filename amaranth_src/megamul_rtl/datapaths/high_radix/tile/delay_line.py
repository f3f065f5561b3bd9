"""A long delay that does not move its words."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from megamul_rtl.export import Block


class DelayLine(Block):
    """``word`` as it was ``short`` cycles ago, or while ``stretched``, ``long`` >= 2 cycles ago.

    The words stay in a ring, so one register changes in a cycle, and not all. ``restart`` must pulse after
    ``stretched`` changes, and before the first word that counts.
    """

    def __init__(self, short: int, long: int) -> None:
        self._short, self._long = short, long
        super().__init__({"word": In(64), "restart": In(1), "stretched": In(1), "delayed": Out(64)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.ring = ring = Memory(shape=64, depth=self._long, init=[])
        read, write = ring.read_port(domain="comb"), ring.write_port()
        place = Signal(range(self._long), reset_less=True)
        last = Mux(self.stretched, self._long - 1, max(0, self._short - 1))
        m.d.sync += place.eq(Mux(self.restart | (place == last), 0, place + 1))
        used = self.stretched if self._short == 0 else 1
        m.d.comb += [
            read.addr.eq(place),
            write.addr.eq(place),
            write.data.eq(self.word),
            write.en.eq(used),
            self.delayed.eq(Mux(used, read.data, self.word)),
        ]
        return m
