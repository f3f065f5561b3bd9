"""Copies of a register, each of which stands near the gates that it steers."""

from typing import Any

from amaranth.hdl import Module
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import delay
from megamul_rtl.export import Block


class Relay(Block):
    """A module of its own, so that synthesis does not merge the copies."""

    def __init__(self, bits: int) -> None:
        super().__init__({"heard": In(bits), "told": Out(bits)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.d.comb += self.told.eq(delay(m, self.heard, 1))
        return m


def relayed(m: Module, value: Any, name: str) -> Any:
    """``value`` a cycle later."""
    m.submodules[name] = relay = Relay(len(value))
    m.d.comb += relay.heard.eq(value)
    return relay.told
