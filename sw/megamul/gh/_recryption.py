"""Recrypt: decryption as a circuit over the encrypted secret key.

The secret w is a sum of one element x·R^i from each block. A ciphertext's bit is the parity of
c·w − d·round(c·w/d), and d is odd. So give each element the *summand* z = c·x·R^i·(1/d + 1) modulo 2, to P
places: the bit is the parity of the rounded sum of the chosen summands. All summands are public. The circuit
picks one from each block with the encrypted selectors, and adds them up in binary.
"""

import functools
import itertools
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, TypeAlias, cast

from gmpy2 import mpz, xmpz

from megamul.gh._parameters import Parameters
from megamul.gh._rings import CircuitRing, Element, Expansions, Factor, IntegerRing

Progress: TypeAlias = Callable[[float], None]
"""Called with the part of the work done since the last call. The parts add up to 1."""

_Terms: TypeAlias = list[tuple[Factor, Factor]]


def pairs(parameters: Parameters) -> list[tuple[int, int]]:
    """For each element of a block, the two selectors that are 1 if it is the chosen one."""
    every_pair = itertools.combinations(range(parameters.selectors), 2)
    return list(itertools.islice(every_pair, parameters.block_size))


class Recrypter:
    def __init__(
        self, ring: IntegerRing, parameters: Parameters, bases: Sequence[mpz], selectors: Sequence[mpz]
    ) -> None:
        self._ring = ring
        self._parameters = parameters
        self._bases = bases
        self._circuit = Circuit(ring, parameters, selectors)
        self._last_shift = (parameters.block_size - 1) * parameters.ratio_bits
        self._expand: Expansions | None = None

    def recrypt(self, c: mpz, progress: Progress | None = None) -> mpz:
        return self._circuit.evaluate(self.summands(c), progress) % self._ring.value

    def summands(self, c: mpz) -> list[list[int]]:
        """For each block, the summand of each element, as an integer of P + 1 bits.

        R is a power of two, so all are windows of one binary expansion, that of c·x/d. No element is formed.
        """
        precision, step = self._parameters.precision, self._parameters.ratio_bits
        blocks = []
        for x, expansion in zip(self._bases, self._expansions(c), strict=True):
            windows = (expansion[low : low + precision + 2] for low in range(self._last_shift, -1, -step))
            block = [int(window) + 1 >> 1 for window in windows]
            block[0] += (c.is_odd() and x.is_odd()) << precision  # the other elements are even
            blocks.append([z % (2 << precision) for z in block])
        return blocks

    def _expansions(self, c: mpz) -> list[mpz]:
        places = self._last_shift + self._parameters.precision + 1
        self._expand = self._expand or self._ring.expansions(self._bases, places)
        return self._expand(c)


class Circuit(Generic[Element]):
    """The work on encrypted bits. It runs in any ring, so that key generation can rehearse its noise."""

    def __init__(
        self, ring: CircuitRing[Element], parameters: Parameters, selectors: Sequence[Element]
    ) -> None:
        self._ring = ring
        self._precision = parameters.precision
        self._pairs = pairs(parameters)
        size = parameters.selectors
        self._selectors = [selectors[start : start + size] for start in range(0, len(selectors), size)]
        self._first_factors: dict[tuple[int, int], Factor] = {}

    def evaluate(self, summands: Sequence[Sequence[int]], progress: Progress | None = None) -> Element:
        columns: list[list[Any]] = [[] for _ in range(self._precision + 1)]
        # The carries out of one column take about as long as selecting a block's summand.
        step = 1 / (len(summands) + self._precision)
        report = progress or (lambda part: None)
        for block, values in enumerate(summands):
            for place, column in enumerate(columns):
                column.append(self._select(block, [z >> place & 1 for z in values]))
                report(step / len(columns))
        # Bit k of the number of ones in a column is the symmetric polynomial of degree 2^k of its bits.
        for place, column in enumerate(columns[:-1]):
            reach = min(self._precision - place, len(column).bit_length() - 1)
            carries = symmetric_polynomials(self._ring, column, [2 << k for k in range(reach)])
            for later, carry in zip(columns[place + 1 :], carries, strict=False):
                later.append(carry)
            report(step)
        return cast(Element, sum(columns[-1]) + sum(columns[-2]))  # the bit after the point rounds

    def _select(self, block: int, bits: Sequence[int]) -> Element:
        """The chosen element's bit: the sum of e_a·e_b over the pairs with a 1, in one product for each a."""
        selectors: Sequence[Any] = self._selectors[block]
        rows = itertools.groupby(itertools.compress(self._pairs, bits), key=lambda pair: pair[0])
        terms = [(_sum(selectors[b] for _, b in row), self._first_factor(block, a)) for a, row in rows]
        return self._ring.sum_of_products(terms)

    def _first_factor(self, block: int, a: int) -> Factor:
        if (block, a) not in self._first_factors:
            self._first_factors[block, a] = self._ring.transform(self._selectors[block][a])
        return self._first_factors[block, a]


def _sum(elements: Iterable[Any]) -> Any:
    """Integers are added in place, as these sums are a third of the host's work."""
    first, *others = elements
    if not isinstance(first, mpz):
        return sum(others, first)
    return functools.reduce(operator.iadd, others, xmpz(first)).make_mpz()


def symmetric_polynomials(
    ring: CircuitRing[Any], entries: Sequence[Any], degrees: Sequence[int]
) -> list[Any]:
    """The elementary symmetric polynomials of the entries, for rising ``degrees`` of 2 or more.

    They are coefficients of the product of all (1 + entry·y), which is taken as a tree: a coefficient is then
    one sum of products, reduced once. The highest degree is never multiplied again, so its terms are
    collected from the whole tree and reduced once in all.
    """
    if not degrees:
        return []
    *lower, highest = degrees
    highest_terms: _Terms = []

    def coefficients(part: Sequence[Any], wanted: Iterable[int]) -> dict[int, Any]:
        if len(part) == 1:
            return {1: part[0]}
        halves = part[: len(part) // 2], part[len(part) // 2 :]
        left, right = (coefficients(half, range(1, min(highest, len(half) + 1))) for half in halves)
        splits = {k: [(i, k - i) for i in left if k - i in right] for k in (*wanted, highest)}
        used = [split for row in splits.values() for split in row]
        a, b = _factors(ring, left, (i for i, _ in used)), _factors(ring, right, (j for _, j in used))
        terms = {k: [(a[i], b[j]) for i, j in row] for k, row in splits.items()}
        highest_terms.extend(terms.pop(highest))
        return {k: left.get(k, 0) + right.get(k, 0) + ring.sum_of_products(row) for k, row in terms.items()}

    found = coefficients(entries, lower)
    return [*(found.get(k, 0) for k in lower), ring.sum_of_products(highest_terms)]


def _factors(ring: CircuitRing[Any], values: dict[int, Any], uses: Iterable[int]) -> dict[int, Factor]:
    """The values that are used, transformed beforehand if more than once."""
    return {k: ring.transform(values[k]) if count > 1 else values[k] for k, count in Counter(uses).items()}
