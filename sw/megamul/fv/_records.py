"""What a file of either format holds, as plain fields and arrays: see docs/reference/file-format.md."""

from typing import Any, Protocol

import numpy as np
import pydantic
from numpy.typing import NDArray

from megamul._files.storage import Record
from megamul_rtl.isa.layout import Words

SCHEME = "fan-vercauteren"
PARAMETERS = "set of parameters"

MAX_DEGREE = 32_768
MAX_PRIMES = 64

_NO_IDENTITY = "0" * 32


class Settings(Protocol):
    """The fields of ``Parameters``, for the formats, which lie below it."""

    @property
    def index(self) -> int: ...
    @property
    def primes(self) -> tuple[int, ...]: ...
    @property
    def special_prime(self) -> int | None: ...
    @property
    def plain_modulus(self) -> int: ...
    @property
    def deviation(self) -> float: ...
    @property
    def digit_primes(self) -> int: ...


class Fields(pydantic.BaseModel, strict=True, extra="forbid"):
    """The same, as a file has them."""

    index: int
    primes: list[int]
    special_prime: int
    plain_modulus: int
    deviation: float
    digit_primes: int

    @classmethod
    def of(cls, settings: Settings) -> "Fields":
        fields = {name: getattr(settings, name) for name in cls.model_fields}
        fields |= {"primes": list(settings.primes), "special_prime": settings.special_prime or 0}
        return cls(**fields)


def record_of(kind: str, fields: Fields, identity: str | None, arrays: dict[str, NDArray[Any]]) -> Record:
    key = identity or _NO_IDENTITY
    return Record(scheme=SCHEME, kind=kind, parameters=fields.model_dump(), key=key, arrays=arrays)


def identity_in(record: Record) -> str | None:
    return None if record.key == _NO_IDENTITY else record.key


def array_in(record: Record, name: str, dtype: type, *shapes: tuple[int, ...]) -> NDArray[Any]:
    """Anyone can compute a checksum, so every value is checked."""
    array = record.arrays.get(name)
    if array is None or array.dtype != dtype or array.shape not in shapes:
        raise ValueError(f"{name!r} must be {np.dtype(dtype)} of shape {' or '.join(map(str, shapes))}")
    return np.require(array, requirements=["ALIGNED", "WRITEABLE"])  # as the arrays of a fresh key are


def residues_in(
    record: Record, name: str, primes: tuple[int, ...], degree: int, *counts: tuple[int, ...]
) -> Words:
    words = array_in(record, name, np.uint64, *((*count, len(primes), degree) for count in counts))
    if (words.max(axis=-1) >= np.array(primes, np.uint64)).any():
        raise ValueError(f"{name!r} has a residue that is not below its prime")
    return words
