"""Parameters, keys and ciphertexts in megamul's own format: see docs/reference/file-format.md."""

import math
from typing import Any

import numpy as np
import pydantic
from numpy.typing import NDArray

from megamul._files.storage import FileError, Location, Record
from megamul.fv._ciphertext import Ciphertext
from megamul.fv._keys import PublicKey, RelinearisationKey, RotationKeys, SecretKey
from megamul.fv._kinds import KINDS, Stored, parameters_of
from megamul.fv._parameters import Parameters
from megamul_rtl.isa.layout import Words

SCHEME = "fan-vercauteren"

_NO_IDENTITY = "0" * 32


class _Fields(pydantic.BaseModel, strict=True, extra="forbid"):
    index: int
    primes: list[int]
    special_prime: int
    plain_modulus: int
    deviation: float
    digit_primes: int


def to_record(item: Stored) -> Record:
    arrays: dict[str, NDArray[Any]] = {}
    if isinstance(item, SecretKey):
        arrays = {"secret": item._coefficients.astype(np.int8)}
    elif isinstance(item, PublicKey | RelinearisationKey):
        arrays = {"polynomials": item._polynomials}
    elif isinstance(item, RotationKeys):
        arrays = {f"element {element}": words for element, words in item._by_element.items()}
    elif isinstance(item, Ciphertext):
        arrays = {"polynomials": item._polynomials, "noise_budget": np.array([item.noise_budget], float)}
    parameters = parameters_of(item)
    fields = {name: getattr(parameters, name) for name in _Fields.model_fields}
    return Record(
        scheme=SCHEME,
        kind=KINDS[type(item)],
        parameters={
            **fields,
            "primes": list(parameters.primes),
            "special_prime": fields["special_prime"] or 0,
        },
        key=(None if isinstance(item, Parameters) else item.identity) or _NO_IDENTITY,
        arrays=arrays,
    )


def from_record(path: Location, record: Record) -> Stored:
    """Anyone can compute a checksum, so every value is checked."""
    try:
        return _checked(record)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise FileError(path, f"malformed: the parameter {first['loc'][0]!r}: {first['msg']}") from None
    except ValueError as error:
        raise FileError(path, f"malformed: {error}") from None


def _checked(record: Record) -> Stored:
    # Whoever wrote an insecure set has asked for it already.
    parameters = Parameters(**_Fields.model_validate(record.parameters).model_dump(), insecure=True)
    identity = None if record.key == _NO_IDENTITY else record.key
    degree, key_primes = parameters.degree, parameters.key_primes
    switching_key = len(parameters._gadget.digits), 2

    def residues(name: str, primes: tuple[int, ...], *counts: tuple[int, ...]) -> Words:
        words = _array(record, name, np.uint64, *((*count, len(primes), degree) for count in counts))
        if (words.max(axis=-1) >= np.array(primes, np.uint64)).any():
            raise ValueError(f"{name!r} has a residue that is not below its prime")
        return words

    match record.kind:
        case "set of parameters":
            return parameters
        case "secret key":
            secret = _array(record, "secret", np.int8, (degree,))
            if secret.min() < -1 or secret.max() > 1:
                raise ValueError("the secret's coefficients must be -1, 0 or 1")
            return SecretKey(parameters, identity, secret)
        case "public key":
            return PublicKey(parameters, identity, residues("polynomials", key_primes, (2,)))
        case "relinearisation key":
            return RelinearisationKey(
                parameters, identity, residues("polynomials", key_primes, switching_key)
            )
        case "rotation key":
            names = {_galois_element(name, parameters.index): name for name in record.arrays}
            if not names:
                raise ValueError("it holds no rotation key")
            keys = {element: residues(name, key_primes, switching_key) for element, name in names.items()}
            return RotationKeys(parameters, identity, keys)
    (budget,) = _array(record, "noise_budget", np.float64, (1,)).tolist()
    if not -math.inf < budget <= parameters.modulus.bit_length():
        raise ValueError(f"no ciphertext has a noise budget of {budget} bits")
    return Ciphertext(parameters, identity, residues("polynomials", parameters.primes, (2,), (3,)), budget)


def _array(record: Record, name: str, dtype: type, *shapes: tuple[int, ...]) -> NDArray[Any]:
    array = record.arrays.get(name)
    if array is None or array.dtype != dtype or array.shape not in shapes:
        raise ValueError(f"{name!r} must be {np.dtype(dtype)} of shape {' or '.join(map(str, shapes))}")
    return array.copy()  # aligned and writable, as the arrays of a fresh key are


def _galois_element(name: str, index: int) -> int:
    digits = name.removeprefix("element ")
    if not digits.isdecimal() or int(digits) >= index or math.gcd(int(digits), index) != 1:
        raise ValueError(f"{name!r} names no Galois element")
    return int(digits)
