"""A polynomial in host memory: one row of words for each prime, just as the port gave them."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from megamul._driver.convolution import Convolver
from megamul._ring.host import host_device
from megamul_rtl.isa.layout import Words

Rows = Sequence[Words] | Words


class Domain(IntEnum):
    """What a row's words are. Only rings other than x^n + 1 use the last."""

    COEFFICIENTS = 0
    SPECTRUM = 1
    """Modulo x^N + 1."""
    CYCLIC_SPECTRUM = 2


Shape = tuple[tuple[int, ...], tuple[Domain, ...]]
"""An operand's primes and domains."""


class Residues:
    """One polynomial in every domain that is known of it. Its rows are never written to.

    A spectrum's order depends on the chip's lanes, and a chip with other lanes has the host reorder it.
    """

    def __init__(self, primes: Sequence[int], coefficients: Rows | None = None) -> None:
        self.primes = tuple(primes)
        self.domains: frozenset[Domain] = frozenset()
        self._known: dict[tuple[Domain, int], Rows] = {}
        self._operands: dict[int, tuple[Shape, list[Words]]] = {}
        if coefficients is not None:
            self.learn(Domain.COEFFICIENTS, 0, coefficients)

    def learn(self, domain: Domain, lanes: int, rows: Rows) -> "Residues":
        self._known = self._known | {
            (domain, lanes if domain else 0): rows
        }  # another thread may be reading it
        self.domains, self._operands = self.domains | {domain}, {}
        return self

    @property
    def coefficients(self) -> Rows:
        return self._known[Domain.COEFFICIENTS, 0]

    def any_spectrum(self) -> Rows:
        """In whatever order."""
        return next(rows for (domain, _), rows in self._known.items() if domain == Domain.SPECTRUM)

    def by_domain(self, length: int, lanes: int) -> Mapping[Domain, Rows]:
        """For a chip with these lanes, and transforms of this length."""
        if len(known := self._known) == 1:
            (((domain, order), rows),) = known.items()
            if order in (0, lanes):
                return {domain: rows}
        for (domain, other), rows in self._known.items():
            if domain and (domain, lanes) not in self._known:
                values = [row[places(length, other)] for row in rows]
                self.learn(domain, lanes, [scattered(row, places(length, lanes), lanes) for row in values])
        return {domain: rows for (domain, order), rows in sorted(self._known.items()) if order in (0, lanes)}

    def as_operand(self, length: int, lanes: int) -> tuple[Shape, list[Words]]:
        """``by_domain``, with the rows in one list."""
        if not (operand := self._operands.get(lanes)):
            known = self.by_domain(length, lanes)
            operand = (self.primes, tuple(known)), [row for rows in known.values() for row in rows]
            self._operands[lanes] = operand
        return operand


@lru_cache(maxsize=32)
def places(length: int, lanes: int) -> NDArray[np.intp]:
    """Where a spectrum keeps its value i: that at ψ^(2·bitrev(i) + 1), as SEAL numbers them."""
    return Convolver(host_device(lanes), length).places


def scattered(values: Words, where: NDArray[np.intp], lanes: int) -> Words:
    """A spectrum with these values. One that is shorter than a pair of rows has zeros in its gaps."""
    words = np.zeros(max(len(values), 2 * lanes), np.uint64)
    words[where] = values
    return words
