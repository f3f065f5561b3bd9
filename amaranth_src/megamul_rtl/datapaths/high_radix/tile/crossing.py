"""One tile's part in the transforms across the tiles."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib.data import ArrayLayout
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import delay, wire
from megamul_rtl.arithmetic.shift_butterfly import ShiftButterfly
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.high_radix.latency import SHIFTER, PassTiming
from megamul_rtl.datapaths.high_radix.operation import PAIR
from megamul_rtl.export import Block


class Crossing(Block):
    """Two transforms of m points a cycle, one for each word of the pair, over all m tiles.

    In *exchange* d a tile keeps one word and trades the other with the tile whose number differs in bit d.
    That swaps the bit with the choice of word, so a butterfly then finds its two points in one tile.

    ::

        forward:  exchange 3, butterfly 16, exchange 2, butterfly 8, … exchange 0, butterfly 2
        inverse:  butterfly 16, exchange 0, butterfly 8, exchange 1, … butterfly 2, exchange 3

    Both decimate in frequency. The forward transform leaves its bits reversed, and the inverse reads them so.
    """

    def __init__(self, config: ChipConfig) -> None:
        self._exchange = PassTiming(config).exchange
        links = ArrayLayout(64, config.lane_bits)
        controls = {"number": In(config.lane_bits), "inverse": In(1)}
        super().__init__(
            {**controls, "words": In(PAIR), "results": Out(PAIR), "sent": Out(links), "received": In(links)}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        count, number, inverse = len(self.number), self.number, self.inverse
        exchanged = [Signal(128, name=f"exchanged_{bit}") for bit in range(count)]
        transformed = []
        for stage in range(count):
            bits = count - stage
            m.submodules[f"butterfly_{bits}"] = butterfly = ShiftButterfly(bits)
            earlier = exchanged[stage - 1] if stage else self.words.as_value()
            m.d.comb += Cat(butterfly.x, butterfly.y).eq(Mux(inverse, earlier, exchanged[bits - 1]))
            if bits > 1:
                steps = Mux(inverse, -number[stage:-1][::-1], number[: bits - 1])[:bits]
                m.d.comb += butterfly.steps.eq(delay(m, steps, 1, name="steps"))
            waited = delay(m, butterfly.sum, SHIFTER if bits > 1 else 0, name="sum")
            transformed.append(Cat(waited, butterfly.difference))

        for bit in range(count):
            earlier = transformed[count - 2 - bit] if bit < count - 1 else self.words.as_value()
            pair, upper = wire(m, Mux(inverse, transformed[bit], earlier), "pair"), number[bit]
            kept = delay(m, Mux(upper, pair[64:], pair[:64]), self._exchange, name="kept")
            received = delay(m, self.received[bit], 1, name="received")
            m.d.comb += [
                self.sent[bit].eq(delay(m, Mux(upper, pair[:64], pair[64:]), 1, name="sent")),
                exchanged[bit].eq(Mux(upper, Cat(received, kept), Cat(kept, received))),
            ]
        m.d.comb += self.results.eq(Mux(inverse, exchanged[-1], transformed[-1]))
        return m
