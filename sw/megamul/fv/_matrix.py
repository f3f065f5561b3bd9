"""A plain matrix times an encrypted vector."""

from collections.abc import Iterable
from itertools import islice
from typing import SupportsIndex

import numpy as np

from megamul.fv import _algorithms
from megamul.fv._arithmetic import Arithmetic, Polynomials, turn_on
from megamul.fv._ciphertext import Ciphertext, dot
from megamul.fv._diagonals import Diagonals, diagonals_of
from megamul.fv._encoding import PreparedMessage, is_sequence, residues_of
from megamul.fv._noise import together
from megamul.fv._rotation import galois_element, route, row_slots
from megamul_rtl.isa.layout import Words


class Matrix:
    """A matrix whose diagonals have been encoded and transformed, from ``Evaluator.matrix``.

    In ``matrix @ a``, the vector is in the first ``shape[1]`` slots of ``a``, and all others must be 0. The
    product is in the first ``shape[0]`` slots of the result, and all others are 0.
    """

    def __init__(self, arithmetic: Arithmetic, rows: Iterable[Iterable[SupportsIndex]]) -> None:
        parameters, self._arithmetic = arithmetic.parameters, arithmetic
        row = row_slots(parameters)
        entries = _entries(rows, parameters.plain_modulus, row)
        self.shape: tuple[int, int] = entries.shape
        layout = diagonals_of(*self.shape)
        self._copies = [steps for steps in layout.copies if steps % row]
        self._diagonals: dict[int, dict[int, PreparedMessage]] = {}
        """By giant step and baby step. Those that are all zero are left out."""
        for (giant, baby), values in _turned_diagonals(entries, layout, row).items():
            message = PreparedMessage(parameters, np.pad(values, (0, row)))
            arithmetic.transform(message, parameters.key_primes)
            self._diagonals.setdefault(giant, {})[baby] = message
        self._babies = sorted({baby for sums in self._diagonals.values() for baby in sums})

        self._elements = {
            steps: galois_element(parameters, steps) for steps in (*self._babies, *self._diagonals) if steps
        }
        self._has_own_keys = all(each in arithmetic.rotation_keys for each in self._elements.values())
        if self._has_own_keys:
            for steps, element in self._elements.items():
                arithmetic.rotation_key(element, undone=steps in self._babies)

    def __matmul__(self, a: Ciphertext) -> Ciphertext:
        with turn_on(self._arithmetic.ring.device):
            if not isinstance(a, Ciphertext):
                raise TypeError(f"a matrix multiplies a Ciphertext, not {type(a).__name__}")
            # Parameters can be tried out before there are any keys.
            keyless = a._stands_in and not a._arithmetic and not self._arithmetic.rotation_keys
            adopted = a._on(self._arithmetic)
            if not keyless:
                self._check_keys()
                a = adopted
            if not self._diagonals:
                return a * 0
            a = a._of_two()
            for steps in self._copies:
                a += a.rotate(steps)
            if not (self._has_own_keys or keyless):
                return self._by_single_rotations(a)
            return a._result(self._budget(a), lambda _: self._product(a._polynomials))

    def __repr__(self) -> str:
        return f"<Matrix of {self.shape[0]} × {self.shape[1]}: {self._arithmetic.parameters}>"

    def _check_keys(self) -> None:
        if not self._diagonals:
            return
        for steps in [*self._copies, *(() if self._has_own_keys else self._elements)]:
            try:
                route(self._arithmetic.parameters, steps, self._arithmetic.rotation_keys)
            except ValueError as error:
                missing, _, _ = str(error).partition(";")
                advice = f"make keys with rotations=fv.matrix_rotations{self.shape}"
                raise ValueError(f"{missing}; {advice}") from None

    def _budget(self, a: Ciphertext) -> float:
        turned, noise = a._after_switches(1), a._noise
        products = [
            (turned if baby else a.noise_budget) - message._gain_bits
            for sums in self._diagonals.values()
            for baby, message in sums.items()
        ]
        return together(*products, *[noise.switch] * len(self._diagonals))

    def _product(self, a: Polynomials) -> Polynomials:
        """Everything stays raised until the end, but for the polynomial that each giant step decomposes."""
        arithmetic, elements, giants = self._arithmetic, self._elements, list(self._diagonals)
        ring, steps = arithmetic.ring, [baby for baby in self._babies if baby]
        babies = arithmetic.raised_substitutions(a, [elements[baby] for baby in steps])
        table = [
            [sums[baby]._factor if baby in sums else None for baby in (*steps, 0)]
            for sums in self._diagonals.values()
        ]
        inner = ring.run(_algorithms.inner_sums, [list(baby) for baby in babies], table)
        turned = [
            arithmetic.permute(each, elements[g]) if g else each
            for g, each in zip(giants, inner, strict=True)
        ]
        keys = [arithmetic.rotation_key(elements[giant]) if giant else None for giant in giants]
        return ring.run(_algorithms.outer_sum, arithmetic.gadget(a), turned, keys)  # type: ignore[no-any-return]

    def _by_single_rotations(self, a: Ciphertext) -> Ciphertext:
        """With whatever keys make the steps."""
        turned = dict(zip(self._babies, a.rotations(self._babies), strict=True))
        first, *others = (
            dot([turned[baby] for baby in sums], list(sums.values())).rotate(giant)
            for giant, sums in self._diagonals.items()
        )
        return sum(others, first)


def _entries(rows: Iterable[Iterable[SupportsIndex]], t: int, most: int) -> Words:
    given = (
        list(islice(np.asarray(rows) if isinstance(rows, np.matrix) else rows, most + 1))
        if is_sequence(rows)
        else [0]
    )
    if not all(map(is_sequence, given)):
        raise TypeError("a matrix is a sequence of rows, each a sequence of integers")
    entries = [residues_of(row, t, most + 1) for row in given]
    if not entries or not len(entries[0]):
        raise ValueError("a matrix needs at least one row and one column")
    if max(len(entries), *map(len, entries)) > most:
        raise ValueError(f"a row has {most:,} slots, so a matrix has at most {most:,} rows and columns")
    for number, row in enumerate(entries):
        if len(row) != len(entries[0]):
            raise ValueError(
                f"row {number} has length {len(row):,}, and row 0 has length {len(entries[0]):,}"
            )
    return np.stack(entries)


def _turned_diagonals(entries: Words, layout: Diagonals, row: int) -> dict[tuple[int, int], Words]:
    """Each is turned against its giant step beforehand. Those a whole turn apart merge."""
    diagonals: dict[tuple[int, int], Words] = {}
    for offset in layout.offsets:
        columns = np.arange(layout.height) + offset
        columns = columns % layout.period if layout.period else columns
        (inside,) = np.nonzero((columns >= 0) & (columns < layout.width))
        if (values := entries[inside, columns[inside]]).any():
            giant, baby = layout.split(offset)
            diagonal = diagonals.setdefault((giant % row, baby), np.zeros(row, np.uint64))
            diagonal[(inside + giant) % row] = values
    return diagonals
