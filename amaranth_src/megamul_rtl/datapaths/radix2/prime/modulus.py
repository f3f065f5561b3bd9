"""How the constants of ``SetModulus`` reach the blocks that keep them."""

from typing import Any

from amaranth.hdl import Module, Signal
from amaranth.lib.data import StructLayout

from megamul_rtl.arithmetic.pipeline import delay
from megamul_rtl.arithmetic.prime_lane import MODULUS
from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.rows.constants import constant_layout


def constant_port(config: ChipConfig) -> StructLayout:
    """One word of the list in ``constants``, and its place there."""
    return StructLayout({"valid": 1, "index": range(constant_layout(config).words), "word": 64})


def offer_constant(m: Module, port: Any, number: Any, word: Any) -> None:
    """Drive a ``constant_port`` from an operation's ``constant`` field and its word, one cycle later."""
    m.d.comb += [
        port.valid.eq(delay(m, number.any(), 1, name="constant_valid", reset=True)),
        port.index.eq(delay(m, number - 1, 1, name="constant_index")),
        port.word.eq(delay(m, word, 1, name="constant_word")),
    ]


def keep_modulus(m: Module, constant: Any) -> Any:
    """The list's first three words. Every tile has its own copy, so they cross the die only once."""
    modulus = Signal(MODULUS, reset_less=True)
    for index, name in enumerate(MODULUS.members):
        with m.If(constant.valid & (constant.index == index)):
            m.d.sync += modulus[name].eq(constant.word)
    return modulus
