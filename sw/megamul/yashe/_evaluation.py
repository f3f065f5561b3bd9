"""What runs on the coprocessor. A ciphertext is one polynomial c, for which f·c is q·m/t and noise."""

import warnings
from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from megamul import Coprocessor
from megamul._chip.simulated import device_of
from megamul._numbers.randomness import Randomness
from megamul._ring import scaling
from megamul._ring.ring import Ring
from megamul._ring.switching import KeySwitch
from megamul.fv import NoiseWarning
from megamul.fv._encoding import Encoder, Message
from megamul.yashe._keys import PLAIN_MODULUS, SETS, Keyed, PublicKey, SecretKey, error
from megamul_rtl.isa.layout import Words


@dataclass(frozen=True, eq=False, repr=False)
class Ciphertext(Keyed):
    """A polynomial modulo x^n + 1 and 1,024, from an ``Evaluator``. Two can be added or multiplied."""

    _polynomial: Words
    _level: int
    _evaluator: "Evaluator"

    def __add__(self, other: "Ciphertext") -> "Ciphertext":
        if not isinstance(other, Ciphertext):
            return NotImplemented
        self._check_same_key(other, "the ciphertexts")
        ring = self._evaluator._ring
        with ring.device.operation():
            total = ring.combine(other._polynomial, 1, self._polynomial)
        return self._evaluator._ciphertext(total, max(self._level, other._level))

    def __mul__(self, other: "Ciphertext") -> "Ciphertext":
        if not isinstance(other, Ciphertext):
            return NotImplemented
        self._check_same_key(other, "the ciphertexts")
        evaluator, level, levels = (
            self._evaluator,
            max(self._level, other._level) + 1,
            SETS[self._name].levels,
        )
        if level > levels:
            warnings.warn(
                f"this product is at level {level}, and may not decrypt: {self._name} is made for {levels}",
                NoiseWarning,
                stacklevel=2,
            )
        with evaluator._ring.device.operation():
            product = evaluator._key_switch(evaluator._rmult(self._polynomial, other._polynomial))
        return evaluator._ciphertext(product, level)

    def __bool__(self) -> NoReturn:
        raise TypeError("a ciphertext has no truth value; decrypt it")


class Evaluator:
    """Encrypts under one key of this broken scheme, and computes with the results on one coprocessor.

    Args:
        seed: Makes the encryptions repeatable. Otherwise the operating system supplies the randomness.
    """

    def __init__(self, chip: Coprocessor, key: PublicKey, *, seed: int | None = None) -> None:
        if not isinstance(key, PublicKey):
            raise TypeError(f"an Evaluator needs a YASHE PublicKey, not {type(key).__name__}")
        parameters = key._parameters
        self._key = key
        self._ring = Ring(device_of(chip), parameters.index, parameters.primes)
        self._encoder = Encoder(parameters, device_of(chip))
        self._h = self._ring.prepare(key._h)
        self._switch = KeySwitch(self._ring, parameters._gadget, key._evaluation_key[:, np.newaxis])
        self._randomness = Randomness(seed, "yashe encryption")

    def encrypt(self, message: Message) -> Ciphertext:
        """Encrypt a polynomial's coefficients, the constant term first, as q·m/t + e + h·s."""
        ring = self._ring
        with ring.device.operation():
            plain = self._encoder.encode(message)
            s, e = (error(ring, self._randomness) for _ in range(2))
            (zero,) = ring.multiply([s], self._h, [e])
            return self._ciphertext(scaling.scale_up(ring, plain, PLAIN_MODULUS, plus=zero), 0)

    def _rmult(self, a: Words, b: Words) -> Words:
        """t/q·a·b, rounded. It decrypts under f²."""
        return scaling.scaled_product(self._ring, [a], [b], PLAIN_MODULUS)[0]

    def _key_switch(self, c: Words) -> Words:
        """The scalar product of c's digits and the evaluation key. It decrypts under f again."""
        return self._switch.apply(c)[0]

    def _ciphertext(self, polynomial: Words, level: int) -> Ciphertext:
        return Ciphertext(self._key._name, self._key._identity, polynomial, level, self)


class Decryptor:
    """Decrypts with one secret key on one coprocessor."""

    def __init__(self, chip: Coprocessor, key: SecretKey) -> None:
        if not isinstance(key, SecretKey):
            raise TypeError(f"a Decryptor needs a YASHE SecretKey, not {type(key).__name__}")
        self._key = key
        self._ring = Ring(device_of(chip), key._parameters.index, key._parameters.primes)
        self._f = self._ring.prepare(key._f)

    def decrypt(self, ciphertext: Ciphertext) -> list[int]:
        """All n coefficients, in [0, 1024)."""
        with self._ring.device.operation():
            return list(scaling.scale_down(self._ring, self._phase(ciphertext), PLAIN_MODULUS).tolist())

    def noise_budget(self, ciphertext: Ciphertext) -> float:
        """How often the noise could still double. Once it is spent, this reads about 0."""
        with self._ring.device.operation():
            return scaling.noise_budget(self._ring, self._phase(ciphertext), PLAIN_MODULUS)

    def _phase(self, ciphertext: Ciphertext) -> Words:
        if not isinstance(ciphertext, Ciphertext):
            raise TypeError(f"expected a YASHE Ciphertext, not {type(ciphertext).__name__}")
        self._key._check_same_key(ciphertext, "the secret key and the ciphertext")
        return self._ring.multiply([ciphertext._polynomial], self._f)[0]
