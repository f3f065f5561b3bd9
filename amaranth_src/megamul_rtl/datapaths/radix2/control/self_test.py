"""Starts the tiles' marches together, and keeps the first word that any of them reads wrong."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal
from amaranth.lib.data import ArrayLayout
from amaranth.lib.wiring import In, Out

from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.radix2.tile.march import report_layout
from megamul_rtl.export import Block
from megamul_rtl.isa.registers import SELF_TEST_ADDRESS_SHIFT, SelfTestFlag


class SelfTest(Block):
    """``state`` is the register's contents. A ``request`` to a ``busy`` chip only clears them."""

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        super().__init__(
            {
                "request": In(1),
                "busy": In(1),
                "start": Out(1),
                "reports": In(ArrayLayout(report_layout(config.sub_cache_words), config.lanes)),
                "running": Out(1),
                "state": Out(32),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        finished, failed, address = Signal(), Signal(), Signal(range(self.config.cache_words))
        m.d.sync += self.start.eq(0)
        with m.If(self.running):
            for tile in reversed(range(self.config.lanes)):
                with m.If(self.reports[tile].failed & ~failed):
                    word = Cat(Const(tile, self.config.lane_bits), self.reports[tile].row)
                    m.d.sync += [failed.eq(1), address.eq(word)]
            m.d.sync += [self.running.eq(~self.reports[0].finished), finished.eq(self.reports[0].finished)]
        with m.Elif(self.request):
            m.d.sync += [self.start.eq(~self.busy), self.running.eq(~self.busy)]
            m.d.sync += Cat(finished, failed, address).eq(0)

        m.d.comb += self.state.eq(
            Mux(self.running, SelfTestFlag.RUNNING, 0)
            | Mux(finished, SelfTestFlag.FINISHED, 0)
            | Mux(failed, SelfTestFlag.FAILED, 0)
            | address << SELF_TEST_ADDRESS_SHIFT
        )
        return m
