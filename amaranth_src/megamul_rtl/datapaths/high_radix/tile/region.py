"""One tile's share of a region."""

from itertools import pairwise
from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import delay, wire
from megamul_rtl.assertion import never
from megamul_rtl.datapaths.high_radix.latency import READ
from megamul_rtl.datapaths.high_radix.operation import PAIR, bank_words, places_layout
from megamul_rtl.datapaths.high_radix.orders import BANKS
from megamul_rtl.datapaths.high_radix.tile.bank import Bank
from megamul_rtl.export import Block
from megamul_rtl.isa.lines.geometry import Geometry


class Region(Block):
    """Four banks at half the clock's rate, which together read a pair and write a pair in every cycle.

    Registers for each bank gather the accesses of a window. The bank's clock then has one pulse, at the
    next ``tick``, and none if it has nothing to do. Its output register is on that clock too, so a macro has
    a cycle and a half from its falling edge to drive it.

    ``data`` comes a cycle before its ``writes``. ``words`` follows ``reads`` by ``READ`` cycles, and is zero
    where a place is not enabled.
    """

    def __init__(self, geometry: Geometry) -> None:
        self._depth = bank_words(geometry)
        places = In(places_layout(geometry))
        super().__init__(
            {"tick": In(1), "reads": places, "writes": places, "data": In(PAIR), "words": Out(PAIR)}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        banks = [Bank(self._depth, last=number == BANKS - 1) for number in range(BANKS)]
        data = delay(m, self.data, 1, name="data")
        asked = [delay(m, Cat(place.bank, place.enable), READ - 2, name="asked") for place in self.reads]
        for number, bank in enumerate(banks):
            m.submodules[f"bank_{number}"] = bank
            reading, read_address, _ = self._gather(m, self.reads, number, f"read_{number}")
            writing, write_address, hits = self._gather(m, self.writes, number, f"write_{number}")
            was_reading = Signal(name=f"was_reading_{number}")
            with m.If(self.tick):
                m.d.sync += was_reading.eq(reading)
            m.d.comb += [
                bank.pulse.eq(self.tick & (reading | writing | was_reading)),
                bank.read_enable.eq(reading),
                bank.read_address.eq(read_address),
                bank.write_enable.eq(writing),
                bank.write_address.eq(write_address),
                bank.hits.eq(hits),
                bank.data.eq(data),
                bank.asked.eq(Cat(each == BANKS + number for each in asked)),
            ]
            collides = self.tick & reading & writing & (read_address == write_address)
            never(m, collides, "a bank reads the word that it writes")

        m.d.comb += [bank.farther.eq(farther.nearer) for bank, farther in pairwise(banks)]
        m.d.comb += self.words.eq(delay(m, banks[0].nearer, 1, name="words"))
        return m

    def _gather(self, m: Module, places: Any, bank: int, name: str) -> tuple[Any, Any, Any]:
        """Whether the window has an access to this bank, its address, and which of the pair makes it now."""
        hits = wire(m, Cat(place.enable & (place.bank == bank) for place in places), f"{name}_hits")
        pending = Signal(name=name)
        address = Signal(len(places[0].address), name=f"{name}_address", reset_less=True)
        m.d.sync += pending.eq(hits.any() | pending & ~self.tick)
        with m.If(hits.any()):
            m.d.sync += address.eq(Mux(hits[1], places[1].address, places[0].address))
        never(m, hits.all() | hits.any() & pending & ~self.tick, "two accesses meet in a bank")
        return pending, address, hits
