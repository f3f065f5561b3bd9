"""Big integers and homomorphic encryption on a generated NTT coprocessor."""

from megamul._chip.config import Config
from megamul._chip.coprocessor import Coprocessor
from megamul._integers.shape import MAX_OPERAND_BITS
from megamul_rtl.isa.counters import Counters

__all__ = ["MAX_OPERAND_BITS", "Config", "Coprocessor", "Counters"]
