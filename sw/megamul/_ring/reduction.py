"""Sums of products modulo one prime and Φ_m, by Montgomery's method.

Let M = x^N + 1, and let d be a sum of products. With u = −d/Φ_m modulo M, the polynomial d + u·Φ_m is a
multiple of M, and the quotient has a degree below n. So it is d/M modulo Φ_m, and it can be found modulo
x^N − 1, where M is 2. The two halves of d's transform are never joined, and each takes N words.

M is a unit of Z[x]/Φ_m: it is 1 + ζ for a root of unity ζ of odd order, and so (1 − ζ²)/(1 − ζ). Hence d/M is
one polynomial over the integers, whatever the prime.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import flint
import numpy as np
from numpy.typing import NDArray

from megamul._driver.convolution import Spectrum
from megamul._driver.device import Device
from megamul._ring.cyclotomic import Cyclotomic
from megamul._ring.host import host_device
from megamul._ring.products import Coefficients, Product, Products
from megamul_rtl.isa.layout import Words


def reduced_sums(
    device: Device,
    cyclotomic: Cyclotomic,
    prime: int,
    halves: Sequence[Sequence[Product]],
    plus: Sequence[Words | None] | None,
) -> list[Words]:
    """``plus`` + sum/M for each sum. ``halves`` lists the products modulo x^N + 1, and modulo x^N − 1."""
    negacyclic, cyclic = halves
    length = cyclotomic.length
    reciprocal, modulus = _constants(cyclotomic, prime, device.config.lanes)
    multiples = Products(device, prime, length, negacyclic=True).sums(negacyclic, length, factor=reciprocal)
    ends = {product.total: index for index, product in enumerate(cyclic)}
    products = []
    for index, product in enumerate(cyclic):
        products.append(product)
        if ends[product.total] == index:
            products.append(Product(product.total, Coefficients(multiples[product.total]), modulus))
    return Products(device, prime, length, negacyclic=False).sums(
        products, cyclotomic.degree, scalar=pow(2, -1, prime), plus=plus
    )


@lru_cache(maxsize=16)
def unit_power(cyclotomic: Cyclotomic, exponent: int) -> flint.fmpz_poly:
    """M^``exponent`` modulo Φ_m."""
    length, index = cyclotomic.length, cyclotomic.index
    coefficients = [0] * index
    for k in range(exponent + 1):
        coefficients[k * length % index] += math.comb(exponent, k)
    return flint.fmpz_poly(coefficients) % cyclotomic.polynomial


@lru_cache(maxsize=128)
def _constants(cyclotomic: Cyclotomic, prime: int, lanes: int) -> tuple[Spectrum, Spectrum]:
    """The spectra of −1/Φ_m modulo x^N + 1, and of Φ_m modulo x^N − 1."""
    host = host_device(lanes)
    negacyclic, cyclic = (
        Products(host, prime, cyclotomic.length, negacyclic=sign < 0).spectrum(
            (sign * _folded(cyclotomic, sign) % prime).astype(np.uint64)
        )
        for sign in (-1, 1)
    )
    # Φ_m has no root whose order is a power of two. Only the gaps in a short spectrum are zero.
    return Spectrum(_inverses(np.maximum(negacyclic.words, 1), prime)), cyclic


@lru_cache(maxsize=16)
def _folded(cyclotomic: Cyclotomic, sign: int) -> NDArray[np.int64]:
    """Φ_m with ``sign`` in place of x^N."""
    coefficients = np.zeros(cyclotomic.length + 1, np.int64)
    coefficients[: cyclotomic.degree + 1] = [int(each) for each in cyclotomic.polynomial.coeffs()]
    coefficients[0] += sign * coefficients[-1]
    return coefficients[:-1]


def _inverses(words: Words, prime: int) -> Words:
    """One inversion serves 2^k words: 1/a is b/ab."""
    from megamul_sim.model.field import field_of  # Numba is slow to import, and few programs need it
    from megamul_sim.model.passes import products

    if len(words) == 1:
        return np.array([pow(int(words[0]), -1, prime)], np.uint64)
    field, (a, b) = field_of(prime), words.reshape(2, -1)
    shared = _inverses(products(field, a, b), prime)
    return np.concatenate([products(field, shared, b), products(field, shared, a)])
