"""The parameter sets, and key generation on the host."""

import math
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import gmpy2
import numpy as np

from megamul._files import storage as _storage
from megamul._inputs.spelling import unknown
from megamul._numbers.randomness import Randomness
from megamul._ring import sampling
from megamul._ring.evaluation import from_values, to_values
from megamul._ring.host import host_device
from megamul._ring.ring import ResidueRing
from megamul.fv import Parameters
from megamul_rtl.isa.layout import Words

PLAIN_MODULUS = 1024

_DEVIATION = 8 / math.sqrt(2 * math.pi)
"""The paper gives the Gaussian's width, s = 8."""


class _Set(NamedTuple):
    degree: int
    modulus_bits: int
    levels: int
    """Of multiplication. The paper's come from worst-case bounds on the noise."""


SETS = {"paper-4096": _Set(4096, 128, 1), "paper-16384": _Set(16_384, 512, 9), "test": _Set(64, 120, 1)}


@cache
def _ring_parameters(name: str) -> Parameters:
    """YASHE has FV's ring, moduli, errors and messages."""
    degree, bits, _ = SETS[name]
    return Parameters.cyclotomic(
        2 * degree, bits, plain_modulus=PLAIN_MODULUS, deviation=_DEVIATION, insecure=True
    )


@dataclass(frozen=True, eq=False, repr=False)
class UnderKey:
    """A key or a ciphertext."""

    _name: str
    _identity: str

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self._identity[:8]}: YASHE {self._name}, broken>"

    @property
    def _parameters(self) -> Parameters:
        return _ring_parameters(self._name)

    def _check_same_key(self, other: "UnderKey", what: str) -> None:
        if other._identity != self._identity:
            raise ValueError(
                f"{what} belong to different keys: {self._identity[:8]} and {other._identity[:8]}"
            )


@dataclass(frozen=True, eq=False, repr=False)
class SecretKey(UnderKey):
    """All that is needed to decrypt."""

    _f: Words


@dataclass(frozen=True, eq=False, repr=False)
class PublicKey(UnderKey):
    """All that is needed to encrypt and to multiply, and enough for an attacker to decrypt."""

    _h: Words
    _evaluation_key: Words
    """For each digit, its factor times f, plus an encryption of zero."""


def keygen(name: str, *, insecure: bool = False, seed: int | None = None) -> tuple[SecretKey, PublicKey]:
    """Make a pair of keys, which protect nothing.

    Args:
        name: ``"paper-4096"``, ``"paper-16384"`` or ``"test"``.
        insecure: Must be true.
        seed: Makes the keys repeatable. Otherwise the operating system supplies the randomness.
    """
    if name not in SETS:
        raise ValueError(unknown("parameter set", name, SETS))
    if not insecure:
        raise ValueError(
            "YASHE is broken by a subfield attack, and is here for comparison only; "
            "use megamul.fv, or pass insecure=True"
        )
    parameters, randomness = _ring_parameters(name), Randomness(seed, f"yashe {name} key")
    ring = ResidueRing(host_device(), parameters.index, parameters.primes)
    f, f_inverse = _invertible_secret(ring, randomness)
    g = ring.embed(PLAIN_MODULUS * sampling.ternary(randomness, ring.degree).astype(np.int64))
    (h,) = ring.multiply([g], f_inverse)

    factors = parameters._gadget.factors
    masks = [_error(ring, randomness) for _ in factors]
    addends = [ring.combine(f, factor, _error(ring, randomness)) for factor in factors]
    identity = _storage.fingerprint(h.astype("<u8").tobytes())
    return SecretKey(name, identity, f), PublicKey(
        name, identity, h, np.stack(ring.multiply(masks, h, addends))
    )


def _error(ring: ResidueRing, randomness: Randomness) -> Words:
    return ring.embed(sampling.gaussian(randomness, ring.degree, _DEVIATION))


def _invertible_secret(ring: ResidueRing, randomness: Randomness) -> tuple[Words, Words]:
    """f = 1 + t·f' for a ternary f', and its inverse, which is taken value by value."""
    while True:
        coefficients = PLAIN_MODULUS * sampling.ternary(randomness, ring.degree).astype(np.int64)
        coefficients[0] += 1
        f = ring.embed(coefficients)
        values = to_values(ring.device, f, ring.primes)
        if values.all():
            break
    rows = zip(values.tolist(), ring.primes, strict=True)
    inverses = np.array(
        [[int(gmpy2.invert(value, prime)) for value in row] for row, prime in rows], np.uint64
    )
    return f, from_values(ring.device, inverses, ring.primes)
