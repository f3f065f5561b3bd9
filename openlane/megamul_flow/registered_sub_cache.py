"""The smallest block that holds a macro."""

from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In

from megamul_rtl.sub_cache import SubCache


class RegisteredSubCache(wiring.Component):
    """A sub-cache with a register on every port, as in a tile, so that its paths time as they do there."""

    latency = SubCache.latency + 2

    def __init__(self, depth: int) -> None:
        self._sub_cache = SubCache(depth)
        super().__init__(self._sub_cache.signature)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.sub_cache = self._sub_cache
        for name, member in self.signature.members.items():
            outer, inner = getattr(self, name), getattr(self._sub_cache, name)
            source, sink = (outer, inner) if member.flow == In else (inner, outer)
            register = Signal(member.shape, name=f"registered_{name}", reset_less=True)
            m.d.sync += register.eq(source)
            m.d.comb += sink.eq(register)
        return m
