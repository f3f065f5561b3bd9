"""Sums of products modulo one prime and Φ_m. For x^n + 1 that is a negacyclic transform.

Other rings use Montgomery's method. Let M = x^N + 1, and let d be a sum of products. With u = −d/Φ_m modulo
M, the polynomial d + u·Φ_m is a multiple of M, and the quotient has a degree below n. So it is d/M modulo
Φ_m, and it can be found modulo x^N − 1, where M is 2. The two halves of d's transform are never joined.

M is a unit of Z[x]/Φ_m: it is 1 + ζ for a root of unity ζ of odd order, and so (1 − ζ²)/(1 − ζ). Hence d/M is
one polynomial over the integers, whatever the prime. The ring's *unit* is that M, or 1 for x^n + 1.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from megamul._ring.constants import reduction_spectra, unit_spectra
from megamul._ring.residues import Domain
from megamul._ring.rows import ResidueRow


class Summand(NamedTuple):
    """A product in the sum number ``total``. A row that recurs, as one object, is transformed once."""

    total: int
    a: ResidueRow
    b: ResidueRow
    scalar: int = 1


def sums(terms: Sequence[Summand]) -> Iterator[tuple[int, ResidueRow]]:
    """Each sum's number, and the sum over the unit, as soon as its last term is in.

    The order of the terms therefore decides how many spectra are in the cache at once.
    """
    trace, prime = terms[0].a.trace, terms[0].a.modulus
    if trace.ring.negacyclic:
        yield from _spectral_sums(terms, Domain.SPECTRUM)
        return
    spectra = reduction_spectra(trace.ring, prime, trace.config.lanes)
    reciprocal = trace.constant(spectra[0], prime, Domain.SPECTRUM)
    modulus = trace.constant(spectra[1], prime, Domain.CYCLIC_SPECTRUM)
    multiples = {}
    for number, d in _spectral_sums(terms, Domain.SPECTRUM):
        (factor,) = d.terms.values()  # the other half has it too, so it stays outside their sum
        u = (d / factor).times(reciprocal).to(Domain.COEFFICIENTS, whole=True)
        multiples[number] = u.settle() * factor
    for number, d in _spectral_sums(terms, Domain.CYCLIC_SPECTRUM):
        u = multiples[number].to(Domain.CYCLIC_SPECTRUM)
        yield number, u.times(modulus, plus=d).to(Domain.COEFFICIENTS) / 2


def product(a: ResidueRow, b: ResidueRow) -> ResidueRow:
    """Over the unit."""
    ((_, result),) = sums([Summand(0, a, b)])
    return result


def unit(like: ResidueRow, exponent: int) -> ResidueRow:
    """A power of a general ring's unit, modulo that row's prime."""
    trace, prime = like.trace, like.modulus
    negacyclic, cyclic = unit_spectra(trace.ring, prime, trace.config.lanes, exponent)
    row = trace.constant(negacyclic, prime, Domain.SPECTRUM)
    row.also(trace.constant(cyclic, prime, Domain.CYCLIC_SPECTRUM))
    return row


def times_unit(a: ResidueRow, exponent: int = 1) -> ResidueRow:
    """For an exponent from −1 up."""
    return a if a.trace.ring.negacyclic or not exponent else product(a, unit(a, exponent + 1)).settle()


def _spectral_sums(terms: Sequence[Summand], domain: Domain) -> Iterator[tuple[int, ResidueRow]]:
    ends = {term.total: index for index, term in enumerate(terms)}
    totals: dict[int, ResidueRow] = {}
    for index, (number, a, b, scalar) in enumerate(terms):
        totals[number] = (a.to(domain) * scalar).times(b.to(domain), plus=totals.get(number))
        if ends[number] == index:
            yield number, totals.pop(number)
