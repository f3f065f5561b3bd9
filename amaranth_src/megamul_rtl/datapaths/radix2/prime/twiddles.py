"""Twiddles for either modulus."""

from typing import Any

from amaranth.hdl import Module, Mux
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In

from megamul_rtl.arithmetic.pipeline import delay
from megamul_rtl.arithmetic.prime_lane import PrimeMultiplier
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.radix2.control.twiddles import Twiddles, twiddles_ports
from megamul_rtl.datapaths.radix2.latency import Latency
from megamul_rtl.datapaths.radix2.prime.modulus import constant_port, keep_modulus
from megamul_rtl.export import Block
from megamul_rtl.isa.rows.constants import constant_layout


class DualTwiddles(Block):
    """``Twiddles``, or with ``angle.prime`` the scalar times one word of each table that the host loaded.

    The first product also reduces the scalar. Word 0 of a table is 1 whatever was loaded, so element-wise
    work needs only the modulus.
    """

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        super().__init__({**twiddles_ports(config), "constant": In(constant_port(config))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        angle, latency, layout = self.angle, Latency(self.config), constant_layout(self.config)
        m.submodules.solinas = solinas = Twiddles(self.config)
        m.d.comb += [solinas.angle.eq(angle), solinas.scalar.eq(self.scalar)]
        constant = self.constant
        modulus = keep_modulus(m, constant)

        # A circle is a power of two here, and only a negacyclic transform has an offset.
        forward = delay(m, angle.block[::-1] | Mux(angle.sixths[0], angle.turn[1:], 0), 1, name="forward")
        backwards = delay(m, angle.conjugate, 1, name="backwards")
        exponent = Mux(backwards, -forward, forward)[: sum(layout.table_bits)]
        exponent = delay(m, exponent, latency.exponent - 1, name="exponent")

        product = self.scalar
        for number, (start, bits) in enumerate(zip(layout.tables, layout.table_bits, strict=True)):
            index = delay(m, exponent[:bits], number * (1 + PrimeMultiplier.latency), name=f"index_{number}")
            exponent = exponent[bits:]
            m.submodules[f"table_{number}"] = table = Memory(shape=len(modulus.q), depth=1 << bits, init=[])
            m.submodules[f"multiplier_{number}"] = multiplier = PrimeMultiplier()
            write, read = table.write_port(), table.read_port()
            m.d.comb += [
                write.en.eq(
                    constant.valid & (constant.index >= start) & (constant.index < start + table.depth)
                ),
                write.addr.eq(constant.index - start),
                write.data.eq(constant.word),
                read.addr.eq(index),
                multiplier.a.eq(delay(m, product, 1, name=f"product_{number}")),
                multiplier.b.eq(Mux(delay(m, index.any(), 1, name=f"turned_{number}"), read.data, 1)),
                multiplier.modulus.eq(modulus),
            ]
            product = multiplier.result

        product = delay(m, product, latency.twiddle - latency.prime_twiddle, name="product")
        m.d.comb += [
            self.twiddle.eq(
                delay(m, solinas.twiddle, latency.twiddle - latency.solinas_twiddle, name="waiting")
            ),
            self.twiddle.prime.eq(prime := delay(m, angle.prime, latency.twiddle, name="prime")),
        ]
        with m.If(prime):
            m.d.comb += self.twiddle.value[0].eq(product)
        return m
