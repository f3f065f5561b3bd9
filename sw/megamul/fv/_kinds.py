"""Whatever a file holds, for the command line."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeAlias

from numpy.typing import NDArray

from megamul._ring.host import host_device
from megamul.fv._ciphertext import Ciphertext
from megamul.fv._encoding import Encoder
from megamul.fv._files import Opened
from megamul.fv._keys import Keyed, PublicKey, RelinearisationKey, RotationKeys, SecretKey
from megamul.fv._parameters import Parameters


@dataclass(frozen=True, eq=False, repr=False)
class Plaintext(Keyed):
    """A message, for SEAL's files alone. It has no identity."""

    values: int | list[int]

    _KIND: ClassVar = "plaintext"

    def _arrays(self) -> dict[str, NDArray[Any]]:
        return {"coefficients": Encoder(self.parameters, host_device()).encode(self.values)}

    @classmethod
    def _from_arrays(cls, parameters: Parameters, identity: str | None, opened: Opened) -> Self:
        values = Encoder(parameters, host_device()).decode(opened.record.arrays["coefficients"])
        return cls(parameters, identity, values.tolist())


Stored: TypeAlias = Parameters | Keyed

_CLASSES: list[type[Stored]] = [
    Parameters, SecretKey, PublicKey, RelinearisationKey, RotationKeys, Ciphertext, Plaintext
]  # fmt: skip
KINDS: dict[type, str] = {each: each._KIND for each in _CLASSES}


def restore(opened: Opened) -> Stored:
    kind = next(each for each in _CLASSES if opened.record.kind == each._KIND)
    make: Callable[[Opened], Stored] = kind._from_file
    return opened.restore(make)


def parameters_of(item: Stored) -> Parameters:
    return item if isinstance(item, Parameters) else item.parameters
