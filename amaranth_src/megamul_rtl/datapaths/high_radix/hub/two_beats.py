"""The last stop before the output port."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, ResetSignal, Signal
from amaranth.lib import stream
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import wire
from megamul_rtl.datapaths.high_radix.relay import relayed
from megamul_rtl.export import Block

_STEERED_BITS = 64  # by one copy of the selects


class TwoBeats(Block):
    """A queue of two, with a register on every way through it. ``taken`` is zero while it is not valid."""

    def __init__(self, bits: int) -> None:
        super().__init__({"given": In(stream.Signature(bits)), "taken": Out(stream.Signature(bits))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        given, taken = self.given, self.taken
        slots = [Signal.like(given.payload, name=f"slot_{n}", reset_less=True) for n in range(2)]
        full, free, oldest = Signal(2), Signal(), Signal()
        comes, goes = wire(m, given.valid & given.ready, "comes"), wire(m, taken.valid & taken.ready, "goes")
        for number, slot in enumerate(slots):
            with m.If(comes & (free == number)):
                m.d.sync += slot.eq(given.payload)
        next_full = wire(m, (full | comes << free) & ~(goes << oldest), "next_full")
        next_oldest = oldest ^ goes
        m.d.sync += [full.eq(next_full), free.eq(free ^ comes), oldest.eq(next_oldest)]
        m.d.comb += [given.ready.eq(~full.all()), taken.valid.eq(full.any())]

        shown = wire(m, Mux(ResetSignal(), 0, next_full & Cat(~next_oldest, next_oldest)), "shown")
        for start in range(0, len(given.payload), _STEERED_BITS):
            part = slice(start, start + _STEERED_BITS)
            shows = relayed(m, shown, f"relay_{start // _STEERED_BITS}")
            m.d.comb += taken.payload[part].eq(
                Mux(shows[0], slots[0][part], 0) | Mux(shows[1], slots[1][part], 0)
            )
        return m
