"""The tile: fetch, arithmetic, write-back."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal
from amaranth.lib.data import StructLayout
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.lane import Lane
from megamul_rtl.arithmetic.pipeline import delay, wire
from megamul_rtl.arithmetic.radix3 import Radix3
from megamul_rtl.arithmetic.reducer import canonical
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.radix2.latency import Latency
from megamul_rtl.datapaths.radix2.operation import (
    PAIR,
    Fetch,
    Route,
    Step,
    ends_group,
    operation_layout,
    twiddle_layout,
)
from megamul_rtl.datapaths.radix2.prime.lane import DualLane
from megamul_rtl.datapaths.radix2.prime.modulus import offer_constant
from megamul_rtl.datapaths.radix2.prime.rotator import DualRotator
from megamul_rtl.datapaths.radix2.tile.gather import Gather
from megamul_rtl.datapaths.radix2.tile.march import March, report_layout
from megamul_rtl.datapaths.radix2.tile.rotator import Rotator
from megamul_rtl.export import Block
from megamul_rtl.latch_cache import LatchSubCache
from megamul_rtl.sub_cache import MACRO_WORDS, DeepSubCache, SubCache


class Tile(Block):
    """One lane, a radix-3 unit and two sub-caches. It takes an operation in every cycle and never stalls.

    ::

        from_port ────┐            ┌─ lane ────┐          ┌──────────────── result
        sub-caches ─ fetch ─ gather┤           ├─ result ─┤
            ▲        twiddle ─┘    └─ radix 3 ─┘          └─ own ─┬─ shuffled, unshuffled
            └───────────────────── write ─────────────────────────┘

    Every port but the strap ``number`` has a register on it. ``Latency`` says when each is due.
    A lone tile has no ``number``, ``shuffled`` or ``unshuffled``.
    """

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        self.latency = Latency(config)
        neighbours = {"number": In(config.lane_bits), "shuffled": In(PAIR), "unshuffled": In(PAIR)}
        test = {"test_start": In(1), "test_report": Out(report_layout(config.sub_cache_words))}
        super().__init__(
            {
                "operation": In(operation_layout(config)),
                "twiddle": In(twiddle_layout(config)),
                "from_port": In(PAIR),
                "result": Out(PAIR),
                **(neighbours if config.lanes > 1 else {}),
                **(test if config.self_test else {}),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        depth = self.config.sub_cache_words
        of_macros = DeepSubCache if depth > MACRO_WORDS else SubCache
        sub_caches = [(LatchSubCache if self.config.has_latches else of_macros)(depth) for _ in range(2)]
        m.submodules.sub_cache_0, m.submodules.sub_cache_1 = sub_caches
        march = None
        if self.config.self_test:
            m.submodules.march = march = March(depth)
            m.d.comb += [
                march.start.eq(delay(m, self.test_start, 1, name="test_start", reset=True)),
                self.test_report.eq(march.report),
            ]
        dual = self.config.any_modulus
        m.submodules.rotator = rotator = (DualRotator if dual else Rotator)(self.config)
        m.submodules.gather = gather = Gather()
        m.submodules.lane = lane = DualLane() if dual else Lane()
        m.submodules.radix_3 = radix_3 = Radix3()

        operation = delay(m, self.operation, 1, name="operation", reset=True)
        takes_part = Const(1)
        if self.config.lanes > 1:
            takes_part = wire(m, ~operation.alone | (operation.tile == self.number), "takes_part")
            m.d.comb += rotator.number.eq(self.number)

        def at(cycle: int, value: Any, name: str, *, reset: bool = False) -> Any:
            """A value that came with ``operation``, in that cycle of the operation."""
            return delay(m, value, cycle - 1, name=name, reset=reset)

        operands = self.latency.operands
        step = at(operands - 1, operation.step, "step", reset=True)
        m.d.comb += [
            rotator.shared.eq(self.twiddle),
            gather.step.eq(step),
            gather.fetched.eq(self._fetch(m, operation, takes_part, sub_caches, march)),
            gather.twiddle.eq(rotator.twiddle),
            lane.x.eq(gather.x),
            lane.y.eq(gather.y),
            lane.twiddle.eq(gather.factor),
            lane.add_first.eq(at(operands, operation.add_first, "add_first", reset=True)),
            lane.bypass.eq(delay(m, step == Step.COPY, 1, name="bypass", reset=True)),
            radix_3.a.eq(gather.x),
            radix_3.b.eq(gather.factor),
            radix_3.c.eq(gather.y),
        ]

        if dual:
            number = at(self.latency.port_words, operation.constant, "constant", reset=True)
            offer_constant(m, rotator.constant, number, self.from_port[0])
            m.d.comb += [
                lane.prime.eq(at(operands, operation.prime, "prime")),
                lane.modulus.eq(rotator.modulus),
            ]

        # The radix-3 unit is the quicker, so its writes leave the lane's queue early.
        early_cycle, late_cycle = self.latency.radix_3_result - 1, self.latency.result - 1
        third = at(early_cycle, operation.third, "third", reset=True)
        enable = at(early_cycle, Mux(takes_part, operation.write.enable, 0), "enable", reset=True)
        target = Signal(StructLayout({"address": operation.write.address.shape(), "swap": 1, "route": Route}))
        m.d.comb += target.eq(Cat(operation.write.address, operation.write.swap, operation.route))
        early_target = at(early_cycle, target, "early_target")
        lag = late_cycle - early_cycle
        late_enable = delay(m, Mux(third, 0, enable), lag, name="late_enable", reset=True)
        late_target = delay(m, early_target, lag, name="late_target")
        m.d.comb += (chosen := Signal.like(target)).eq(Mux(third, early_target, late_target))

        grouped = at(late_cycle, ends_group(operation.step), "grouped")
        m.d.comb += self.result.eq(self._collect(m, lane, radix_3, grouped, third))
        self._write(m, Mux(third, enable, late_enable), chosen, sub_caches, march)
        return m

    def _fetch(
        self, m: Module, operation: Any, takes_part: Any, sub_caches: list[Any], march: March | None
    ) -> Any:
        """The operation's two words, three cycles after ``operation``."""
        read = operation.read
        for number, sub_cache in enumerate(sub_caches):
            enable, address = read.enable[number], read.address[number]
            if march:
                enable, address = enable | march.read, Mux(march.read, march.read_address, address)
            m.d.comb += [sub_cache.read_enable.eq(enable), sub_cache.read_address.eq(address)]
        # A macro's data comes after the falling edge, so nothing else fits before this register.
        stored = [delay(m, cache.read_data, 2 - cache.latency, name="stored") for cache in sub_caches]
        if march:
            m.d.comb += march.stored.eq(Cat(stored))
        from_port = delay(m, self.from_port, 1, name="from_port")
        swap = delay(m, read.swap, 2, name="read_swap")

        fetched = Signal(PAIR, reset_less=True)
        for word in range(2):
            fetch = delay(m, Mux(takes_part, operation.fetch[word], Fetch.ZERO), 2, name="fetch")
            m.d.sync += fetched[word].eq(
                Mux(fetch == Fetch.CACHE, Mux(swap, stored[1 - word], stored[word]), 0)
                | Mux(fetch == Fetch.PORT, canonical(m, from_port[word]), 0)
            )
        return fetched

    def _collect(self, m: Module, lane: Any, radix_3: Radix3, grouped: Any, third: Any) -> Any:
        """The pair to write. A group's pair is one output of two consecutive cycles."""
        upper, lower = delay(m, lane.upper, 1, name="upper"), delay(m, lane.lower, 1, name="lower")
        pair = Cat(upper, Mux(grouped, lane.upper, lower))
        for number, output in enumerate((radix_3.x0, radix_3.x1, radix_3.x2)):
            second = delay(m, output, number, name=f"x{number}_second")
            first = delay(m, second, 1, name=f"x{number}_first")
            pair = Mux(third == number + 1, Cat(first, second), pair)
        return delay(m, pair, 1, name="result")

    def _write(self, m: Module, enable: Any, target: Any, sub_caches: list[Any], march: March | None) -> None:
        """Write this tile's result, or another's. ``enable`` and ``target`` come a cycle before it."""
        link = self.latency.link
        enable = delay(m, enable, 1 + link, name="write_enable", reset=True)
        target = delay(m, target, 1 + link, name="write_target")
        pair = delay(m, self.result, link, name="own").as_value()
        if self.config.lanes > 1:
            for route, link_in in ((Route.SHUFFLE, self.shuffled), (Route.UNSHUFFLE, self.unshuffled)):
                pair = Mux(target.route == route, delay(m, link_in, 1, name=route.name.lower()), pair)
        pair = wire(m, pair, "written")
        words = pair[:64], pair[64:]
        for number, sub_cache in enumerate(sub_caches):
            word = Mux(target.swap, words[1 - number], words[number])
            writing, address = enable[number], target.address[number]
            if march:
                writing, address = writing | march.write, Mux(march.write, march.write_address, address)
                word = Mux(march.write, march.write_data, word)
            m.d.comb += [
                sub_cache.write_enable.eq(delay(m, writing, 1, name="writing", reset=True)),
                sub_cache.write_address.eq(delay(m, address, 1, name="write_address")),
                sub_cache.write_data.eq(delay(m, word, 1, name="write_data")),
            ]
