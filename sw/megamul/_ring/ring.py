"""Z[x]/Φ_m modulo a product of primes: sums, and sums of products."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import gmpy2
import numpy as np
from numpy.typing import NDArray

from megamul._driver.convolution import Spectrum
from megamul._driver.device import Device
from megamul._ring.conversion import combine
from megamul._ring.cyclotomic import cyclotomic
from megamul._ring.host import host_device
from megamul._ring.products import Coefficients, Product, Products
from megamul._ring.reduction import reduced_sums, unit_power
from megamul_rtl.isa.layout import Words


@dataclass(frozen=True, eq=False)
class Prepared:
    """A constant's spectra for each prime: modulo x^N + 1, and in a general ring modulo x^N − 1 too."""

    spectra: Sequence[Sequence[Spectrum]]


@dataclass(frozen=True, eq=False)
class Digit:
    """A polynomial with coefficients in [0, ``bound``), one word each. The chip reduces it where it must."""

    words: Words
    bound: int


class Term(NamedTuple):
    """A product in the sum number ``total``. An operand that recurs, as one object, is transformed once."""

    total: int
    a: Words | Digit
    b: Words | Prepared


class Ring:
    """The ``primes`` are distinct, below 2^62, and 1 modulo twice ``cyclotomic.length``.

    The ring's *unit* is 1 for x^n + 1, and otherwise the M of ``reduction``.
    """

    def __init__(self, device: Device, index: int, primes: Sequence[int]) -> None:
        if not device.config.any_modulus:
            raise ValueError(
                'this chip works only modulo 2^64 - 2^32 + 1; use the fhe preset, or set moduli = "any"'
            )
        self.device = device
        self.cyclotomic = cyclotomic(index)
        self.degree = self.cyclotomic.degree
        self.primes = tuple(primes)
        self.modulus = math.prod(primes)
        self._units: dict[int, Prepared] = {}

    def over(self, primes: Sequence[int]) -> "Ring":
        return Ring(self.device, self.cyclotomic.index, primes)

    def embed(self, coefficients: NDArray[np.signedinteger[Any]]) -> Words:
        """The polynomial with these small coefficients."""
        return np.asarray(coefficients.astype(np.int64) % np.array(self.primes)[:, None], np.uint64)

    def integers(self, a: Words) -> list[gmpy2.mpz]:
        """The coefficients in (−q/2, q/2], put together on the host."""
        q = gmpy2.mpz(self.modulus)
        shares = np.array([q // p * pow(q // p, -1, p) for p in self.primes], object)
        half = (q - 1) // 2
        return list((shares.dot(a.astype(object)) + half) % q - half)

    def combine(self, a: Words, scalar: int, plus: Words | None = None) -> Words:
        """``plus`` + ``scalar``·``a``."""
        return combine(self.device, self.primes, a, scalar, plus)

    def multiply(
        self, factors: Sequence[Words], b: Words | Prepared, plus: Sequence[Words | None] | None = None
    ) -> list[Words]:
        """``plus[i]`` + ``factors[i]``·``b`` for each i."""
        other = b if isinstance(b, Prepared) else self.times_unit(b)
        return self.sums([Term(i, a, other) for i, a in enumerate(factors)], plus)

    def prepare(self, constant: Words, *, units: int = 1) -> Prepared:
        """The host transforms a constant times unit^``units``. One unit cancels that which ``sums`` loses."""
        host = Ring(host_device(self.device.config.lanes), self.cyclotomic.index, self.primes)
        if units and not self.cyclotomic.negacyclic:
            (constant,) = host.sums([Term(0, constant, self.unit(units + 1))])
        return Prepared(
            [
                [
                    Products(host.device, prime, self.cyclotomic.length, negacyclic=half).spectrum(row)
                    for half in self._halves
                ]
                for prime, row in zip(self.primes, constant, strict=True)
            ]
        )

    def unit(self, exponent: int) -> Prepared:
        """A power of a general ring's unit."""
        if exponent not in self._units:
            coefficients = np.array([int(each) for each in unit_power(self.cyclotomic, exponent).coeffs()])
            self._units[exponent] = self.prepare(self.embed(coefficients), units=0)
        return self._units[exponent]

    def times_unit(self, a: Words) -> Words:
        return a if self.cyclotomic.negacyclic else self.sums([Term(0, a, self.unit(2))])[0]

    def over_unit(self, a: Words) -> Words:
        return a if self.cyclotomic.negacyclic else self.sums([Term(0, a, self.unit(0))])[0]

    def sums(self, terms: Sequence[Term], plus: Sequence[Words | None] | None = None) -> list[Words]:
        """``plus[i]`` + (the sum of the terms with ``total`` i)/unit for each i. The sums end in order."""
        rows = []
        for i, prime in enumerate(self.primes):
            addends = plus and [None if addend is None else addend[i] for addend in plus]
            halves = [_products(terms, i, prime, half) for half in range(len(self._halves))]
            if self.cyclotomic.negacyclic:
                products = Products(self.device, prime, self.degree, negacyclic=True)
                rows.append(products.sums(halves[0], self.degree, plus=addends))
            else:
                rows.append(reduced_sums(self.device, self.cyclotomic, prime, halves, addends))
        return [np.stack(polynomial) for polynomial in zip(*rows, strict=True)]

    @property
    def _halves(self) -> tuple[bool, ...]:
        """Whether each is negacyclic."""
        return (True,) if self.cyclotomic.negacyclic else (True, False)


def _products(terms: Sequence[Term], row: int, prime: int, half: int) -> list[Product]:
    """The terms as one prime sees them."""
    seen: dict[int, Coefficients] = {}

    def coefficients(a: Words | Digit) -> Coefficients:
        new = Coefficients(a.words, a.bound <= prime) if isinstance(a, Digit) else Coefficients(a[row])
        return seen.setdefault(id(a), new)

    return [
        Product(total, coefficients(a), b.spectra[row][half] if isinstance(b, Prepared) else coefficients(b))
        for total, a, b in terms
    ]
