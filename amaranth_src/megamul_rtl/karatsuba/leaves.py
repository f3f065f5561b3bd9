"""The schoolbook products at the bottom of the recursion."""

from typing import Any

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib.data import ArrayLayout
from amaranth.lib.wiring import In, Out

from ..arithmetic.pipeline import delay, wire
from ..export import Block
from .config import BATCH, KaratsubaConfig, middles
from .dot_product import DotProduct
from .serial import PACE


class Leaves(Block):
    """Every part of the key times the same part of each binary operand, two cycles after the key's bits.

    Each middle product on the way to a part widens its weights by a bit. The parts with n such products form
    group n, and share their planes. Bit n of ``load`` shifts the binary operands into that group's weights.
    """

    latency = 2

    def __init__(self, config: KaratsubaConfig) -> None:
        self.config = config
        self.count = 3**config.hardware_levels
        super().__init__(
            {
                "pace": In(PACE),
                "load": In(config.hardware_levels + 1),
                "parts": In(ArrayLayout(self.count * (1 + BATCH), config.leaf)),
                "products": Out(ArrayLayout(self.count * BATCH, 2 * config.leaf - 1)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        pace = delay(m, self.pace, 1, name="pace", reset=True)
        by_part = {}
        for group, load in enumerate(self.load):
            members = [part for part in range(self.count) if middles(part) == group]
            keys, weights = [], []
            for plane in self.parts:
                own = [plane.word_select(part, 1 + BATCH) for part in members]
                key = delay(m, ~Cat(bits[0] for bits in own), 1, name="key_n")
                keys.append(wire(m, Cat(bit.replicate(BATCH) for bit in key), "keys_n"))
                weights.append(self._weight(m, ~Cat(bits[1:] for bits in own), load, group))
            results = self._schoolbook(m, keys, weights, pace, group)
            for place, part in enumerate(members):
                by_part[part] = [result.word_select(place, BATCH) for result in results]
        for index, plane in enumerate(self.products):
            m.d.comb += plane.eq(Cat(by_part[part][index] for part in range(self.count)))
        return m

    def _weight(self, m: Module, serial: Any, load: Any, group: int) -> list[Any]:
        """A shift register of planes. It moves only while the key's bits are zero."""
        count = self.config.weight_bits(group)
        planes = [Signal(len(serial), name="weight_n", reset_less=True) for _ in range(count)]
        with m.If(load):
            m.d.sync += [plane.eq(above) for plane, above in zip(planes, [*planes[1:], serial], strict=True)]
        return planes

    def _schoolbook(
        self, m: Module, keys: list[Any], weights: list[list[Any]], pace: Any, group: int
    ) -> list[Any]:
        leaf, results = self.config.leaf, []
        for power in range(2 * leaf - 1):
            terms = [(keys[i], weights[power - i]) for i in range(leaf) if 0 <= power - i < leaf]
            dot = DotProduct(len(terms), self.config.weight_bits(group), len(keys[0]))
            m.submodules[f"group_{group}_power_{power}"] = dot
            m.d.comb += dot.pace.eq(pace)
            for term, (key, weight) in enumerate(terms):
                m.d.comb += dot.keys_n[term].eq(key)
                m.d.comb += [port.eq(plane) for port, plane in zip(dot.weights_n[term], weight, strict=True)]
            results.append(dot.result)
        return results
