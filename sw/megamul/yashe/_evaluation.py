"""What runs on the coprocessor. A ciphertext is one polynomial c, for which f·c is q·m/t and noise."""

from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from megamul import Coprocessor
from megamul._chip.simulated import device_of
from megamul._numbers.randomness import Randomness
from megamul._ring import sampling, scaling
from megamul._ring.products import product
from megamul._ring.residues import Domain, Residues
from megamul._ring.ring import ResidueRing, combination
from megamul._ring.rows import Polynomial
from megamul._ring.switching import switch_key
from megamul.fv._encoding import Encoder, Message, checked
from megamul.fv._warnings import NoiseWarning, warn, warn_if_measured_spent
from megamul.yashe._keys import PLAIN_MODULUS, SETS, PublicKey, SecretKey, UnderKey


@dataclass(frozen=True, eq=False, repr=False)
class Ciphertext(UnderKey):
    """A polynomial modulo x^n + 1 and 1,024, from an ``Evaluator``. Two can be added or multiplied."""

    _polynomial: Residues
    _level: int
    _evaluator: "Evaluator"

    def __add__(self, other: "Ciphertext") -> "Ciphertext":
        if not isinstance(other, Ciphertext):
            return NotImplemented
        ring = self._evaluator._ring
        with ring.device.operation():
            self._check_same_key(other, "the ciphertexts")
            total = ring.run(combination, [[1, self._polynomial], [1, other._polynomial]])
            return self._evaluator._ciphertext(total, max(self._level, other._level))

    def __mul__(self, other: "Ciphertext") -> "Ciphertext":
        if not isinstance(other, Ciphertext):
            return NotImplemented
        evaluator = self._evaluator
        with evaluator._ring.device.operation():
            self._check_same_key(other, "the ciphertexts")
            level, levels = max(self._level, other._level) + 1, SETS[self._name].levels
            if level > levels:
                cause = f"{self._name} is made for {levels}"
                warn(NoiseWarning(f"this product is at level {level}, and may not decrypt: {cause}"))
            scaled = evaluator._rmult(self._polynomial, other._polynomial)
            return evaluator._ciphertext(evaluator._key_switch(scaled), level)

    def __bool__(self) -> NoReturn:
        raise TypeError("a ciphertext has no truth value; decrypt it")


class Evaluator:
    """Encrypts under one key of this broken scheme, and computes with the results on one coprocessor.

    Args:
        seed: Makes the encryptions repeatable. Otherwise the operating system supplies the randomness.
    """

    def __init__(self, chip: Coprocessor, key: PublicKey, *, seed: int | None = None) -> None:
        with (device := device_of(chip)).operation(runs_programs=False):
            if not isinstance(key, PublicKey):
                raise TypeError(f"an Evaluator needs a YASHE PublicKey, not {type(key).__name__}")
            parameters, self._key = key._parameters, key
            self._ring = ResidueRing(device, parameters.index, parameters.primes)
            self._encoder = Encoder(parameters, device)
            host = self._ring.on_host()
            self._h = host.prepare(Residues(host.primes, key._h))
            self._evaluation_key = [
                [host.prepare(Residues(host.primes, part))] for part in key._evaluation_key
            ]
            self._randomness = Randomness(seed, "yashe encryption")

    def encrypt(self, message: Message) -> Ciphertext:
        """Encrypt a polynomial's coefficients, the constant term first, as q·m/t + e + h·s."""
        ring, parameters = self._ring, self._key._parameters
        with ring.device.operation():
            plain = self._encoder.polynomial(checked(parameters, message))
            randomness = self._randomness.bound_to(self._key._identity.encode(), np.array(plain.coefficients))
            s, e = (sampling.small_gaussian(randomness, ring.degree, parameters.deviation) for _ in range(2))
            return self._ciphertext(ring.run(_encryption, self._h, s, e, plain), 0)

    def _rmult(self, a: Residues, b: Residues) -> Residues:
        """t/q·a·b, rounded. It decrypts under f²."""
        ((scaled,), _) = self._ring.run(scaling.scaled_products, [[[a], [b]]], PLAIN_MODULUS)
        return scaled  # type: ignore[no-any-return]

    def _key_switch(self, c: Residues) -> Residues:
        """The scalar product of c's digits and the evaluation key. It decrypts under f again."""
        (switched,) = self._ring.run(switch_key, self._key._parameters._gadget, c, self._evaluation_key)
        return switched  # type: ignore[no-any-return]

    def _ciphertext(self, polynomial: Residues, level: int) -> Ciphertext:
        return Ciphertext(self._key._name, self._key._identity, polynomial, level, self)


class Decryptor:
    """Decrypts with one secret key on one coprocessor."""

    def __init__(self, chip: Coprocessor, key: SecretKey) -> None:
        with (device := device_of(chip)).operation(runs_programs=False):
            if not isinstance(key, SecretKey):
                raise TypeError(f"a Decryptor needs a YASHE SecretKey, not {type(key).__name__}")
            self._key = key
            self._ring = ResidueRing(device, key._parameters.index, key._parameters.primes)
            self._f = self._ring.on_host().prepare(Residues(self._ring.primes, key._f))

    def decrypt(self, ciphertext: Ciphertext) -> list[int]:
        """All n coefficients, in [0, 1024). It issues a ``NoiseWarning`` if the budget is spent."""
        with self._ring.device.operation():
            plain, fraction = self._ring.run(_decryption, self._operand(ciphertext), self._f)
            warn_if_measured_spent(scaling.budget_of(fraction))
            return list(plain.coefficients[0].tolist())

    def noise_budget(self, ciphertext: Ciphertext) -> float:
        """How often the noise could still double. Once it is spent, this reads about 0."""
        with self._ring.device.operation():
            phase = self._ring.run(_phase, self._operand(ciphertext), self._f)
            return self._ring.noise_budget(phase, PLAIN_MODULUS)

    def _operand(self, ciphertext: Ciphertext) -> Residues:
        if not isinstance(ciphertext, Ciphertext):
            raise TypeError(f"expected a YASHE Ciphertext, not {type(ciphertext).__name__}")
        self._key._check_same_key(ciphertext, "the secret key and the ciphertext")
        return ciphertext._polynomial


def _encryption(h: Polynomial, s: Polynomial, e: Polynomial, message: Polynomial) -> Polynomial:
    scaled, result = scaling.scale_up(message, h), Polynomial()
    for prime, row in h.items():
        masked = product(sampling.centre(s, prime), row).to(Domain.COEFFICIENTS)
        result[prime] = (masked + sampling.centre(e, prime) + scaled[prime]).settle()
    return result


def _phase(c: Polynomial, f: Polynomial) -> Polynomial:
    return {prime: product(row, f[prime]).to(Domain.COEFFICIENTS).settle() for prime, row in c.items()}


def _decryption(c: Polynomial, f: Polynomial) -> list[Polynomial]:
    phase = (product(row, f[prime]) for prime, row in c.items())
    return [{row.modulus: row} for row in scaling.scale_down(phase, list(c), PLAIN_MODULUS)]
