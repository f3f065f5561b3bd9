"""The transform inside a tile: a multi-path delay commutator, decimating in frequency."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import delay, wire
from megamul_rtl.arithmetic.radix3 import Radix3
from megamul_rtl.arithmetic.shift_butterfly import ShiftButterfly
from megamul_rtl.clock_gate import gate_clock
from megamul_rtl.datapaths.high_radix.latency import (
    BUTTERFLY_SUM,
    SHIFTER,
    THIRDS,
    commutator_lead,
    stage_latency,
)
from megamul_rtl.datapaths.high_radix.operation import PAIR, mode_layout
from megamul_rtl.datapaths.high_radix.tile.delay_line import DelayLine
from megamul_rtl.export import Block


def _count_thirds(m: Module, restart: Any) -> Any:
    """0 in the cycle after ``restart``, and then 1, 2, 0, …"""
    third = Signal(2, reset_less=True)
    m.d.sync += third.eq(Mux(restart | third[1], 0, third + 1))
    return third


class Thirds(Block):
    """Three-point transforms of the words of three cycles, for each word of the pair. One unit serves both.

    ``start`` comes a cycle before the first pair.
    """

    def __init__(self) -> None:
        super().__init__({"words": In(PAIR), "start": In(1), "conjugate": In(1), "results": Out(PAIR)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.radix3 = radix3 = Radix3()
        third = _count_thirds(m, self.start)
        first, second = [self.words[0]], [self.words[1]]
        for line, length in ((first, 2), (second, 3)):
            for _ in range(length):
                line.append(delay(m, line[-1], 1, name="earlier"))
        a, b, c = (wire(m, Mux(third[1], first[age], second[age + 1]), "operand") for age in (2, 1, 0))
        m.d.comb += [
            radix3.a.eq(a),
            radix3.b.eq(Mux(self.conjugate, c, b)),
            radix3.c.eq(Mux(self.conjugate, b, c)),
        ]
        # The unit takes three cycles, so results appear in the same third as their operands.
        for word, loads in enumerate((third[1], third == 0)):
            queue = [Signal(64, name=f"queue{word}_{n}", reset_less=True) for n in range(3)]
            m.d.sync += [
                queue[0].eq(Mux(loads, radix3.x0, queue[1])),
                queue[1].eq(Mux(loads, radix3.x1, queue[2])),
                queue[2].eq(radix3.x2),
            ]
            m.d.comb += self.results[word].eq(delay(m, queue[0], 1 - word, name="waiting"))
        return m


class Stage(Block):
    """Butterflies on points j and j + n/2 of blocks of n = 2^``bits``, and the commutator to the next stage.

    ``start`` comes with the first pair, and ``started`` with the first results. Nothing else is reset. A
    stage that can ``interleave`` works on three transforms in turn while ``interleaved``.
    """

    def __init__(self, bits: int, *, interleave: bool) -> None:
        self._bits, self._interleave = bits, interleave
        controls = {"start": In(1), "inverse": In(1), "interleaved": In(1), "started": Out(1)}
        super().__init__({"words": In(PAIR), "results": Out(PAIR), **controls})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        bits, lead = self._bits, commutator_lead(self._bits)
        interleaved = self.interleaved if self._interleave else 0
        starts = [self.start]
        for _ in range(stage_latency(bits, interleaved=self._interleave)):
            starts.append(delay(m, starts[-1], 1, name="start"))
        m.d.comb += self.started.eq(
            Mux(interleaved, starts[-1], starts[stage_latency(bits, interleaved=False)])
        )

        # Good and Thomas's map leaves the inverse of 3 in the root's exponent.
        restart = starts[BUTTERFLY_SUM - 1]
        stride = Mux(interleaved, pow(3, -1, 1 << bits), 1)
        stride = delay(m, Mux(self.inverse, -stride, stride)[:bits], 1, name="stride")
        point, steps = Signal(bits - 1, reset_less=True), Signal(bits, reset_less=True)
        moves_on = ~interleaved | _count_thirds(m, restart)[1] if self._interleave else 1
        with m.If(restart):
            m.d.sync += [point.eq(0), steps.eq(0)]
        with m.Elif(moves_on):
            m.d.sync += [point.eq(point + 1), steps.eq(Mux(point.all(), 0, steps + stride))]

        m.submodules.butterfly = butterfly = ShiftButterfly(bits)
        m.d.comb += [butterfly.x.eq(self.words[0]), butterfly.y.eq(self.words[1]), butterfly.steps.eq(steps)]

        # Differences wait a quarter of a block, which the shifter counts towards. So does what the switch
        # then sends up. Sums leave in the first half of a block's time, and differences in the second.
        quarter = 1 << bits - 2
        upper = delay(m, butterfly.sum, lead, name="upper")
        lower = self._wait(m, "lower", butterfly.difference, quarter, lead - SHIFTER)
        crossed = delay(m, point[-1], lead, name="crossed")
        m.d.comb += [
            self.results[0].eq(self._wait(m, "upper", Mux(crossed, lower, upper), quarter, 0)),
            self.results[1].eq(Mux(crossed, upper, lower)),
        ]
        return m

    def _wait(self, m: Module, name: str, word: Any, quarter: int, more: int) -> Any:
        short, long = quarter + more, quarter * (3 if self._interleave else 1) + more
        if long < 2:
            return delay(m, word, long, name=name)
        m.submodules[f"{name}_line"] = line = DelayLine(short, long)
        m.d.comb += [line.word.eq(word), line.restart.eq(self.start), line.stretched.eq(self.interleaved)]
        return line.delayed


class Chain(Block):
    """Transforms of 2^``mode.bits`` points, or three times as many, back to back at a pair a cycle.

    ::

        words ─┬─ thirds ─┬───────────┬──────── … ──┐
               └──────────┴─ stage 6 ─┴─ stage 5 ─ … ┴─ stage 2 ─ butterfly ─ results

    Points enter and leave in the orders of ``orders.point_order``. A shorter transform enters further down,
    and the stages above it get no clock. Only the lowest ``interleaved_bits`` stages can follow the thirds.
    """

    def __init__(self, stages: int, interleaved_bits: int) -> None:
        self._stages, self._interleaved_bits = stages, interleaved_bits
        super().__init__({"mode": In(mode_layout()), "words": In(PAIR), "start": In(1), "results": Out(PAIR)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        mode = self.mode
        words, start = Signal(PAIR, reset_less=True), delay(m, self.start, 1)
        with m.If(mode.running):
            m.d.sync += words.eq(self.words)

        m.submodules.thirds = thirds = Thirds()
        gate_clock(m, "thirds", mode.running & mode.interleaved, thirds)
        m.d.comb += [
            thirds.words.eq(words),
            thirds.start.eq(self.start),
            # The map leaves the inverse of the power of two in this root's exponent: 1 or −1.
            thirds.conjugate.eq(mode.inverse ^ self._interleaved_bits % 2),
        ]
        after_thirds = Cat(thirds.results, delay(m, start, THIRDS, name="thirds_start"))
        entering = flowing = wire(m, Mux(mode.interleaved, after_thirds, Cat(words, start)), "entering")

        for bits in range(self._stages, 1, -1):
            m.submodules[f"stage_{bits}"] = stage = Stage(bits, interleave=bits <= self._interleaved_bits)
            gate_clock(m, f"stage_{bits}", mode.running & (mode.bits >= bits), stage)
            m.d.comb += [
                Cat(stage.words, stage.start).eq(Mux(mode.bits == bits, entering, flowing)),
                stage.inverse.eq(mode.inverse),
                stage.interleaved.eq(mode.interleaved),
            ]
            flowing = Cat(stage.results, stage.started)

        m.submodules.stage_1 = last = ShiftButterfly(1)
        gate_clock(m, "stage_1", mode.running, last)
        m.d.comb += [Cat(last.x, last.y).eq(flowing), self.results.eq(Cat(last.sum, last.difference))]
        return m
