"""Between a user's values and a plaintext's coefficients."""

import operator
from collections.abc import Iterable, Mapping, Set
from functools import lru_cache
from itertools import islice
from typing import SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from megamul._driver.device import Device
from megamul._ring.cyclotomic import cyclotomic
from megamul._ring.evaluation import from_values, to_values
from megamul.fv._bit_slots import bit_slots
from megamul.fv._parameters import Parameters
from megamul_rtl.isa.layout import Words, bit_reversal

Message: TypeAlias = SupportsIndex | Iterable[SupportsIndex]
"""One value for every slot, or values for the first slots. The others are then 0."""

GENERATOR = 3
"""x → x^3 turns both rows of slots one place to the left."""


def checked(parameters: Parameters, message: Message) -> int | Words:
    """The message modulo t: one number, or a value for each slot or coefficient."""
    t, room = parameters.plain_modulus, parameters.slots or parameters.degree

    def residue(value: object) -> int:
        if isinstance(value, np.bool_):
            return int(value)
        if not isinstance(value, SupportsIndex) or (isinstance(value, np.ndarray) and value.ndim):
            raise TypeError(f"a message holds integers, not {type(value).__name__}")
        number = operator.index(value)
        if not -((t - 1) // 2) <= number < t:
            shown = f"{number:,}" if number.bit_length() <= 128 else f"a {number.bit_length():,}-bit number"
            raise ValueError(
                f"with t = {t:,} a value must be from {-((t - 1) // 2):,} to {t - 1:,}, not {shown}"
            )
        return number % t

    if isinstance(message, Mapping | Set):
        raise TypeError(f"a message is an integer or a sequence of them, not {type(message).__name__}")
    if not isinstance(message, Iterable) or getattr(message, "ndim", 1) == 0:
        return residue(message)
    values = [residue(value) for value in islice(message, room + 1)]
    if len(values) > room:
        places = "slots" if parameters.slots else "coefficients"
        raise ValueError(f"the message is too long: these parameters have {room:,} {places}")
    return np.array(values + [0] * (room - len(values)), np.uint64)


def centred(residues: Words, t: int) -> NDArray[np.int64]:
    """In (−t/2, t/2]."""
    return residues.astype(np.int64) - t * (residues > t // 2)


class Encoder:
    """Integer slots are a transform modulo t, which runs on the device."""

    def __init__(self, parameters: Parameters, device: Device) -> None:
        self._parameters = parameters
        self._device = device
        self._ring = cyclotomic(parameters.index)

    def encode(self, message: Message) -> Words:
        return self.pack(checked(self._parameters, message))

    def pack(self, values: int | Words) -> Words:
        """The coefficients for a message that has been ``checked``."""
        parameters, coefficients = self._parameters, np.zeros(self._ring.degree, np.uint64)
        if isinstance(values, int):
            coefficients[0] = values
            return coefficients
        if not parameters.slots:
            return values
        if not self._ring.negacyclic:
            return bit_slots(self._ring, parameters.slots).pack(values)
        coefficients[_slot_places(self._ring.degree)] = values
        return from_values(self._device, coefficients[None], [parameters.plain_modulus]).ravel()

    def decode(self, coefficients: Words) -> Words:
        parameters = self._parameters
        if not parameters.slots:
            return coefficients
        if not self._ring.negacyclic:
            return bit_slots(self._ring, parameters.slots).unpack(coefficients)
        values = to_values(self._device, coefficients[None], [parameters.plain_modulus]).ravel()
        return values[_slot_places(self._ring.degree)]


@lru_cache(maxsize=8)
def _slot_places(degree: int) -> NDArray[np.intp]:
    """As in SEAL, slot i of the first row is the value at ψ^(3^i), and of the second at its inverse."""
    exponents = np.array([pow(GENERATOR, i, 2 * degree) for i in range(degree // 2)])
    odd = np.concatenate([exponents, 2 * degree - exponents])
    return np.asarray(bit_reversal(degree.bit_length() - 1)[odd // 2])
