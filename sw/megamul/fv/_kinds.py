"""What a file can hold, by the name that headers and messages use."""

from dataclasses import dataclass
from typing import TypeAlias

from megamul.fv._ciphertext import Ciphertext
from megamul.fv._keys import Keyed, PublicKey, RelinearisationKey, RotationKeys, SecretKey
from megamul.fv._parameters import Parameters


@dataclass(frozen=True, eq=False, repr=False)
class Plaintext(Keyed):
    """A message, for SEAL's files alone. It has no identity."""

    values: int | list[int]


Stored: TypeAlias = Parameters | Keyed

KINDS: dict[type, str] = {
    Parameters: "set of parameters",
    SecretKey: "secret key",
    PublicKey: "public key",
    RelinearisationKey: "relinearisation key",
    RotationKeys: "rotation key",
    Ciphertext: "ciphertext",
    Plaintext: "plaintext",
}


def parameters_of(item: Stored) -> Parameters:
    return item if isinstance(item, Parameters) else item.parameters
