"""The tiles, and the long wires that join them to each other and to the hub."""

from typing import Any

from amaranth.hdl import Cat, Module, ResetSignal
from amaranth.lib.data import ArrayLayout
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import delay
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.radix2.operation import operation_layout, twiddle_layout
from megamul_rtl.datapaths.radix2.tile.march import report_layout
from megamul_rtl.datapaths.radix2.tile.tile import Tile
from megamul_rtl.export import Block


def pair_layout(config: ChipConfig) -> ArrayLayout:
    """Two rows, the first one's words first."""
    return ArrayLayout(64, config.pair_words)


class Routing(Block):
    """m tiles on a broadcast, a spoke each way, and a perfect shuffle in both directions.

    The shuffle sends result j of tile t to place 2t + j of the pair; the unshuffle brings it back. Every
    wire has ``link_stages`` registers, so nothing is arbitrated and nothing waits.
    """

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        reports = ArrayLayout(report_layout(config.sub_cache_words), config.lanes)
        super().__init__(
            {
                "operation": In(operation_layout(config)),
                "twiddle": In(twiddle_layout(config)),
                "from_port": In(pair_layout(config)),
                "results": Out(pair_layout(config)),
                **({"test_start": In(1), "test_reports": Out(reports)} if config.self_test else {}),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        lanes = self.config.lanes

        def long_wire(value: Any, name: str, *, reset: bool = False) -> Any:
            return delay(m, value, self.config.link_stages, name=name, reset=reset)

        tiles = [Tile(self.config) for _ in range(lanes)]
        operation = long_wire(self.operation, "operation", reset=True)
        twiddle = long_wire(self.twiddle, "twiddle")
        # Until it arrives, the tiles get no operation and can only finish those that are being abandoned.
        reset = long_wire(ResetSignal(), "reset")

        # One set of registers carries a result to the hub and to both of its possible writers.
        results = [long_wire(tile.result, f"result_{number}") for number, tile in enumerate(tiles)]
        by_place = [results[place % lanes][place // lanes] for place in range(2 * lanes)]
        by_tile = [results[place // 2][place % 2] for place in range(2 * lanes)]
        m.d.comb += self.results.eq(Cat(by_place))

        for number, tile in enumerate(tiles):
            m.submodules[f"tile_{number}"] = tile
            tile.late_reset = reset
            spoke = Cat(self.from_port[number], self.from_port[lanes + number])
            m.d.comb += [
                tile.operation.eq(operation),
                tile.twiddle.eq(twiddle),
                tile.from_port.eq(long_wire(spoke, f"spoke_{number}")),
            ]
            if lanes > 1:
                m.d.comb += [
                    tile.number.eq(number),
                    tile.shuffled.eq(Cat(by_tile[number], by_tile[lanes + number])),
                    tile.unshuffled.eq(Cat(by_place[2 * number], by_place[2 * number + 1])),
                ]

        if self.config.self_test:
            start = long_wire(self.test_start, "test_start", reset=True)
            for number, tile in enumerate(tiles):
                report = long_wire(tile.test_report, f"test_report_{number}", reset=True)
                m.d.comb += [tile.test_start.eq(start), self.test_reports[number].eq(report)]
        return m
