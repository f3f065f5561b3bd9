"""Keys and ciphertexts, and how they are stored. docs/reference/file-format.md lists the fields."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from gmpy2 import mpz

from megamul._files import storage as _storage
from megamul._files.storage import FileError, Location, Record
from megamul.gh._noise import Noise
from megamul.gh._parameters import SETS, Parameters

_SCHEME = "gentry-halevi"


@dataclass(frozen=True, repr=False)
class Ciphertext:
    value: mpz
    noise: Noise


@dataclass(frozen=True, repr=False)
class KeyDomain:
    """What a pair of keys and all its ciphertexts have in common."""

    parameters: Parameters
    identity: str
    modulus: mpz

    @classmethod
    def of(cls, parameters: Parameters, modulus: mpz, root: mpz) -> Self:
        parts = (number.to_bytes(-(-number.bit_length() // 8), "little") for number in (modulus, root))
        return cls(parameters, _storage.fingerprint(*parts), modulus)

    def mismatch(self, parameters: Parameters, identity: str) -> str | None:
        """Why a ciphertext with these marks does not belong here, if it does not."""
        if parameters != self.parameters:
            return f"encrypted with the parameters {parameters.name}, but the key has {self.parameters.name}"
        if identity != self.identity:
            return f"encrypted under another key: {identity[:8]}, not {self.identity[:8]}"
        return None

    def record(
        self, kind: str, integers: Mapping[str, Sequence[mpz]], noises: Sequence[Noise] = ()
    ) -> Record:
        return Record(
            scheme=_SCHEME,
            kind=kind,
            parameters=dataclasses.asdict(self.parameters),
            key=self.identity,
            integers=integers,
            arrays={"noise": np.array([(noise.peak, noise.share) for noise in noises])} if noises else {},
        )

    def ciphertext_record(self, bits: Sequence[Ciphertext]) -> Record:
        return self.record("ciphertext", {"bits": [bit.value for bit in bits]}, [bit.noise for bit in bits])

    def load_ciphertexts(self, path: Location) -> list[Ciphertext]:
        file = _CheckedRecord(path, "ciphertext")
        if cause := self.mismatch(file.parameters, file.identity):
            raise FileError(path, cause)
        values = file.residues("bits", None, self.modulus)
        return [Ciphertext(*bit) for bit in zip(values, file.noises(len(values)), strict=True)]


class _Key:
    _domain: KeyDomain

    @property
    def parameters(self) -> str:
        """The name of the parameter set."""
        return self._domain.parameters.name

    @property
    def identity(self) -> str:
        """32 hexadecimal digits that the two keys of a pair share with their ciphertexts."""
        return self._domain.identity

    def save(self, path: Location, *, overwrite: bool = False) -> None:
        """Write the key to a path or a binary file object.

        Without ``overwrite``, a file that exists is a ``FileExistsError``.
        """
        _storage.write(path, self._record(), overwrite=overwrite)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.identity[:8]}, {self.parameters}>"

    def _record(self) -> Record:
        raise NotImplementedError


@dataclass(frozen=True, repr=False)
class PublicKey(_Key):
    """All that is needed to encrypt, compute and recrypt. It comes from ``keygen`` or ``load``."""

    _domain: KeyDomain
    _root: mpz
    _bases: Sequence[mpz]
    _selectors: Sequence[mpz]
    _unit_noise: Noise
    _recrypted_noise: Noise

    @classmethod
    def load(cls, path: Location) -> Self:
        file = _CheckedRecord(path, "public key")
        parameters, d = file.parameters, file.modulus()
        (root,) = file.residues("root", 1, d)
        domain = KeyDomain.of(parameters, d, root)
        if domain.identity != file.identity:
            raise FileError(path, "malformed: the key's identity is not that of its modulus and root")
        bases = file.residues("bases", parameters.blocks, d)
        selectors = file.residues("selectors", parameters.blocks * parameters.selectors, d)
        unit, recrypted = file.noises(2)
        if not recrypted.sustains(parameters.noise_limit):
            raise FileError(path, "malformed: its Recrypt would leave no room for a gate")
        return cls(domain, root, bases, selectors, unit, recrypted)

    def _record(self) -> Record:
        integers = {
            "modulus": [self._domain.modulus],
            "root": [self._root],
            "bases": self._bases,
            "selectors": self._selectors,
        }
        return self._domain.record("public key", integers, [self._unit_noise, self._recrypted_noise])


@dataclass(frozen=True, repr=False)
class SecretKey(_Key):
    """All that is needed to decrypt. It comes from ``keygen`` or ``load``, and is saved with mode 0600."""

    _domain: KeyDomain
    _secret: mpz

    @classmethod
    def load(cls, path: Location) -> Self:
        file = _CheckedRecord(path, "secret key")
        d = file.modulus()
        (secret,) = file.integers("secret", 1)
        if secret.is_even() or 2 * abs(secret) > d:
            raise FileError(path, "malformed: the secret must be odd and below half the modulus")
        return cls(KeyDomain(file.parameters, file.identity, d), secret)

    def _record(self) -> Record:
        return self._domain.record(
            "secret key", {"modulus": [self._domain.modulus], "secret": [self._secret]}
        )


class _CheckedRecord:
    """A stored record, whose values are checked as they are taken. Anyone can compute a checksum."""

    def __init__(self, path: Location, kind: str) -> None:
        self._path = path
        self._record = record = _storage.read(path, _SCHEME, kind)
        known = [each for each in SETS.values() if dataclasses.asdict(each) == record.parameters]
        if not known:
            raise FileError(path, f"its parameters are none of the sets {', '.join(SETS)}")
        self.parameters = known[0]
        self.identity = record.key

    def integers(self, name: str, count: int | None) -> Sequence[mpz]:
        values = self._record.integers.get(name, ())
        if not values or count not in (None, len(values)):
            wanted = count or "1 or more"
            raise FileError(self._path, f"malformed: {name!r} must hold {wanted} numbers, not {len(values)}")
        return values

    def modulus(self) -> mpz:
        (d,) = self.integers("modulus", 1)
        n, t = self.parameters.dimension, self.parameters.coefficient_bits
        if not d:
            raise FileError(self._path, "malformed: the modulus is zero")
        if d < 3 or d.is_even() or d.bit_length() > n * (t + n.bit_length()):
            raise FileError(self._path, "malformed: no key with these parameters has such a modulus")
        return d

    def residues(self, name: str, count: int | None, modulus: mpz) -> Sequence[mpz]:
        values = self.integers(name, count)
        if not all(0 <= value < modulus for value in values):
            raise FileError(self._path, f"malformed: {name!r} is not reduced modulo the key's modulus")
        return values

    def noises(self, count: int) -> list[Noise]:
        rows = self._record.arrays.get("noise", np.empty(0))
        if rows.shape == (count, 2):
            noises = [Noise(*row) for row in rows.tolist()]
            if all(
                0 < each.peak < math.inf and 0 < each.share < self.parameters.noise_limit for each in noises
            ):
                return noises
        raise FileError(self._path, "malformed: its noise bounds are missing or out of range")
