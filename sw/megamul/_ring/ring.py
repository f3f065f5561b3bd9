"""Z[x]/Φ_m modulo a product of primes, on one chip."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import gmpy2
import numpy as np
from numpy.typing import NDArray

from megamul._driver.device import Device
from megamul._ring import evaluation, tracing
from megamul._ring.conversion import Lift
from megamul._ring.cyclotomic import cyclotomic
from megamul._ring.host import host_device
from megamul._ring.products import Summand, sums, times_unit
from megamul._ring.residues import Domain, Residues
from megamul._ring.rows import Polynomial, ResidueRow, in_domain, total
from megamul_rtl.isa.layout import Words


class ResidueRing:
    """The ``primes`` are distinct, below 2^62, and 1 modulo twice ``cyclotomic.length``.

    ``run`` is the way to compute. The methods on arrays, with a row of coefficients for each prime, serve
    key generation and files.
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

    def over(self, primes: Sequence[int]) -> "ResidueRing":
        return ResidueRing(self.device, self.cyclotomic.index, primes)

    def on_host(self) -> "ResidueRing":
        return ResidueRing(host_device(self.device.config.lanes), self.cyclotomic.index, self.primes)

    def run(self, algorithm: Callable[..., Any], *arguments: Any) -> Any:
        """See ``tracing.run``. The operands bring their own primes."""
        return tracing.run(self.device, self.cyclotomic, algorithm, *arguments)

    def prepare(self, a: Residues, units: int = 1, primes: Sequence[int] | None = None) -> Residues:
        """The spectra of ``a`` times unit^``units``. One unit cancels that which a product loses.

        Given ``primes``, ``a`` is a plaintext, and is taken from (−t/2, t/2] into them.
        """
        first, *others = self.run(_spectra, a, units, primes and tuple(primes))
        for half in others:
            first.learn(Domain.CYCLIC_SPECTRUM, self._lanes, self._rows(half, Domain.CYCLIC_SPECTRUM))
        return first  # type: ignore[no-any-return]

    def substitute(self, a: Residues, element: int, domain: Domain) -> Residues:
        return evaluation.substitute(a, element, domain, self.degree, self._lanes)

    def coefficients(self, a: Residues) -> Words:
        """As one array. ``a`` keeps them."""
        if Domain.COEFFICIENTS not in a.domains:
            a.learn(Domain.COEFFICIENTS, 0, self.run(in_domain, a, Domain.COEFFICIENTS).coefficients)
        return np.asarray(a.coefficients)

    def embed(self, coefficients: NDArray[np.signedinteger[Any]]) -> Words:
        """The polynomial with these small coefficients."""
        return np.asarray(coefficients.astype(np.int64) % np.array(self.primes)[:, None], np.uint64)

    def integers(self, a: Words) -> list[gmpy2.mpz]:
        """The coefficients in (−q/2, q/2], put together on the host."""
        q = gmpy2.mpz(self.modulus)
        shares = np.array([q // p * pow(q // p, -1, p) for p in self.primes], object)
        half = (q - 1) // 2
        return list((shares.dot(a.astype(object)) + half) % q - half)

    def noise_budget(self, phase: Residues, t: int) -> float:
        """How often the distance of t·``phase``/q from whole numbers could double before it reaches 1/2."""
        largest = int(max(map(abs, self.integers(self.coefficients(self.run(combination, [[t, phase]]))))))
        return math.log2(self.modulus) - math.log2(2 * max(largest, 1))

    def combine(self, a: Words, scalar: int, plus: Words | None = None) -> Words:
        """``plus`` + ``scalar``·``a``."""
        addends = [] if plus is None else [[1, Residues(self.primes, plus)]]
        return self.coefficients(self.run(combination, [*addends, [scalar, Residues(self.primes, a)]]))

    def multiply(
        self, factors: Sequence[Words], b: Words | Residues, plus: Sequence[Words | None] | None = None
    ) -> list[Words]:
        """``plus[i]`` + ``factors[i]``·``b`` for each i. ``b`` may be prepared."""
        prepared = b if isinstance(b, Residues) else self.prepare(Residues(self.primes, b))
        addends = [None if each is None else Residues(self.primes, each) for each in plus or ()]
        results = self.run(_products, [Residues(self.primes, a) for a in factors], prepared, addends)
        return [self.coefficients(result) for result in results]

    @property
    def _lanes(self) -> int:
        return self.device.config.lanes

    def _rows(self, a: Residues, domain: Domain) -> Any:
        return a.by_domain(self.cyclotomic.length, self._lanes)[domain]


def combination(terms: Sequence[tuple[int, Polynomial]]) -> Polynomial:
    """The sum of scalars times polynomials: as coefficients if all have those, and else as spectra."""

    def row(prime: int) -> ResidueRow:
        rows = [a[prime] for _, a in terms]
        domain = (
            Domain.COEFFICIENTS
            if all(Domain.COEFFICIENTS in each.domains for each in rows)
            else Domain.SPECTRUM
        )
        return total(a[prime].to(domain) * scalar for scalar, a in terms).settle()

    return {prime: row(prime) for prime in terms[0][1]}


def _spectra(a: Polynomial, units: int, primes: Sequence[int] | None) -> list[Polynomial]:
    lift, halves = primes and Lift.of(a), [Polynomial(), Polynomial()]
    for prime in primes or a:
        row = times_unit(lift.modulo(prime) if lift else a[prime], units)
        halves[0][prime] = row.to(Domain.SPECTRUM).settle()
        if not row.trace.ring.negacyclic:
            halves[1][prime] = row.to(Domain.CYCLIC_SPECTRUM).settle()
    return [half for half in halves if half]


def _products(
    factors: Sequence[Polynomial], b: Polynomial, plus: Sequence[Polynomial | None]
) -> list[Polynomial]:
    results, addends = [Polynomial() for _ in factors], dict(enumerate(plus))
    for prime in b:
        for i, row in sums([Summand(i, a[prime], b[prime]) for i, a in enumerate(factors)]):
            row = row.to(Domain.COEFFICIENTS)
            results[i][prime] = (row + addend[prime] if (addend := addends.get(i)) else row).settle()
    return results
