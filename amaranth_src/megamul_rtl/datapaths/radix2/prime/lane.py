"""A lane for either modulus."""

from typing import Any

from amaranth.hdl import Module, Mux
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.lane import Lane
from megamul_rtl.arithmetic.pipeline import delay
from megamul_rtl.arithmetic.prime_lane import MODULUS, PrimeLane
from megamul_rtl.export import Block


class DualLane(Block):
    """``Lane``, or with ``prime`` ``PrimeLane``, at one latency. The other gets zeros, to save power.

    Copies always take the Solinas lane, which leaves a residue of any modulus as it is.
    """

    latency = PrimeLane.latency

    def __init__(self) -> None:
        words = {"x": In(64), "y": In(64), "twiddle": In(64), "upper": Out(64), "lower": Out(64)}
        super().__init__(
            {**words, "add_first": In(1), "bypass": In(1), "prime": In(1), "modulus": In(MODULUS)}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.solinas = solinas = Lane()
        m.submodules.general = general = PrimeLane()
        m.d.comb += [solinas.bypass.eq(self.bypass), general.modulus.eq(self.modulus)]
        for lane, chosen in ((solinas, ~self.prime), (general, self.prime)):
            m.d.comb += lane.add_first.eq(self.add_first)
            for port in ("x", "y", "twiddle"):
                m.d.comb += getattr(lane, port).eq(Mux(chosen, getattr(self, port), 0))

        prime = delay(m, self.prime, self.latency, name="prime")
        for port in ("upper", "lower"):
            waited = delay(m, getattr(solinas, port), self.latency - Lane.latency, name=port)
            m.d.comb += getattr(self, port).eq(Mux(prime, getattr(general, port), waited))
        return m
