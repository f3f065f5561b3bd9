"""Keys. Their polynomials are in coefficient form, with one row for each of the parameters' key primes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from megamul._files.storage import Location
from megamul.fv._parameters import Parameters
from megamul_rtl.isa.layout import Words


@dataclass(frozen=True, eq=False, repr=False)
class Keyed:
    """A key or a ciphertext.

    Attributes:
        identity: 32 hexadecimal digits that a set of keys shares with its ciphertexts, or None if unknown.
    """

    parameters: Parameters
    identity: str | None

    def save(self, path: Location, *, format: str = "megamul", overwrite: bool = False) -> None:
        """Write a file in the format ``"megamul"`` or ``"seal"``. A secret key gets mode 0600.

        Without ``overwrite``, a key replaces no file, and a ciphertext replaces no key.
        """
        from megamul.fv import _files

        _files.write(path, self, format, overwrite=overwrite)

    @classmethod
    def load(cls, path: Location, parameters: Parameters | str | None = None) -> Self:
        """Read a file in either format. SEAL's needs the ``parameters``, and megamul's is held to them."""
        from megamul.fv import _files

        return _files.load(path, cls, parameters)[0]

    def __repr__(self) -> str:
        owner = self.identity[:8] if self.identity else "an unknown key"
        return f"<{type(self).__name__} of {owner}: {self.parameters}>"


def shared_identity(what: str, parameters: Parameters, identity: str | None, other: Keyed) -> str | None:
    """The identity of both, as far as it is known. ``what`` names the two in the error if they differ."""
    if other.parameters != parameters:
        same_text = str(other.parameters) == str(parameters)
        detail = "their primes, digits or deviation" if same_text else f"{parameters}; and {other.parameters}"
        raise ValueError(f"{what} have different parameters: {detail}")
    if identity and other.identity and identity != other.identity:
        raise ValueError(f"{what} belong to different keys: {identity[:8]} and {other.identity[:8]}")
    return identity or other.identity


@dataclass(frozen=True, eq=False, repr=False)
class SecretKey(Keyed):
    """All that is needed to decrypt."""

    _coefficients: NDArray[np.int8]


@dataclass(frozen=True, eq=False, repr=False)
class PublicKey(Keyed):
    """All that is needed to encrypt."""

    _polynomials: Words
    """e − a·s, and a."""


@dataclass(frozen=True, eq=False, repr=False)
class RelinearisationKey(Keyed):
    """Needed to multiply two ciphertexts. It may be published."""

    _polynomials: Words
    """For each digit a public key, whose first polynomial also holds the digit's factor times s²."""


@dataclass(frozen=True, eq=False, repr=False)
class RotationKeys(Keyed):
    """Needed to move slots. They may be published."""

    _by_element: Mapping[int, Words]
    """For each Galois element g, the like of a relinearisation key with s(x^g) in place of s²."""
