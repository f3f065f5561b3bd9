"""Decryption: the parity of [c·w], which is c·w − d·round(c·w/d)."""

import math

from gmpy2 import mpz

from megamul import Coprocessor
from megamul._chip.simulated import device_of
from megamul._files.storage import Location
from megamul.gh._evaluator import Bit, ciphertext_of
from megamul.gh._keys import SecretKey
from megamul.gh._rings import ChipRing, Expansions

_PLACES_BELOW_FRESH_NOISE = 64


class Decryptor:
    """Decrypts with one secret key on one coprocessor."""

    def __init__(self, chip: Coprocessor, key: SecretKey) -> None:
        if not isinstance(key, SecretKey):
            raise TypeError(f"a Decryptor needs a SecretKey, not {type(key).__name__}")
        self._device = device_of(chip)
        self._domain = key._domain
        self._secret = abs(key._secret)  # the sign changes neither a parity nor a size
        self._places = key._domain.parameters.coefficient_bits + _PLACES_BELOW_FRESH_NOISE
        self._expand: Expansions | None = None

    def decrypt(self, bit: Bit) -> int:
        """0 or 1."""
        with self._device.operation():
            return self._open(ciphertext_of(bit, self._domain).value)[0]

    def decrypt_file(self, path: Location) -> list[int]:
        """The bits in a file or a binary file object. This needs no public key."""
        with self._device.operation():
            return [self._open(ciphertext.value)[0] for ciphertext in self._domain.load_ciphertexts(path)]

    def noise_level(self, bit: Bit) -> float:
        """Measure log2 of the noise over the modulus: what ``bit.noise_level`` is a bound on."""
        with self._device.operation():
            return self._open(ciphertext_of(bit, self._domain).value)[1]

    def _open(self, c: mpz) -> tuple[int, float]:
        """The bit and its noise level. As w and d are odd, the bit is the parity of c + round(c·w/d)."""
        with self._device.operation():
            if not self._expand:
                ring = ChipRing(self._device, self._domain.modulus)
                self._expand = ring.expansions([self._secret], self._places)
            (quotient,) = self._expand(c)
            nearest = (quotient >> self._places - 1) + 1 >> 1
            distance = int(abs(quotient - (nearest << self._places)))
            return c.is_odd() ^ int(nearest.is_odd()), math.log2(max(distance, 1)) - self._places
