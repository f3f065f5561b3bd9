"""The units of a tile that works modulo any q below 2^62, chosen at run time.

Words travel in 64 bits, as they do modulo p. The modulus must stand from the cycle of an operation's
inputs until its results appear.
"""

from amaranth import Module, Mux, Signal
from amaranth.lib import data
from amaranth.lib.wiring import In, Out

from megamul_rtl.export import Block

from .barrett import Barrett
from .modular_multiplier import MAX_WIDTH, least_residue
from .pipeline import delay, wire
from .prefix import add_with_carry, prefix_add
from .shoup import Shoup

MODULUS = data.StructLayout({"q": MAX_WIDTH, "reciprocal": 64, "shift": 6})
"""``shift`` is 62 less the bit length of q, and ``reciprocal`` is ``floor(2^124 / (q << shift))``."""

_BUTTERFLY_LATENCY = 2


class PrimeMultiplier(Block):
    """``a * b`` modulo q, for ``b`` below q and any ``a`` below 2^62."""

    latency = Barrett.latency

    def __init__(self) -> None:
        super().__init__({"a": In(64), "b": In(64), "modulus": In(MODULUS), "result": Out(64)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.barrett = barrett = Barrett()
        m.d.comb += [
            barrett.a.eq(self.a),
            barrett.b.eq(self.b),
            barrett.modulus.eq(self.modulus.q),
            barrett.reciprocal.eq(self.modulus.reciprocal),
            barrett.shift.eq(MAX_WIDTH - 2 - self.modulus.shift),
            self.result.eq(barrett.result),
        ]
        return m


class ConstantMultiplier(Block):
    """``a * constant`` modulo q, where ``companion`` is ``floor(constant * 2^62 / q)``.

    Both may change in any cycle. For ``a`` below q, a constant of 1 may have 0 as its companion.
    """

    latency = Shoup.latency

    def __init__(self) -> None:
        super().__init__(
            {"a": In(64), "constant": In(64), "companion": In(64), "q": In(64), "result": Out(64)}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.shoup = shoup = Shoup(guard_bit=False)
        m.d.comb += [
            shoup.a.eq(self.a),
            shoup.b.eq(self.constant),
            shoup.b_scaled.eq(self.companion),
            shoup.modulus.eq(self.q),
            self.result.eq(shoup.result),
        ]
        return m


class PrimeLane(Block):
    """``Lane`` modulo q, without its bypass.

    It gives ``x + t*y, x - t*y``, or with ``add_first`` ``x + y, (x - y)*t``. All words are below q, except
    that in the first order ``y`` may be any word below 2^62.
    """

    latency = 1 + _BUTTERFLY_LATENCY + PrimeMultiplier.latency

    def __init__(self) -> None:
        inputs = {"x": In(64), "y": In(64), "twiddle": In(64), "add_first": In(1), "modulus": In(MODULUS)}
        super().__init__(inputs | {"upper": Out(64), "lower": Out(64)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.multiplier = multiplier = PrimeMultiplier()
        x, y, twiddle, q = (
            delay(m, word[:MAX_WIDTH], 1, name=name)
            for name, word in {"x": self.x, "y": self.y, "twiddle": self.twiddle, "q": self.modulus.q}.items()
        )
        add_first = delay(m, self.add_first, 1)
        waited = Signal(MAX_WIDTH)

        u = wire(m, Mux(add_first, x, waited), "u")
        v = wire(m, Mux(add_first, y, multiplier.result[:MAX_WIDTH]), "v")
        total = least_residue(m, prefix_add(m, u, v), q)
        wrapped = delay(m, prefix_add(m, u, ~v, carry_in=1), 1, name="wrapped")  # its top bit is u >= v
        difference = delay(
            m, add_with_carry(m, wrapped[:-1], Mux(wrapped[-1], 0, q))[0], 1, name="difference"
        )

        m.d.comb += [
            multiplier.a.eq(Mux(add_first, difference, y)),
            multiplier.b.eq(
                Mux(add_first, delay(m, twiddle, _BUTTERFLY_LATENCY, name="late_twiddle"), twiddle)
            ),
            multiplier.modulus.eq(self.modulus),
            waited.eq(delay(m, Mux(add_first, total, x), multiplier.latency, name="waiting")),
            self.upper.eq(Mux(add_first, waited, total)),
            self.lower.eq(Mux(add_first, multiplier.result, difference)),
        ]
        return m
