"""A modulus with its roots of unity: the Solinas prime, or what ``SetModulus`` has loaded."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.layout import Words, bit_reversal
from megamul_rtl.isa.rows.constants import (
    MODULUS_BITS,
    constant_layout,
    modulus_constants,
    transform_constants,
)
from megamul_rtl.solinas import P, root_of_unity
from megamul_sim.backend import SimulatorError
from megamul_sim.model import passes
from megamul_sim.model.field import Field, Word, field_of, powers


class UndefinedResult(SimulatorError):
    """A legal command broke a rule that the chip does not check. The chip would give wrong words."""


@dataclass(frozen=True)
class ModulusState:
    """``root`` has this ``order``, which is 1 if there are no tables."""

    value: int
    root: int = 1
    order: int = 1

    @cached_property
    def field(self) -> Field:
        return field_of(self.value)

    def root_of(self, order: int, *, inverse: bool) -> int:
        if self.order % order:
            raise UndefinedResult(f"no tables with a root of order {order} modulo {self.value} are loaded")
        return pow(self.root, self.order // order * (-1 if inverse else 1), self.value)

    def check(self, largest: int, bound: int | None = None) -> None:
        """An operand's words must lie below ``bound``, or else below the modulus."""
        bound = bound or self.value
        if largest >= bound:
            raise UndefinedResult(
                f"an operand modulo {self.value} must be below {bound}, and {largest} is not"
            )


SOLINAS = ModulusState(P, root_of_unity(3 << 32), 3 << 32)


@lru_cache(maxsize=4096)
def twiddles(modulus: ModulusState, depth: int, triple: bool, negacyclic: bool, inverse: bool) -> Words:
    """One twiddle for each block of this depth, third after third."""
    q = modulus.value
    parts, offsets = (3, (0, 1, 2)) if triple else (2, (1,)) if negacyclic else (1, (0,))
    root = modulus.root_of(parts << depth + 1, inverse=inverse)
    cyclic = powers(q, pow(root, parts, q), 1 << depth)[bit_reversal(depth)]
    return np.concatenate([passes.scaled(modulus.field, cyclic, Word(pow(root, n, q))) for n in offsets])


@lru_cache(maxsize=1024)
def loaded_modulus(config: ChipConfig, constants: bytes) -> ModulusState:
    """What a list of constants stands for. Tables that do not belong to its modulus count as absent."""
    words, layout = np.frombuffer(constants, np.uint64).tolist(), constant_layout(config)
    q = words[0]
    if not 2 <= q < 1 << MODULUS_BITS or words[:3] != modulus_constants(config, q)[:3]:
        raise UndefinedResult(f"the constants {words[:3]} are not those of a modulus below 2^{MODULUS_BITS}")
    # The entries for the exponents 1, 2, 4, … are roots of falling order, or zero where q has none.
    tables = zip(layout.tables, layout.table_bits, strict=True)
    roots = [words[start + (1 << bit)] for start, bits in tables for bit in range(bits)]
    roots = [root for root in roots if root]
    if roots[-1:] != [q - 1]:
        return ModulusState(q)
    expected = transform_constants(config, q, roots[0], order := 1 << len(roots))
    return (
        ModulusState(q, roots[0], order)
        if words[layout.roots :] == expected[layout.roots :]
        else ModulusState(q)
    )
