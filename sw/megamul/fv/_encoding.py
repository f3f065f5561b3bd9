"""Between a user's values and a plaintext's coefficients."""

import operator
import struct
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from megamul._driver.device import Device
from megamul._ring.residues import Domain, Residues, places, scattered
from megamul._ring.ring import ResidueRing
from megamul._ring.rows import in_domain
from megamul.fv._bit_slots import bit_slots
from megamul.fv._parameters import Parameters
from megamul_rtl.isa.layout import Words, bit_reversal

GENERATOR = 3
"""x → x^3 turns both rows of slots one place to the left."""


@dataclass(eq=False, repr=False)
class PreparedMessage:
    """A message that has been checked, encoded and transformed, from ``Evaluator.prepare``."""

    parameters: Parameters
    _values: int | Words
    _polynomial: Residues | None = None
    """Modulo t."""
    _gain_bits: float = 0.0
    """What a product with it takes from a noise budget."""
    _factor: Residues | None = None
    """Its spectra modulo q, for products."""
    _addends: dict[tuple[int, ...], Residues] | None = None
    """Those of q/t times it, for each q that it was added under. None if it is used only once."""

    def __repr__(self) -> str:
        return f"<PreparedMessage: {self.parameters}>"


Message: TypeAlias = SupportsIndex | Iterable[SupportsIndex] | PreparedMessage
"""One value for every slot, or values for the first slots. The others are then 0."""


def checked(parameters: Parameters, message: Message) -> int | Words:
    """The message modulo t: one number, or a value for each slot or coefficient."""
    t, room = parameters.plain_modulus, parameters.slots or parameters.degree
    if isinstance(message, PreparedMessage):
        parameters._check_same("the message and the keys", message.parameters)
        return message._values
    if not is_sequence(message):
        return _residue(message, t)
    values = residues_of(message, t, room + 1)
    if len(values) > room:
        places = "slots" if parameters.slots else "coefficients"
        raise ValueError(f"the message is too long: these parameters have {room:,} {places}")
    return (
        values if len(values) == room else np.concatenate([values, np.zeros(room - len(values), np.uint64)])
    )


def is_sequence(message: object) -> bool:
    if isinstance(message, Mapping | Set):
        raise TypeError(f"a message is an integer or a sequence of them, not {type(message).__name__}")
    return isinstance(message, Iterable) and getattr(message, "ndim", 1) != 0


def residues_of(values: Any, t: int, most: int) -> Words:
    """The first values modulo t, in an array of their own. Only a doubtful message is read one by one."""
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind in "biu":
        given = array = values[:most]
    else:
        is_short_list = type(values) is list and len(values) <= most
        given = values if is_short_list else list(islice(values, most))  # type: ignore[assignment]
        try:
            array = np.frombuffer(struct.Struct(f"{len(given)}q").pack(*given), np.int64)
        except (struct.error, TypeError):
            array = np.array([_residue(value, t) for value in given], np.int64)
    least, largest = int(array.min(initial=0)), int(array.max(initial=0))
    if least < -((t - 1) // 2) or largest >= t:
        for value in given:
            _residue(value, t)
    words = array.astype(np.uint64)
    return words if least >= 0 else np.minimum(words, words + np.uint64(t))


def centred(residues: Words, t: int) -> NDArray[np.int64]:
    """In (−t/2, t/2]."""
    shifted = residues + np.uint64((t - 1) // 2)
    np.minimum(shifted, shifted - np.uint64(t), out=shifted)  # a word below t wraps round to a larger one
    return np.subtract(shifted.view(np.int64), (t - 1) // 2, out=shifted.view(np.int64))


class Encoder:
    """Integer slots are a plaintext's spectrum modulo t, so the chip's transforms encode and decode them."""

    def __init__(self, parameters: Parameters, device: Device) -> None:
        self._parameters = parameters
        self._ring = ResidueRing(device, parameters.index, [parameters.plain_modulus])
        self._lanes = device.config.lanes
        self.domain = (
            Domain.SPECTRUM if parameters.slots and self._ring.cyclotomic.negacyclic else Domain.COEFFICIENTS
        )
        """That in which ``values`` takes a plaintext."""

    def polynomial(self, values: int | Words) -> Residues:
        """The plaintext for a message that has been ``checked``, in whichever domain needs no transform."""
        ring, slots = self._ring, self._parameters.slots
        if isinstance(values, int):
            return Residues(ring.primes, [np.pad(np.array([values], np.uint64), (0, ring.degree - 1))])
        if self.domain == Domain.SPECTRUM:
            spectrum = scattered(values, _slot_places(slots, self._lanes), self._lanes)
            return Residues(ring.primes).learn(Domain.SPECTRUM, self._lanes, [spectrum])
        return Residues(ring.primes, [bit_slots(ring.cyclotomic, slots).pack(values) if slots else values])

    def values(self, plaintext: Residues) -> Words:
        slots, (words,) = (
            self._parameters.slots,
            plaintext.by_domain(self._ring.degree, self._lanes)[self.domain],
        )
        if self.domain == Domain.SPECTRUM:
            return words.take(_slot_places(slots, self._lanes), mode="wrap")
        return bit_slots(self._ring.cyclotomic, slots).unpack(words) if slots else words

    def encode(self, message: Message) -> Words:
        return self._ring.coefficients(self.polynomial(checked(self._parameters, message))).ravel()

    def decode(self, coefficients: Words) -> Words:
        return self.values(
            self._ring.run(in_domain, Residues(self._ring.primes, [coefficients]), self.domain)
        )

    def measure(self, message: PreparedMessage) -> None:
        """Find its coefficients, and from them its gain."""
        if message._polynomial is None:
            polynomial, t = self.polynomial(message._values), self._parameters.plain_modulus
            if Domain.COEFFICIENTS not in polynomial.domains:
                polynomial = self._ring.run(in_domain, polynomial, Domain.COEFFICIENTS)
            message._gain_bits = self._parameters._noise.gain_bits(centred(polynomial.coefficients[0], t))
            message._polynomial = polynomial


def _residue(value: object, t: int) -> int:
    if isinstance(value, np.bool_):
        return int(value)
    if not isinstance(value, SupportsIndex) or (isinstance(value, np.ndarray) and value.ndim):
        raise TypeError(f"a message holds integers, not {type(value).__name__}")
    number = operator.index(value)
    if not -((t - 1) // 2) <= number < t:
        shown = f"{number:,}" if number.bit_length() <= 128 else f"a {number.bit_length():,}-bit number"
        raise ValueError(f"with t = {t:,} a value must be from {-((t - 1) // 2):,} to {t - 1:,}, not {shown}")
    return number % t


@lru_cache(maxsize=16)
def _slot_places(degree: int, lanes: int) -> NDArray[np.intp]:
    """As in SEAL, slot i of the first row is the value at ψ^(3^i), and of the second at its inverse."""
    exponents = np.array([pow(GENERATOR, i, 2 * degree) for i in range(degree // 2)])
    odd = np.concatenate([exponents, 2 * degree - exponents])
    return np.asarray(places(degree, lanes)[bit_reversal(degree.bit_length() - 1)[odd // 2]])
