"""Finds the root of unity that a transform uses modulo a prime."""

from functools import lru_cache

from megamul._numbers.primes import negacyclic_root
from megamul_rtl.isa.field import SOLINAS, RootedField
from megamul_rtl.solinas import P


@lru_cache(maxsize=256)
def field_with_root(prime: int, order: int) -> RootedField:
    """With the smallest root of this power-of-two order, as in SEAL; but p's roots are wired in."""
    from megamul_sim.model.field import powers  # Numba is slow to import, and few programs need it

    if prime == P:
        return SOLINAS
    odd_powers = powers(prime, negacyclic_root(prime, order // 2), order)[1::2]
    return RootedField(prime, int(odd_powers.min()), order)
