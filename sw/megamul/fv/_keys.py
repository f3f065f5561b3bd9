"""Keys. Their polynomials are in coefficient form, with one row for each of the parameters' key primes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from megamul._files.locations import name_of
from megamul._files.storage import Location, Record
from megamul.fv import _files
from megamul.fv._files import Opened
from megamul.fv._parameters import Parameters
from megamul.fv._records import Fields, array_in, identity_in, record_of, residues_in
from megamul_rtl.isa.layout import Words


@dataclass(frozen=True, eq=False, repr=False)
class Keyed:
    """A key or a ciphertext.

    Attributes:
        identity: 32 hexadecimal digits that a set of keys shares with its ciphertexts, or None if unknown.
    """

    parameters: Parameters
    identity: str | None

    _KIND: ClassVar[str]

    def save(
        self, path: Location, *, format: str = "megamul", compression: str = "none", overwrite: bool = False
    ) -> None:
        """Write to a path or a binary file object, in the format ``"megamul"`` or ``"seal"``.

        SEAL's may have the ``compression`` ``"zstd"`` or ``"zlib"``. A secret key gets mode 0600. Without
        ``overwrite``, a key replaces no file, and a ciphertext replaces no key.
        """
        with _files.reserve(
            path, self._KIND, self.parameters, format=format, compression=compression, overwrite=overwrite
        ) as store:
            store(self._record())

    @classmethod
    def load(cls, path: Location, parameters: Parameters | str | None = None) -> Self:
        """Read a file in either format. SEAL's needs the ``parameters``, and megamul's is held to them."""
        given = Parameters.named(parameters) if isinstance(parameters, str) else parameters
        item = _files.read(path, [cls._KIND], (lambda _: given) if given else None).restore(cls._from_file)
        if given:
            given._check_same(f"the given set and {name_of(path)}", item.parameters)
        return item

    def _record(self) -> Record:
        return record_of(self._KIND, Fields.of(self.parameters), self.identity, self._arrays())

    def _arrays(self) -> dict[str, NDArray[Any]]:
        raise NotImplementedError

    @classmethod
    def _from_file(cls, opened: Opened) -> Self:
        return cls._from_arrays(Parameters._from_file(opened), identity_in(opened.record), opened)

    @classmethod
    def _from_arrays(cls, parameters: Parameters, identity: str | None, opened: Opened) -> Self:
        raise NotImplementedError

    def __repr__(self) -> str:
        owner = self.identity[:8] if self.identity else "an unknown key"
        return f"<{type(self).__name__} of {owner}: {self.parameters}>"


def shared_identity(what: str, parameters: Parameters, identity: str | None, other: Keyed) -> str | None:
    """The identity of both, as far as it is known. ``what`` names the two in the error if they differ."""
    parameters._check_same(what, other.parameters)
    if identity and other.identity and identity != other.identity:
        raise ValueError(f"{what} belong to different keys: {identity[:8]} and {other.identity[:8]}")
    return identity or other.identity


@dataclass(frozen=True, eq=False, repr=False)
class SecretKey(Keyed):
    """All that is needed to decrypt."""

    _coefficients: NDArray[np.int8]

    _KIND: ClassVar = "secret key"

    def _arrays(self) -> dict[str, NDArray[Any]]:
        return {"secret": self._coefficients.astype(np.int8)}

    @classmethod
    def _from_arrays(cls, parameters: Parameters, identity: str | None, opened: Opened) -> Self:
        secret = array_in(opened.record, "secret", np.int8, (parameters.degree,))
        if secret.min() < -1 or secret.max() > 1:
            raise ValueError("the secret's coefficients must be -1, 0 or 1")
        return cls(parameters, identity, secret)


@dataclass(frozen=True, eq=False, repr=False)
class PublicKey(Keyed):
    """All that is needed to encrypt."""

    _polynomials: Words
    """e − a·s, and a."""

    _KIND: ClassVar = "public key"

    def _arrays(self) -> dict[str, NDArray[Any]]:
        return {"polynomials": self._polynomials}

    @classmethod
    def _from_arrays(cls, parameters: Parameters, identity: str | None, opened: Opened) -> Self:
        return cls(parameters, identity, _pairs(parameters, opened, "polynomials"))


@dataclass(frozen=True, eq=False, repr=False)
class RelinearisationKey(Keyed):
    """Needed to multiply two ciphertexts. It may be published."""

    _polynomials: Words
    """For each digit a public key, whose first polynomial also holds the digit's factor times s²."""

    _KIND: ClassVar = "relinearisation key"

    def _arrays(self) -> dict[str, NDArray[Any]]:
        return {"polynomials": self._polynomials}

    @classmethod
    def _from_arrays(cls, parameters: Parameters, identity: str | None, opened: Opened) -> Self:
        digits = len(parameters._gadget.digits)
        return cls(parameters, identity, _pairs(parameters, opened, "polynomials", digits))


@dataclass(frozen=True, eq=False, repr=False)
class RotationKeys(Keyed):
    """Needed to move slots. They may be published."""

    _by_element: Mapping[int, Words]
    """For each Galois element g, the like of a relinearisation key with s(x^g) in place of s²."""

    _KIND: ClassVar = "rotation key"

    def _arrays(self) -> dict[str, NDArray[Any]]:
        return {f"element {element}": words for element, words in self._by_element.items()}

    @classmethod
    def _from_arrays(cls, parameters: Parameters, identity: str | None, opened: Opened) -> Self:
        names = {_galois_element(name, parameters.index): name for name in opened.record.arrays}
        if not names:
            raise ValueError("it holds no rotation key")
        digits = len(parameters._gadget.digits)
        return cls(
            parameters, identity, {g: _pairs(parameters, opened, name, digits) for g, name in names.items()}
        )


def _pairs(parameters: Parameters, opened: Opened, name: str, *counts: int) -> Words:
    return residues_in(opened.record, name, parameters.key_primes, parameters.degree, (*counts, 2))


def _galois_element(name: str, index: int) -> int:
    digits = name.removeprefix("element ")
    if not digits.isdecimal() or int(digits) >= index or math.gcd(int(digits), index) != 1:
        raise ValueError(f"{name!r} names no Galois element")
    return int(digits)
