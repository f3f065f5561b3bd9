"""Butterflies whose twiddles are powers of two."""

from amaranth import Cat, Module, Mux
from amaranth.lib.wiring import In, Out

from megamul_rtl.export import Block
from megamul_rtl.solinas import ORDER_OF_TWO, P

from .adder import Adder, Subtractor
from .carry_save import Row
from .pipeline import delay, look_up, wire
from .reducer import REDUCE_LATENCY, reduce_sum


class StepShifter(Block):
    """``value`` times the root of order 2^``bits`` to the power ``steps``, modulo p. ``bits`` is 1 to 6.

    p divides 2^96 + 1. Rotate 96 bits left by s and invert those that wrap, and v becomes (v + 1)·2^s − 1.
    So each bit of ``steps`` is one row of multiplexers, and a constant puts the result right.
    """

    latency = 1 + REDUCE_LATENCY

    def __init__(self, bits: int) -> None:
        self._step = ORDER_OF_TWO >> bits
        super().__init__({"value": In(64), "steps": In(bits), "result": Out(64)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        ring = Cat(self.value, *[0] * 32)
        for level, chosen in enumerate(self.steps):
            kept = 96 - (self._step << level)
            ring = wire(m, Mux(chosen, Cat(~ring[kept:], ring[:kept]), ring), f"level{level}")
        constants = [(1 - 2 ** (self._step * steps)) % P for steps in range(1 << len(self.steps))]
        constant = look_up(m, delay(m, self.steps, 1), constants, "constant")
        m.d.comb += self.result.eq(reduce_sum(m, [Row(delay(m, ring, 1, name="rotated")), Row(constant)]))
        return m


class ShiftButterfly(Block):
    """``x + y``, and ``x - y`` times the root of order 2^``bits`` to the power ``steps``. All lie in [0, p).

    The sum is there after ``sum_latency`` cycles, which is also when ``steps`` is used. The difference takes
    ``StepShifter.latency`` more, unless ``bits`` is 1: the last stage of a transform has no twiddle.
    """

    sum_latency = 1 + Adder.latency

    def __init__(self, bits: int) -> None:
        self._bits = bits
        steps = In(bits if bits > 1 else 0)
        super().__init__({"x": In(64), "y": In(64), "steps": steps, "sum": Out(64), "difference": Out(64)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.adder = adder = Adder()
        m.submodules.subtractor = subtractor = Subtractor()
        x, y = delay(m, self.x, 1), delay(m, self.y, 1)
        m.d.comb += [adder.a.eq(x), adder.b.eq(y), subtractor.a.eq(x), subtractor.b.eq(y)]
        difference = subtractor.result
        if self._bits > 1:
            m.submodules.shifter = shifter = StepShifter(self._bits)
            m.d.comb += [shifter.value.eq(difference), shifter.steps.eq(self.steps)]
            difference = shifter.result
        m.d.comb += [self.sum.eq(adder.result), self.difference.eq(difference)]
        return m
