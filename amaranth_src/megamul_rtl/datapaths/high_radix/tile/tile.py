"""One tile: its share of both regions, and the units that a pass runs through."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib.data import ArrayLayout
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.multiplier import Multiplier
from megamul_rtl.arithmetic.pipeline import delay, wire
from megamul_rtl.clock_gate import gate_clock
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.high_radix.latency import PassTiming
from megamul_rtl.datapaths.high_radix.operation import PAIR, SPOKE_OUT, factors_layout, operation_layout
from megamul_rtl.datapaths.high_radix.tile.chain import Chain
from megamul_rtl.datapaths.high_radix.tile.crossing import Crossing
from megamul_rtl.datapaths.high_radix.tile.region import Region
from megamul_rtl.datapaths.high_radix.tile.twiddles import OwnTwiddles
from megamul_rtl.export import Block
from megamul_rtl.isa.lines.geometry import REGIONS, geometry_of


class Products(Block):
    """Each word of a pair times its factor, ``PRODUCTS`` cycles later."""

    def __init__(self) -> None:
        super().__init__({"words": In(PAIR), "factors": In(PAIR), "results": Out(PAIR)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        words, factors = delay(m, self.words, 1), delay(m, self.factors, 1)
        for word in range(2):
            m.submodules[f"multiplier_{word}"] = multiplier = Multiplier()
            m.d.comb += [
                multiplier.a.eq(factors[word]),
                multiplier.b.eq(words[word]),
                self.results[word].eq(multiplier.result),
            ]
        return m


class HighRadixTile(Block):
    """A pair of words a cycle goes from a region through these units, and back to its place.

    ========= ======================== ==================================
    pass      forward                  inverse
    ========= ======================== ==================================
    columns   factors, chain, twiddles twiddles, chain, factors
    lines     chain, twiddles, across  factors, across, twiddles, chain
    ========= ======================== ==================================

    The factors are the hub's weights for columns, and the other spectrum for lines. Meanwhile the spokes can
    write one region and read one. Every port but ``number``, which is strapped, has a register.
    """

    module_name = "tile"

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        geometry, links = geometry_of(config), ArrayLayout(64, config.lane_bits)
        super().__init__(
            {
                "number": In(config.lane_bits),
                "operation": In(operation_layout(geometry)),
                "factors": In(factors_layout(geometry)),
                "from_port": In(64),
                "to_port": Out(SPOKE_OUT),
                "sent": Out(links),
                "received": In(links),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        operation = delay(m, self.operation, 1, name="operation", reset=True)
        regions = [Region(geometry_of(self.config)) for _ in range(REGIONS)]

        def words_of(region: Any, name: str) -> Any:
            return wire(m, Mux(region, regions[1].words, regions[0].words), name)

        mode = operation.mode
        paired = Mux(mode.paired, words_of(mode.factor_region, "paired"), 1 << 64 | 1)
        results = self._pass(m, mode, words_of(mode.region, "read"), paired)

        spoke = self.from_port  # each region has a register for it
        loaded = Cat(spoke[:32], Mux(operation.digits, 0, spoke[32:]), spoke[32:56])
        for number, region in enumerate(regions):
            m.submodules[f"region_{number}"] = region
            m.d.comb += [
                region.tick.eq(operation.tick),
                region.reads.eq(operation.reads[number]),
                region.writes.eq(operation.writes[number]),
                region.data.eq(Mux(operation.loading[number], loaded, results)),
            ]

        # The spoke is long, so it stays still unless the outlet is listening.
        to_port = Signal(SPOKE_OUT, reset_less=True)
        other = words_of(~operation.unloaded_region, "other")
        with m.If(operation.unloading):
            m.d.sync += to_port.eq(
                Cat(words_of(operation.unloaded_region, "unloaded"), other[:24], other[64:88])
            )
        m.d.comb += self.to_port.eq(to_port)
        return m

    def _pass(self, m: Module, mode: Any, read: Any, paired: Any) -> Any:
        geometry, columns, inverse = geometry_of(self.config), mode.columns, mode.inverse
        factors, number = delay(m, self.factors, 1, name="factors"), delay(m, self.number, 1, name="number")
        m.submodules.by_factors = by_factors = Products()
        m.submodules.by_twiddles = by_twiddles = Products()
        m.submodules.own = twiddles = OwnTwiddles(geometry)
        m.submodules.chain = chain = Chain(PassTiming(self.config).stages, geometry.row_bits)
        m.submodules.across = across = Crossing(self.config)
        gate_clock(m, "factors", mode.running & (columns | inverse), by_factors)
        gate_clock(m, "twiddles", mode.running, by_twiddles, twiddles)
        gate_clock(m, "across", mode.running & ~columns, across)
        m.d.comb += [
            by_factors.words.eq(Mux(columns & inverse, chain.results, read)),
            by_factors.factors.eq(Mux(columns, factors.weights, paired)),
            by_twiddles.words.eq(Mux(inverse, Mux(columns, read, across.results), chain.results)),
            by_twiddles.factors.eq(twiddles.twiddles),
            twiddles.number.eq(number),
            twiddles.columns.eq(columns),
            twiddles.third.eq(inverse & mode.interleaved),
            twiddles.factors.eq(factors),
            chain.mode.eq(mode),
            chain.start.eq(factors.start),
            chain.words.eq(Mux(inverse, by_twiddles.results, Mux(columns, by_factors.results, read))),
            across.number.eq(number),
            across.inverse.eq(inverse),
            across.words.eq(Mux(inverse, by_factors.results, by_twiddles.results)),
            across.received.eq(self.received),
            self.sent.eq(across.sent),
        ]
        of_columns = Mux(inverse, by_factors.results, by_twiddles.results)
        result = wire(m, Mux(columns, of_columns, Mux(inverse, chain.results, across.results)), "result")
        return wire(m, Mux(mode.late, delay(m, result, 1, name="late"), result), "written")
