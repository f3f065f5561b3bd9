"""The prime that a transform works modulo, with the root of unity that it uses."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from megamul._numbers.primes import negacyclic_root
from megamul_rtl.solinas import P, root_of_unity


@dataclass(frozen=True)
class Field:
    """``root`` has this ``order`` modulo ``modulus``."""

    modulus: int
    root: int
    order: int

    @property
    def loaded(self) -> bool:
        """Whether the chip must be given this modulus, and its commands marked ``prime``."""
        return self.modulus != P

    def turned(self, turn: Fraction) -> int:
        """The power of the root that turns by this much of a circle."""
        return pow(self.root, int(turn % 1 * self.order), self.modulus)


SOLINAS = Field(P, root_of_unity(3 << 32), 3 << 32)


@lru_cache(maxsize=256)
def field_with_root(prime: int, order: int) -> Field:
    """With the smallest root of this power-of-two order, as in SEAL; but p's roots are wired in."""
    from megamul_sim.model.field import powers  # Numba is slow to import, and few programs need it

    if prime == P:
        return SOLINAS
    odd_powers = powers(prime, negacyclic_root(prime, order // 2), order)[1::2]
    return Field(prime, int(odd_powers.min()), order)
