"""FV's operations as algebra on rows, for ``ResidueRing.run``. A ciphertext is a list of polynomials."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import TypeAlias

from megamul._ring import scaling
from megamul._ring.conversion import Lift
from megamul._ring.products import Summand, product, sums, times_unit
from megamul._ring.residues import Domain
from megamul._ring.ring import combination
from megamul._ring.rows import Polynomial, ResidueRow, in_domain, total, trace_of
from megamul._ring.sampling import centre
from megamul._ring.switching import Digits, Gadget, Key, lowered, switch_key

Parts: TypeAlias = Sequence[Polynomial]


def encrypt(gadget: Gadget, key: Parts, u: Polynomial, errors: Parts, message: Polynomial) -> Parts:
    """(q·m/t, 0) + (key·u + errors)/special prime."""
    scaled = scaling.scale_up(message, gadget.primes)

    def raised(prime: int) -> Iterator[tuple[int, ResidueRow]]:
        mask = centre(u, prime)
        for j, row in sums([Summand(j, mask, part[prime]) for j, part in enumerate(key)]):
            yield j, row.to(Domain.COEFFICIENTS) + centre(errors[j], prime)

    return lowered(gadget, raised, Domain.COEFFICIENTS, [scaled])


def phase(a: Parts, secret: Polynomial) -> Polynomial:
    return {row.modulus: row.settle() for row in _phase(a, secret)}


def decrypt(a: Parts, secret: Polynomial, t: int, domain: Domain) -> Parts:
    """The plaintext in this domain, and the fraction that is its noise."""
    plain, fraction = scaling.scale_down(_phase(a, secret), list(a[0]), t)
    return [{t: plain.to(domain)}, {fraction.modulus: fraction}]


def add(terms: Sequence[tuple[int, Parts]]) -> Parts:
    """The sum of scalars times ciphertexts."""
    scalars = [scalar for scalar, _ in terms]
    columns = zip_longest(*(a for _, a in terms))
    return [combination([each for each in zip(scalars, parts, strict=True) if each[1]]) for parts in columns]


def add_plain(c0: Polynomial, sign: int, message: Polynomial) -> Polynomial:
    scaled = scaling.scale_up(message, c0)
    return {prime: (scaled[prime].to(row.domain) * sign + row).settle() for prime, row in c0.items()}


def scaled_spectra(message: Polynomial, primes: Sequence[int]) -> Polynomial:
    return in_domain(scaling.scale_up(message, primes), Domain.SPECTRUM)


def multiply_plain(xs: Sequence[Parts], messages: Parts, t: int, keep: Parts) -> tuple[Parts, Parts]:
    """The sum of ciphertexts times messages, and the spectra of the polynomials to ``keep``.

    A message is prepared, or else a plaintext modulo t.
    """
    results = [Polynomial() for _ in range(max(map(len, xs)))]
    lifts = [Lift.of(y) if list(y) == [t] else None for y in messages]
    for prime in xs[0][0]:
        ys = [
            times_unit(lift.modulo(prime)) if lift else y[prime]
            for y, lift in zip(messages, lifts, strict=True)
        ]
        terms = [Summand(j, c[prime], y) for x, y in zip(xs, ys, strict=True) for j, c in enumerate(x)]
        for j, row in sums(terms):
            results[j][prime] = row.settle()
    return results, [in_domain(each, Domain.SPECTRUM) for each in keep]


def multiply(gadget: Gadget, key: Key | None, pairs: Sequence[Sequence[Parts]], t: int, slack: int) -> Parts:
    """The sum of products of two ciphertexts, relinearised if there is a key."""
    unfinished = 2 if key and trace_of(pairs[0][0][0]).ring.negacyclic else 0
    return _relinearised(gadget, key, *scaling.scaled_products(pairs, t, slack, unfinished))


def square(gadget: Gadget, key: Key | None, a: Parts, t: int) -> Parts:
    return _relinearised(gadget, key, scaling.scaled_square(a, t))


def relinearise(gadget: Gadget, key: Key, a: Parts) -> Parts:
    """For three polynomials from elsewhere. They lose the unit that the key restores."""
    return _relinearised(gadget, key, [_times_unit(part, -1) for part in a])


def lower(gadget: Gadget, raised: Parts) -> Parts:
    """Raised spectra, divided by the special prime."""
    return lowered(gadget, lambda prime: enumerate(part[prime] for part in raised), Domain.SPECTRUM)


def inner_sums(babies: Sequence[Parts], diagonals: Sequence[Sequence[Polynomial | None]]) -> list[Parts]:
    """For each row of ``diagonals``, the sum of its products with the ``babies``. All are raised spectra."""
    results = [[Polynomial(), Polynomial()] for _ in diagonals]
    for prime in dict.fromkeys(prime for baby in babies for prime in baby[0]):
        terms = [
            Summand(2 * giant + j, part[prime], diagonal[prime])
            for number, baby in enumerate(babies)
            for giant, row in enumerate(diagonals)
            for j, part in enumerate(baby)
            if (diagonal := row[number]) and prime in part
        ]
        with terms[0].a.trace.columnwise():
            for number, row in sums(terms):
                results[number // 2][number % 2][prime] = row.settle()
    return list(results)


def outer_sum(gadget: Gadget, inner: Sequence[Parts], keys: Sequence[Key | None]) -> Parts:
    """The sum of raised ciphertexts, each switched by its key if it has one, and lowered once."""
    switched = [
        (Digits(gadget, _lowered(gadget, c1)), key) for (_, c1), key in zip(inner, keys, strict=True) if key
    ]
    kept = [c0 for c0, _ in inner], [c1 for (_, c1), key in zip(inner, keys, strict=True) if not key]

    def raised(prime: int) -> Iterator[tuple[int, ResidueRow]]:
        terms = [term for digits, key in switched for term in digits.terms(key, prime)]
        products = dict(sums(terms)) if terms else {}
        for j, parts in enumerate(kept):
            if rows := [each for each in (products.get(j), *(part.get(prime) for part in parts)) if each]:
                yield j, total(rows)

    return lowered(gadget, raised, Domain.COEFFICIENTS)


def _lowered(gadget: Gadget, a: Polynomial) -> Polynomial:
    return lowered(gadget, lambda prime: [(0, a[prime])] if prime in a else [], Domain.COEFFICIENTS)[0]


def _phase(a: Parts, secret: Polynomial) -> Iterator[ResidueRow]:
    """The ciphertext as a polynomial in s, by Horner's rule."""
    for prime, row in a[-1].items():
        for part in reversed(a[:-1]):
            row = product(row, secret[prime])
            row = (row if row.domain in part[prime].domains else row.to(Domain.COEFFICIENTS)) + part[prime]
        yield row.to(Domain.COEFFICIENTS)


def _relinearised(gadget: Gadget, key: Key | None, product: Parts, spectra: Parts = ()) -> Parts:
    if key is None:
        return [_times_unit(part, 1) for part in product]
    return switch_key(gadget, product[2], key, product[:2], after_product=True, spectra=spectra)


def _times_unit(a: Polynomial, exponent: int) -> Polynomial:
    return {prime: times_unit(row, exponent) for prime, row in a.items()}
