"""The tiles, and the long wires that join them to each other and to the hub."""

from typing import Any

from amaranth.hdl import Cat, Module, ResetSignal
from amaranth.lib.data import ArrayLayout
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import delay
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.high_radix.operation import SPOKE_OUT, factors_layout, operation_layout
from megamul_rtl.datapaths.high_radix.relay import relayed
from megamul_rtl.datapaths.high_radix.tile.tile import HighRadixTile
from megamul_rtl.export import Block
from megamul_rtl.isa.lines.geometry import geometry_of

RELAYED_TILES = 4
"""So many share one copy of the broadcast's last register. They are neighbours on the die."""


class Hypercube(Block):
    """m tiles on a broadcast, a spoke each way, and a link to each tile whose number differs in one bit.

    Every wire has ``link_stages`` registers, so nothing is arbitrated and nothing waits.
    """

    module_name = "routing"

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        super().__init__(
            {
                "operation": In(operation_layout(geometry_of(config))),
                "factors": In(factors_layout(geometry_of(config))),
                "from_port": In(ArrayLayout(64, config.lanes)),
                "to_port": Out(ArrayLayout(SPOKE_OUT, config.lanes)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()

        stages = self.config.link_stages

        def long_wire(value: Any, name: str) -> Any:
            return delay(m, value, stages, name=name)

        # The reset travels with the operations, so a tile first finishes those that were under way.
        broadcast = delay(
            m, Cat(ResetSignal(), self.operation, self.factors), max(0, stages - 1), name="broadcast"
        )
        tiles, heard = [HighRadixTile(self.config) for _ in range(self.config.lanes)], broadcast
        for number, tile in enumerate(tiles):
            if stages and number % RELAYED_TILES == 0:
                heard = relayed(m, broadcast, f"relay_{number // RELAYED_TILES}")
            m.submodules[f"tile_{number}"] = tile
            tile.late_reset = heard[0]
            m.d.comb += [
                tile.number.eq(number),
                Cat(tile.operation, tile.factors).eq(heard[1:]),
                tile.from_port.eq(long_wire(self.from_port[number], f"spoke_{number}")),
                self.to_port[number].eq(long_wire(tile.to_port, f"result_{number}")),
            ]
            for bit, link in enumerate(tile.received):
                m.d.comb += link.eq(long_wire(tiles[number ^ 1 << bit].sent[bit], f"link_{number}_{bit}"))
        return m
