"""One lane: a multiplier and a butterfly, in either order."""

from amaranth import Module, Mux
from amaranth.lib.wiring import In, Out

from megamul_rtl.export import Block

from .adder import Adder, Subtractor
from .multiplier import Multiplier
from .pipeline import delay, wire


class Lane(Block):
    """One butterfly a cycle modulo p. All words lie in ``[0, p)``.

    ========= ====== ========================= ===============
    add_first bypass upper, lower
    ========= ====== ========================= ===============
    0         0      ``x + t*y``, ``x - t*y``  Cooley-Tukey
    1         0      ``x + y``, ``(x - y)*t``  Gentleman-Sande
    either    1      ``x``, ``t*y``            a plain product
    ========= ====== ========================= ===============

    All inputs come in the same cycle, and the results ``latency`` cycles later. ``bypass`` may change in any
    cycle. Both orders share their units, so ``add_first`` must hold until the last result that is wanted
    has appeared; it may change in that very cycle.

    Every port is at most one multiplexer away from a register.
    """

    latency = 1 + Adder.latency + Multiplier.latency

    def __init__(self) -> None:
        super().__init__(
            {
                "x": In(64),
                "y": In(64),
                "twiddle": In(64),
                "add_first": In(1),
                "bypass": In(1),
                "upper": Out(64),
                "lower": Out(64),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.adder = adder = Adder()
        m.submodules.subtractor = subtractor = Subtractor()
        m.submodules.multiplier = multiplier = Multiplier()
        x, y, add_first = (delay(m, port, 1) for port in (self.x, self.y, self.add_first))

        # The twiddle is chosen ahead of its register, since the multiplier needs a whole cycle to triple it.
        late_twiddle = delay(m, self.twiddle, Subtractor.latency)
        twiddle = delay(m, Mux(self.add_first, late_twiddle, self.twiddle), 1, name="chosen_twiddle")
        m.d.comb += [multiplier.a.eq(twiddle), multiplier.b.eq(Mux(add_first, subtractor.result, y))]

        # The upper word waits while the lower one is multiplied.
        waited = delay(m, Mux(add_first, adder.result, x), Multiplier.latency, name="waiting")

        # A bypass passes (u, v) through the butterfly as (u + 0, v - 0).
        late_bypass = delay(m, self.bypass, Multiplier.latency)
        bypass = delay(m, Mux(self.add_first, self.bypass, late_bypass), 1, name="butterfly_bypass")
        u = wire(m, Mux(add_first, x, waited), "u")
        v = wire(m, Mux(add_first, y, multiplier.result), "v")
        addend = wire(m, Mux(bypass, 0, v), "addend")
        m.d.comb += [
            adder.a.eq(u),
            adder.b.eq(addend),
            subtractor.a.eq(Mux(bypass, v, u)),
            subtractor.b.eq(addend),
            self.upper.eq(Mux(add_first, waited, adder.result)),
            self.lower.eq(Mux(add_first, multiplier.result, subtractor.result)),
        ]
        return m
