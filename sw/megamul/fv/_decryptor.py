"""Decryption: round(t/q·(c0 + c1·s)) modulo t."""

from functools import cached_property

from megamul import Coprocessor
from megamul._chip.simulated import device_of
from megamul._ring import scaling
from megamul._ring.ring import Prepared, Ring
from megamul.fv._ciphertext import Ciphertext
from megamul.fv._encoding import Encoder, centred
from megamul.fv._keys import SecretKey, shared_identity
from megamul_rtl.isa.layout import Words


class Decryptor:
    """Decrypts with one secret key on one coprocessor."""

    def __init__(self, chip: Coprocessor, key: SecretKey) -> None:
        if not isinstance(key, SecretKey):
            raise TypeError(f"a Decryptor needs a SecretKey, not {type(key).__name__}")
        self._key = key
        self._ring = Ring(device_of(chip), key.parameters.index, key.parameters.primes)
        self._encoder = Encoder(key.parameters, device_of(chip))

    def decrypt(self, ciphertext: Ciphertext, *, signed: bool = False) -> list[int]:
        """All slots, or all coefficients if there are none: in [0, t), or if ``signed`` in (−t/2, t/2]."""
        t = self._key.parameters.plain_modulus
        with self._ring.device.operation():
            values = self._encoder.decode(scaling.scale_down(self._ring, self._phase(ciphertext), t))
        return list((centred(values, t) if signed else values).tolist())

    def noise_budget(self, ciphertext: Ciphertext) -> float:
        """Measure the bits that ``ciphertext.noise_budget`` predicts. Once spent, they read about 0."""
        with self._ring.device.operation():
            return scaling.noise_budget(
                self._ring, self._phase(ciphertext), self._key.parameters.plain_modulus
            )

    def _phase(self, ciphertext: Ciphertext) -> Words:
        """The ciphertext as a polynomial in s, by Horner's rule."""
        if not isinstance(ciphertext, Ciphertext):
            raise TypeError(f"expected a Ciphertext, not {type(ciphertext).__name__}")
        shared_identity(
            "the secret key and the ciphertext", self._key.parameters, self._key.identity, ciphertext
        )
        if ciphertext._stands_in:
            raise ValueError("a circuit cannot decrypt while it is being predicted")
        phase: Words = ciphertext._polynomials[-1]
        for part in ciphertext._polynomials[-2::-1]:
            (phase,) = self._ring.multiply([phase], self._secret, [part])
        return phase

    @cached_property
    def _secret(self) -> Prepared:
        return self._ring.prepare(self._ring.embed(self._key._coefficients))
