"""Key generation, on the host: the lattice, the secret as a sparse subset sum, and its selectors."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import gmpy2
import numpy as np
from gmpy2 import mpz
from numpy.typing import NDArray

from megamul._inputs.scalars import as_index
from megamul._numbers.randomness import Randomness
from megamul.gh._encryption import Encrypter, Polynomial, draw_noise_polynomial
from megamul.gh._keys import KeyDomain, PublicKey, SecretKey
from megamul.gh._lattice import Lattice, draw_lattice
from megamul.gh._noise import Noise
from megamul.gh._parameters import Parameters, named
from megamul.gh._recryption import Circuit, Progress, pairs
from megamul.gh._rings import GmpRing

_REHEARSALS = 32
_MARGIN = 2.0**5  # over the worst rehearsal: two more standard deviations. More, and most toy keys would fail
_ATTEMPTS = 20

_AtRoots: TypeAlias = NDArray[np.complex128]


def keygen(
    parameters: str, *, seed: int | None = None, progress: Progress | None = None
) -> tuple[PublicKey, SecretKey]:
    """Make a pair of keys. No parameter set gives real security.

    Args:
        parameters: ``"test"``, ``"toy"`` or ``"small"``.
        seed: Makes the keys repeatable, and known to whoever guesses it. Otherwise the operating system
            supplies the randomness.
        progress: Called with the part of the work done since the last call. The parts add up to 1.
    """
    return make_keys(
        named(parameters), Randomness(None if seed is None else as_index(seed), "gh keys"), progress
    )


def make_keys(
    parameters: Parameters, randomness: Randomness, progress: Progress | None = None
) -> tuple[PublicKey, SecretKey]:
    lattice = draw_lattice(parameters, randomness)
    chosen = [int(randomness.below(parameters.block_size)) for _ in range(parameters.blocks)]
    bases = _draw_bases(parameters, lattice, chosen, randomness)
    names = pairs(parameters)
    bits = [int(a in names[index]) for index in chosen for a in range(parameters.selectors)]
    polynomials, unit, recrypted = _draw_selector_noise(parameters, lattice, bits, randomness)

    encrypter = Encrypter(GmpRing(lattice.modulus), lattice.root, parameters.dimension, len(bits))
    selectors = []
    for bit, u in zip(bits, polynomials, strict=True):
        selectors.append(encrypter.encrypt(bit, u))
        if progress:
            progress(1 / len(bits))
    domain = KeyDomain.of(parameters, lattice.modulus, lattice.root)
    public = PublicKey(domain, lattice.root, bases, selectors, unit, recrypted)
    return public, SecretKey(domain, lattice.secret)


def _draw_bases(
    parameters: Parameters, lattice: Lattice, chosen: Sequence[int], randomness: Randomness
) -> list[mpz]:
    """The first element x of each block, such that the chosen elements x·R^i add up to the secret."""
    d = lattice.modulus
    *shifts, last_shift = (index * parameters.ratio_bits for index in chosen)
    bases = [randomness.below(d) for _ in shifts]
    rest = lattice.secret - sum(x << shift for x, shift in zip(bases, shifts, strict=True))
    return [*bases, rest * gmpy2.invert(mpz(1) << last_shift, d) % d]


def _draw_selector_noise(
    parameters: Parameters, lattice: Lattice, bits: Sequence[int], randomness: Randomness
) -> tuple[list[Polynomial], Noise, Noise]:
    """Each selector's u, and the noise of the constant 1 and of a recrypted bit.

    A draw is kept only if any gate on two recrypted bits can be recrypted again.
    """
    weights = 1 / abs(_at_roots(np.array(lattice.generator, float)))
    unit = Noise(1.0, _round_up(weights.mean()))
    for _ in range(_ATTEMPTS):
        polynomials = [draw_noise_polynomial(parameters, randomness) for _ in bits]
        selectors = [bit + 2 * _at_roots(u) for bit, u in zip(bits, polynomials, strict=True)]
        seen = [np.abs(a) for a in _rehearse(parameters, selectors, randomness)]
        peak, share = max(a.max() for a in seen), max((a * weights).mean() for a in seen)
        recrypted = Noise(_round_up(_MARGIN * peak), _round_up(_MARGIN * share))
        if recrypted.sustains(parameters.noise_limit):
            return polynomials, unit, recrypted
    raise ValueError(f"the parameter set {parameters.name} leaves too little room for noise to bootstrap")


def _rehearse(
    parameters: Parameters, selectors: Sequence[_AtRoots], randomness: Randomness
) -> Iterable[_AtRoots]:
    """Run Recrypt's circuit on the selectors' noise alone, with random summands.

    The worst case over all summands is far above what ever occurs, and would allow no gate.
    """
    circuit = Circuit(_Pointwise(), parameters, selectors)
    for _ in range(_REHEARSALS):
        summands = randomness.words(parameters.blocks * parameters.block_size) % (2 << parameters.precision)
        yield circuit.evaluate(summands.reshape(parameters.blocks, -1).tolist())


def _at_roots(coefficients: NDArray[Any]) -> _AtRoots:
    """A real polynomial at one of each conjugate pair of roots of x^n + 1."""
    n = len(coefficients)
    return np.fft.rfft(coefficients, 2 * n)[1::2]


class _Pointwise:
    def transform(self, number: _AtRoots) -> _AtRoots:
        return number

    def sum_of_products(self, terms: Iterable[tuple[_AtRoots, _AtRoots]]) -> Any:
        return sum(a * b for a, b in terms)


def _round_up(value: float) -> float:
    """To a power of two, so that the public key says little about the secret one."""
    return 2.0 ** math.ceil(math.log2(value))
