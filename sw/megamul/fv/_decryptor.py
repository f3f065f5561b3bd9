"""Decryption: round(t/q·(c0 + c1·s)) modulo t."""

from megamul import Coprocessor
from megamul._chip.simulated import device_of
from megamul._ring import scaling
from megamul._ring.residues import Residues
from megamul._ring.ring import ResidueRing
from megamul.fv import _algorithms
from megamul.fv._arithmetic import turn_on
from megamul.fv._ciphertext import Ciphertext
from megamul.fv._encoding import Encoder, centred
from megamul.fv._keys import SecretKey, shared_identity
from megamul.fv._warnings import warn_if_measured_spent


class Decryptor:
    """Decrypts with one secret key on one coprocessor."""

    def __init__(self, chip: Coprocessor, key: SecretKey) -> None:
        with turn_on(device := device_of(chip)):
            if not isinstance(key, SecretKey):
                raise TypeError(f"a Decryptor needs a SecretKey, not {type(key).__name__}")
            self._key = key
            self._ring = ResidueRing(device, key.parameters.index, key.parameters.primes)
            self._encoder = Encoder(key.parameters, device)
            self._spectra: Residues | None = None

    def decrypt(self, ciphertext: Ciphertext, *, signed: bool = False) -> list[int]:
        """All slots, or all coefficients if there are none: in [0, t), or if ``signed`` in (−t/2, t/2].

        It measures the noise as it goes, and issues a ``NoiseWarning`` if the budget is spent.
        """
        with self._ring.device.operation():
            t, operands = self._key.parameters.plain_modulus, self._operands(ciphertext)
            plain, fraction = self._ring.run(_algorithms.decrypt, *operands, t, self._encoder.domain)
            is_own_key = bool(ciphertext.identity and self._key.identity)
            warn_if_measured_spent(scaling.budget_of(fraction), is_own_key=is_own_key)
            values = self._encoder.values(plain)
            return (centred(values, t) if signed else values).data.tolist()

    def noise_budget(self, ciphertext: Ciphertext) -> float:
        """Measure the bits that ``ciphertext.noise_budget`` predicts. Once spent, they read about 0."""
        with self._ring.device.operation():
            phase = self._ring.run(_algorithms.phase, *self._operands(ciphertext))
            return self._ring.over(phase.primes).noise_budget(phase, self._key.parameters.plain_modulus)

    def _operands(self, ciphertext: Ciphertext) -> tuple[list[Residues], Residues]:
        if not isinstance(ciphertext, Ciphertext):
            raise TypeError(f"expected a Ciphertext, not {type(ciphertext).__name__}")
        key, ring = self._key, self._ring
        shared_identity("the secret key and the ciphertext", key.parameters, key.identity, ciphertext)
        if ciphertext._stands_in:
            raise ValueError("a circuit cannot decrypt while it is being predicted")
        if self._spectra is None:
            self._spectra = ring.on_host().prepare(Residues(ring.primes, ring.embed(key._coefficients)))
        return list(ciphertext._polynomials), self._spectra
