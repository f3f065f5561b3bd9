"""Key generation, on the host."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from megamul._files import storage as _storage
from megamul._inputs.scalars import as_index
from megamul._numbers.randomness import Randomness
from megamul._ring import sampling
from megamul._ring.host import host_device
from megamul._ring.residues import Domain, Residues
from megamul._ring.ring import ResidueRing
from megamul.fv._keys import PublicKey, RelinearisationKey, RotationKeys, SecretKey
from megamul.fv._parameters import Parameters
from megamul.fv._rotation import SWAP, galois_element, powers_of_two, row_slots
from megamul_rtl.isa.layout import Words


class Keys(NamedTuple):
    """What ``keygen`` makes. Parameters with a single prime have no relinearisation key."""

    secret: SecretKey
    public: PublicKey
    relinearisation: RelinearisationKey | None
    rotation: RotationKeys | None


def keygen(
    parameters: Parameters | str, *, rotations: Iterable[int] | Literal["all"] = (), seed: int | None = None
) -> Keys:
    """Make a set of keys.

    Args:
        parameters: A parameter set, or its name.
        rotations: The steps to make rotation keys for, where 0 swaps the rows. ``"all"`` is 0 and the powers
            of two in both directions, from which any rotation can be put together.
        seed: Makes the keys repeatable, and only as secret as the seed. Otherwise the operating system
            supplies the randomness.
    """
    if not isinstance(parameters, Parameters):
        parameters = Parameters.named(parameters)
    elements = _galois_elements(parameters, rotations)
    primes, degree = parameters.key_primes, parameters.degree
    ring = ResidueRing(host_device(), parameters.index, primes)
    # One seed must never give two keys that share a secret, a mask or an error, unless they are the same key.
    label = f"fv {dataclasses.astuple(parameters)[:-1]}"
    secret = sampling.ternary(Randomness(seed, f"{label} secret"), degree)
    s, minus_s = ring.embed(secret), ring.prepare(Residues(primes, ring.embed(-secret)))

    def encryptions(purpose: str, factors: Sequence[int], hidden: Words) -> Words:
        """A pair (e − a·s + factor·``hidden``, a) for each factor."""
        randomness = Randomness(seed, f"{label} {purpose}")
        masks = [sampling.uniform(randomness, primes, degree) for _ in factors]
        errors = (ring.embed(sampling.gaussian(randomness, degree, parameters.deviation)) for _ in factors)
        addends = [ring.combine(hidden, factor, error) for factor, error in zip(factors, errors, strict=True)]
        return np.stack([ring.multiply(masks, minus_s, addends), masks], axis=1)

    (public,) = encryptions("public key", [0], s)
    identity = _storage.fingerprint(public.astype("<u8").tobytes())
    factors, relinearisation = parameters._gadget.factors, None
    if parameters._relinearises:
        (square,) = ring.multiply([ring.embed(-secret)], minus_s)
        relinearisation = RelinearisationKey(parameters, identity, encryptions("square", factors, square))
    turned = (ring.substitute(Residues(primes, s), g, Domain.COEFFICIENTS) for g in elements)
    rotation = {
        g: encryptions(f"rotation {g}", factors, ring.coefficients(hidden))
        for g, hidden in zip(elements, turned, strict=True)
    }
    return Keys(
        SecretKey(parameters, identity, secret),
        PublicKey(parameters, identity, public),
        relinearisation,
        RotationKeys(parameters, identity, rotation) if rotation else None,
    )


def _galois_elements(parameters: Parameters, rotations: Iterable[int] | str) -> list[int]:
    if isinstance(rotations, str):
        if rotations != "all":
            raise ValueError(f'rotations must be a list of steps or "all", not {rotations!r}')
        rotations = [SWAP, *(sign * power for power in powers_of_two(parameters) for sign in (1, -1))]
    # A matrix as wide as a row asks for a whole turn to the right, which needs no key.
    needed = (steps for steps in map(as_index, rotations) if steps != -row_slots(parameters))
    return sorted({galois_element(parameters, steps) for steps in needed})
