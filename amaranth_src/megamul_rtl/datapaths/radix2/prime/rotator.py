"""A tile's constants for any modulus, and its own factor of each twiddle."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal
from amaranth.lib.data import ArrayLayout
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import delay
from megamul_rtl.arithmetic.prime_lane import MODULUS, ConstantMultiplier
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.radix2.latency import Latency
from megamul_rtl.datapaths.radix2.prime.modulus import constant_port, keep_modulus
from megamul_rtl.datapaths.radix2.tile.rotator import Rotator, rotator_ports
from megamul_rtl.export import Block
from megamul_rtl.isa.rows.constants import MODULUS_BITS


class DualRotator(Block):
    """``Rotator``, or with ``shared.prime`` a Shoup multiplier, since other moduli have no roots that shift.

    The tile keeps the ``modulus``, and of the m roots on offer the one that it needs after each shuffle.
    """

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        super().__init__(
            {**rotator_ports(config), "constant": In(constant_port(config)), "modulus": Out(MODULUS)}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        latency = Latency(self.config)
        m.submodules.solinas = solinas = Rotator(self.config)
        m.d.comb += [solinas.shared.eq(self.shared), self.modulus.eq(keep_modulus(m, self.constant))]
        shared = delay(m, self.shared, 1, name="shared")

        general = shared.value[0]
        if self.config.lanes > 1:
            m.submodules.multiplier = multiplier = ConstantMultiplier()
            root = delay(m, self._root(m, shared), 1, name="root")
            m.d.comb += [
                solinas.number.eq(self.number),
                multiplier.a.eq(delay(m, Mux(shared.prime, general, 0), 1, name="value")),
                Cat(multiplier.constant[:MODULUS_BITS], multiplier.companion[:MODULUS_BITS]).eq(root),
                multiplier.q.eq(self.modulus.q),
            ]
            general = multiplier.result

        general = delay(m, general, latency.rotation - latency.prime_rotation, name="general")
        shifted = delay(m, solinas.twiddle, latency.rotation - latency.solinas_rotation, name="shifted")
        prime = delay(m, shared.prime, latency.rotation - 1, name="prime")
        m.d.comb += self.twiddle.eq(Mux(prime, general, shifted))
        return m

    def _root(self, m: Module, shared: Any) -> Any:
        """The root and its companion for this many shuffles. Before the first it is 1, which needs none."""
        lane_bits, index = self.config.lane_bits, self.constant.index
        # The forward roots are the list's second pair of rows, and the inverse ones its third.
        is_companion, offered_for, part = index[0], index[1 : lane_bits + 1], index[lane_bits + 1 :]
        root = Const(1, 2 * MODULUS_BITS)
        for shuffles in range(1, lane_bits + 1):
            kept = [
                Signal(ArrayLayout(MODULUS_BITS, 2), name=f"{direction}_{shuffles}", reset_less=True)
                for direction in ("forward", "inverse")
            ]
            wanted = self.constant.valid & (offered_for == self.number[:shuffles])
            for direction, pair in enumerate(kept):
                for place, word in enumerate(pair):
                    with m.If(wanted & (part == 1 + direction) & (is_companion == place)):
                        m.d.sync += word.eq(self.constant.word)
            root = Mux(shared.crossed[shuffles - 1], Mux(shared.conjugate, kept[1], kept[0]), root)
        return root
