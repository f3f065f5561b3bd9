"""Twiddles, made on the fly from small coefficient tables."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib.data import StructLayout
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.multiplier import Multiplier
from megamul_rtl.arithmetic.pipeline import delay
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.radix2.latency import Latency
from megamul_rtl.datapaths.radix2.operation import prime_flag, twiddle_layout
from megamul_rtl.export import Block
from megamul_rtl.solinas import ORDER_OF_TWO, P, root_of_unity


def angle_layout(config: ChipConfig) -> StructLayout:
    """A twiddle's place on the circle: (sixths/6 + bitrev_d(block)) / 2^(d+1), backwards if ``conjugate``."""
    return StructLayout(
        {
            "block": config.max_log_length,
            "sixths": 3,
            "turn": config.max_log_length + 2,  # as in a pass
            "crossed": config.lane_bits,
            "conjugate": 1,
            **prime_flag(config),
        }
    )


def twiddles_ports(config: ChipConfig) -> dict[str, Any]:
    return {"angle": In(angle_layout(config)), "scalar": In(64), "twiddle": Out(twiddle_layout(config))}


class Twiddles(Block):
    """``scalar`` times the root of unity at ``angle``, one a cycle, ``Latency.solinas_twiddle`` cycles later.

    The angle becomes an exponent of one root W, of order 192·2^n. Since W^(2^n) = 2, the exponent's top
    part is a shift, which the tiles do. Each table holds the powers of W for a few of the other n bits.
    ``scalar`` is read ``Latency.exponent`` cycles after ``angle``. Without ``twiddle_factor``, only angle 0
    is scaled.
    """

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        self.latency = Latency(config)
        self.order = ORDER_OF_TWO << sum(self.latency.table_bits)
        super().__init__(twiddles_ports(config))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        exponent, root = self._exponent(m), root_of_unity(self.order)
        half_step = root_of_unity(2 * ORDER_OF_TWO)

        product, waited = self.scalar, 0
        for table, bits in enumerate(self.latency.table_bits):
            index, exponent = delay(m, exponent[:bits], waited, name=f"index_{table}"), exponent[bits:]
            powers = [pow(root, power, P) for power in range(1 << bits)]
            columns = [powers]
            if table == len(self.latency.table_bits) - 1 and len(self.twiddle.value) == 2:
                columns.append([power * half_step % P for power in powers])
            words = [self._look_up(m, column, index) for column in columns]
            if table == 0 and not self.config.twiddle_factor:
                values = [Mux(index.any(), words[0], product), *words[1:]]
            else:
                product = delay(m, product, 1, name=f"product_{table}")
                values = [self._multiply(m, product, word, f"{table}_{n}") for n, word in enumerate(words)]
                waited += 1 + Multiplier.latency
            product, root = values[0], pow(root, 1 << bits, P)

        m.d.comb += [
            self.twiddle.value.eq(Cat(values)),
            self.twiddle.shift.eq(delay(m, exponent, waited, name="shift")),
        ]
        if self.config.lanes > 1:
            for name in ("crossed", "conjugate"):
                m.d.comb += self.twiddle[name].eq(
                    delay(m, self.angle[name], self.latency.solinas_twiddle, name=name)
                )
        return m

    def _exponent(self, m: Module) -> Any:
        """The angle in steps of W, of which a circle has three times as many as it has units of ``turn``."""
        angle = self.angle
        blocks, lift, forward, exponent = (
            Signal(range(self.order), name=name, reset_less=True)
            for name in ("blocks", "lift", "forward", "exponent")
        )
        reversed_block, half_turn = angle.block[::-1], angle.turn[1:]
        # ``turn`` is one-hot, so its multiples need no adder.
        multiples = (Mux(bit, half_turn << weight, 0) for weight, bit in enumerate(angle.sixths))
        backwards = delay(m, angle.conjugate, 2, name="backwards") & forward.any()
        m.d.sync += [
            blocks.eq(reversed_block + (reversed_block << 1)),
            lift.eq(next(multiples) | next(multiples) | next(multiples)),
            forward.eq(blocks + lift),
            exponent.eq(Mux(backwards, self.order - forward, forward)),
        ]
        return exponent

    @staticmethod
    def _look_up(m: Module, words: list[int], index: Any) -> Any:
        word = Signal(64, name="coefficient")
        with m.Switch(index):
            for number, value in enumerate(words):
                with m.Case(number):
                    m.d.comb += word.eq(value)
        return word

    @staticmethod
    def _multiply(m: Module, product: Any, word: Any, name: str) -> Any:
        m.submodules[f"multiplier_{name}"] = multiplier = Multiplier()
        m.d.comb += [multiplier.a.eq(product), multiplier.b.eq(delay(m, word, 1, name=f"word_{name}"))]
        return multiplier.result
