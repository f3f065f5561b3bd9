"""Encrypted bits as Python values, and the evaluator that keeps their noise in bounds."""

import hashlib
import operator
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, NoReturn, SupportsIndex, cast

import gmpy2
from gmpy2 import mpz

from megamul import Coprocessor
from megamul._chip.simulated import device_of
from megamul._files import storage as _storage
from megamul._files.storage import Location
from megamul._inputs.scalars import as_index
from megamul._numbers.randomness import Randomness
from megamul.gh._encryption import Encrypter, draw_noise_polynomial
from megamul.gh._keys import Ciphertext, KeyDomain, PublicKey
from megamul.gh._noise import Noise
from megamul.gh._recryption import Progress, Recrypter
from megamul.gh._rings import ChipRing

_EXPOSED_BITS = 64
"""Every modulus has hundreds of bits more, so no ciphertext is this short by chance."""


class _Gate(NamedTuple):
    """A polynomial in two bits: their sum, their product, or both added. Their noise follows it too."""

    adds: bool
    multiplies: bool

    def apply(self, a: Any, b: Any, times: Callable[[Any, Any], Any]) -> Any:
        if not self.multiplies:
            return a + b
        return a + b + times(a, b) if self.adds else times(a, b)


_XOR, _AND, _OR = _Gate(True, False), _Gate(False, True), _Gate(True, True)


class Evaluator:
    """Encrypts under one public key, and computes with the results on one coprocessor.

    It keeps what it derives from the key, so later operations take fewer cycles than the first.

    Args:
        seed: Makes the encryptions repeatable, and readable by whoever guesses it. Otherwise the operating
            system supplies the randomness.
        progress: Called during a Recrypt with the part of it done since the last call.
    """

    def __init__(
        self, chip: Coprocessor, key: PublicKey, *, seed: int | None = None, progress: Progress | None = None
    ) -> None:
        if not isinstance(key, PublicKey):
            raise TypeError(f"an Evaluator needs a PublicKey, not {type(key).__name__}")
        self._key = key
        self._parameters = parameters = key._domain.parameters
        self._device = device_of(chip)
        with self._device.operation(runs_programs=False):
            self._ring = ChipRing(self._device, key._domain.modulus)
            self._randomness = Randomness(None if seed is None else as_index(seed), "gh encryption")
            self._encrypter = Encrypter(self._ring, key._root, parameters.dimension)
            self._recrypter = Recrypter(self._ring, parameters, key._bases, key._selectors)
        self._history = b"" if seed is None else key.identity.encode()
        """With a seed, a digest of the key and of every bit encrypted so far."""
        self._progress = progress
        self._recrypts = 0

    @property
    def recrypts(self) -> int:
        """How many Recrypts have run, whether asked for or needed."""
        return self._recrypts

    def encrypt(self, bit: int) -> "Bit":
        """Encrypt 0 or 1."""
        with self._device.operation():
            return Bit(self, self._encrypt(_plain(bit), b"message"))

    def save(self, path: Location, bits: Iterable["Bit"]) -> None:
        """Write one or more bits to a binary file object, or in place of any file but a key."""
        with self._device.operation(runs_programs=False):
            ciphertexts = [ciphertext_of(bit, self._key._domain) for bit in bits]
            if not ciphertexts:
                raise ValueError("there are no bits to save")
            _storage.write(path, self._key._domain.ciphertext_record(ciphertexts))

    def load(self, path: Location) -> list["Bit"]:
        """The bits in a file or a binary file object, which must be under this key."""
        with self._device.operation(runs_programs=False):
            return [Bit(self, ciphertext) for ciphertext in self._key._domain.load_ciphertexts(path)]

    def _encrypt(self, bit: int, origin: bytes) -> Ciphertext:
        if self._history:
            self._history = hashlib.sha256(self._history + bytes([bit]) + origin).digest()
        u = draw_noise_polynomial(self._parameters, self._randomness.bound_to(self._history))
        noise = self._key._unit_noise.times(1 + 2 * self._parameters.most_noise_terms)
        return Ciphertext(self._encrypter.encrypt(bit, u), noise)

    def _hidden(self, result: Ciphertext, *inputs: Ciphertext) -> Ciphertext:
        """A result such as that of ``a & 0`` is a small integer, whose parity anyone can read."""
        if result.value.bit_length() > _EXPOSED_BITS:
            return result
        origin = b"".join(gmpy2.to_binary(each.value) for each in inputs)
        return self._encrypt(int(result.value.is_odd()), origin)

    def _recrypt(self, ciphertext: Ciphertext) -> Ciphertext:
        with self._device.operation():
            value = self._recrypter.recrypt(ciphertext.value, self._progress)
            self._recrypts += 1
            return self._hidden(Ciphertext(value, self._key._recrypted_noise), ciphertext)

    def _gate(self, gate: _Gate, a: "Bit", other: "Bit | int") -> "Bit":
        """Every bit stays clean enough to be recrypted. Two recrypted bits are clean enough for any gate.

        An input is recrypted in place, so that its other uses need not do it again.
        """
        with self._device.operation():
            b = other if isinstance(other, Bit) else self._constant(other)
            ciphertext_of(b, self._key._domain)  # refuses another key

            def noise() -> Noise:
                return cast(Noise, gate.apply(a._ciphertext.noise, b._ciphertext.noise, operator.mul))

            for noisier in sorted((a, b), key=lambda bit: -bit.noise_level):
                if noise().share >= self._parameters.noise_limit:
                    noisier._ciphertext = self._recrypt(noisier._ciphertext)
            x, y = a._ciphertext, b._ciphertext
            value = self._ring.reduce(gate.apply(x.value, y.value, self._multiply))
            return Bit(self, self._hidden(Ciphertext(value, noise()), x, y))

    def _constant(self, bit: int) -> "Bit":
        return Bit(self, Ciphertext(mpz(_plain(bit)), self._key._unit_noise))

    def _multiply(self, a: mpz, b: mpz) -> mpz:
        if min(a, b) <= 1:  # a plain 0 or 1
            return max(a, b) if min(a, b) else mpz(0)
        return self._ring.multiply(a, b)


class Bit:
    """An encrypted bit, from an ``Evaluator``.

    ``^``, ``&``, ``|`` and ``~`` give new bits, and recrypt their inputs first if they must. The other input
    may be a plain 0 or 1.
    """

    def __init__(self, evaluator: Evaluator, ciphertext: Ciphertext) -> None:
        self._evaluator = evaluator
        self._ciphertext = ciphertext

    @property
    def noise_level(self) -> float:
        """A bound on log2 of the noise over the modulus. Decryption needs it below −1."""
        return self._ciphertext.noise.level

    def recrypt(self) -> "Bit":
        """The same bit, with the noise that the key's Recrypt leaves."""
        return Bit(self._evaluator, self._evaluator._recrypt(self._ciphertext))

    def __xor__(self, other: "Bit | int") -> "Bit":
        return self._evaluator._gate(_XOR, self, other)

    def __and__(self, other: "Bit | int") -> "Bit":
        return self._evaluator._gate(_AND, self, other)

    def __or__(self, other: "Bit | int") -> "Bit":
        return self._evaluator._gate(_OR, self, other)

    def __invert__(self) -> "Bit":
        return self ^ 1

    __rxor__, __rand__, __ror__ = __xor__, __and__, __or__

    # Python's defaults would answer these two, and the answers would have nothing to do with the bits.
    def __bool__(self) -> NoReturn:
        raise TypeError("an encrypted bit has no truth value; use &, | and ~ in place of and, or, not and if")

    def __eq__(self, other: object) -> NoReturn:
        raise TypeError("encrypted bits cannot be compared with == or !=; use ~(a ^ b), or decrypt them")

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"<Bit under {self._evaluator._key.identity[:8]}, noise level {self.noise_level:.0f}>"


def ciphertext_of(bit: Bit, domain: KeyDomain) -> Ciphertext:
    """What a bit holds, once it is known to belong to these keys."""
    if not isinstance(bit, Bit):
        raise TypeError(f"expected an encrypted Bit, not {type(bit).__name__}")
    own = bit._evaluator._key._domain
    if cause := domain.mismatch(own.parameters, own.identity):
        raise ValueError(f"the bit is {cause}")
    return bit._ciphertext


def _plain(bit: SupportsIndex) -> int:
    value = as_index(bit)
    if value not in (0, 1):
        raise ValueError("a plain bit must be 0 or 1")
    return value
