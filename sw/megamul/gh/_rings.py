"""Who does the scheme's products: the coprocessor, or GMP for key generation and as the software peer.

Sums are left to ``+`` and may exceed the modulus by a few bits.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypeAlias, TypeVar

from gmpy2 import f_mod_2exp, mpz

from megamul._driver.device import Device
from megamul._integers.barrett import Modulus
from megamul._integers.product import wrapping_multiplier

Element = TypeVar("Element")
Factor: TypeAlias = Any
"""An element, or what its ring's ``transform`` made of it."""

Expansions: TypeAlias = Callable[[mpz], list[mpz]]

_GUARD_BITS = 64


class CircuitRing(Protocol[Element]):
    def transform(self, number: Element) -> Factor:
        """Prepare an element for several products."""

    def sum_of_products(self, terms: Iterable[tuple[Factor, Factor]]) -> Element: ...


class IntegerRing(CircuitRing[mpz], Protocol):
    """The integers modulo d = ``value``."""

    value: mpz

    def expansions(self, numerators: Sequence[mpz], places: int) -> Expansions:
        """A function that takes c in [0, d) and gives c·x/d modulo 2 for each numerator x in [0, d).

        Each is an integer with ``places`` bits after the point, and may be off by one in the last.
        """


class ChipRing(Modulus):
    def expansions(self, numerators: Sequence[mpz], places: int) -> Expansions:
        return _WrappedExpansions(self._device, self.value, numerators, places)


class _WrappedExpansions:
    """One wrapped product each, and no reduction.

    With the constant x/d to K − 1 places, the wanted bits end at bit K − 1 of the product. Modulo 2^K − 1
    the bits above come round to the bottom, where they are no larger than c, like the constant's error.
    """

    def __init__(self, device: Device, modulus: mpz, numerators: Sequence[mpz], places: int) -> None:
        self._multiplier = wrapping_multiplier(device, modulus.bit_length() + _GUARD_BITS + places + 1)
        self._point = point = self._multiplier.bits - 1
        self._constants = [
            self._multiplier.transform(each) for each in _fractions(numerators, modulus, point)
        ]
        self._places = places

    def __call__(self, c: mpz) -> list[mpz]:
        factor = self._multiplier.transform(c) if len(self._constants) > 1 else c
        products = (self._multiplier.sum_of_products([(factor, constant)]) for constant in self._constants)
        return [f_mod_2exp(product >> self._point - self._places, self._places + 1) for product in products]


def _fractions(numerators: Sequence[mpz], modulus: mpz, places: int) -> list[mpz]:
    """Each x/d to so many places, low by less than 2 in the last. A product costs a third of a division."""
    if len(numerators) == 1:
        return [(numerators[0] << places) // modulus]
    bits = modulus.bit_length()
    reciprocal = (mpz(1) << places + bits) // modulus
    return [x * reciprocal >> bits for x in numerators]


class GmpRing:
    def __init__(self, value: mpz) -> None:
        self.value = value

    def transform(self, number: mpz) -> mpz:
        return number

    def sum_of_products(self, terms: Iterable[tuple[mpz, mpz]]) -> mpz:
        return sum(a * b for a, b in terms) % self.value

    def expansions(self, numerators: Sequence[mpz], places: int) -> Expansions:
        return lambda c: [(c * x % (2 * self.value) << places) // self.value for x in numerators]
