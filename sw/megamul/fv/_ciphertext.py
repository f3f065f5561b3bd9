"""Encrypted vectors as Python values. An operation checks its operands and predicts its noise, then runs."""

import dataclasses
import functools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NoReturn, Self, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from megamul._inputs.scalars import as_index
from megamul._ring.host import host_device
from megamul._ring.residues import Residues
from megamul._ring.ring import ResidueRing
from megamul.fv._arithmetic import Arithmetic, Polynomials, turn_on
from megamul.fv._encoding import Encoder, Message, PreparedMessage, checked
from megamul.fv._files import Opened
from megamul.fv._keys import Keyed, shared_identity
from megamul.fv._noise import NoiseModel, together
from megamul.fv._parameters import Parameters
from megamul.fv._records import array_in, residues_in
from megamul.fv._rotation import SWAP, powers_of_two, route, row_slots
from megamul.fv._warnings import warn_if_spent
from megamul_rtl.isa.layout import Words

Operand: TypeAlias = "Ciphertext | Message"

_Method = TypeVar("_Method", bound=Callable[..., Any])


def _in_turn(method: _Method) -> _Method:
    """The whole call has the chip of its first operand that has one, and counts as that chip's host time."""

    @functools.wraps(method)
    def call(*operands: Any, **options: Any) -> Any:
        bound = (each._arithmetic for each in operands if isinstance(each, Ciphertext) and each._arithmetic)
        with turn_on(next((arithmetic.ring.device for arithmetic in bound), None)):
            return method(*operands, **options)

    return cast(_Method, call)


@dataclass(frozen=True, eq=False, repr=False)
class Ciphertext(Keyed):
    """An encrypted vector, from an ``Evaluator``.

    ``+``, ``-`` and ``*`` work slot by slot modulo t, and ``**`` takes a positive power. The other operand
    may be a plain integer, a sequence of them, or a prepared message.

    Attributes:
        noise_budget: The predicted bits of room for noise. It decrypts while that is positive.
    """

    _polynomials: Polynomials
    """Two, or three for a product that is not relinearised. A *stand-in* for ``predict`` has no words."""
    noise_budget: float
    _arithmetic: Arithmetic | None = None

    _KIND: ClassVar = "ciphertext"
    __array_ufunc__ = None  # or NumPy would take ``array * ciphertext`` entry by entry

    @property
    def primes(self) -> tuple[int, ...]:
        """Those of the parameters that ``switch_modulus`` has left it."""
        return self._polynomials[0].primes

    @_in_turn
    def __add__(self, other: Operand) -> "Ciphertext":
        return self._sum(other, 1)

    @_in_turn
    def __sub__(self, other: Operand) -> "Ciphertext":
        return self._sum(other, -1)

    @_in_turn
    def __rsub__(self, other: Message) -> "Ciphertext":
        return -(self - other)

    @_in_turn
    def __neg__(self) -> "Ciphertext":
        return self._result(self.noise_budget, lambda arithmetic: arithmetic.add([(-1, self._polynomials)]))

    @_in_turn
    def __mul__(self, other: Operand) -> "Ciphertext":
        return dot([self], [other])

    __radd__, __rmul__ = __add__, __mul__
    save = _in_turn(Keyed.save)

    @_in_turn
    def __pow__(self, exponent: int) -> "Ciphertext":
        """In the fewest levels."""
        if (exponent := as_index(exponent)) < 1:
            raise ValueError(f"the exponent must be at least 1, not {exponent}")
        result, square = None, self
        for bit in range(exponent.bit_length()):
            square = square * square if bit else square
            if exponent >> bit & 1:
                result = square if result is None else result * square
        return square if result is None else result

    @_in_turn
    def rotate(self, steps: int) -> "Ciphertext":
        """Turn both rows of slots to the left, or for negative ``steps`` to the right."""
        steps = as_index(steps)
        return self._moved(steps) if steps % row_slots(self.parameters) else self

    @_in_turn
    def rotations(self, steps: Iterable[int]) -> list["Ciphertext"]:
        """``rotate`` by each of the ``steps``. They share the larger part of their work."""
        turns = [as_index(each) for each in steps]
        routes = [tuple(self._route(each)) if each % row_slots(self.parameters) else () for each in turns]
        if not any(routes):
            return [self] * len(routes)
        a, firsts = self._of_two(), list(dict.fromkeys(elements[0] for elements in routes if elements))
        shared = functools.cache(lambda arithmetic: arithmetic.substitutions(a._polynomials, firsts))

        def turned(elements: tuple[int, ...]) -> Ciphertext:
            first = firsts.index(elements[0])
            return a._result(
                a._after_switches(len(elements)),
                lambda arithmetic: arithmetic.substitute(shared(arithmetic)[first], elements[1:]),
            )

        results = {elements: turned(elements) if elements else self for elements in dict.fromkeys(routes)}
        return [results[elements] for elements in routes]

    @_in_turn
    def swap_rows(self) -> "Ciphertext":
        """Exchange the first half of the slots with the second."""
        return self._moved(SWAP)

    @_in_turn
    def sum_slots(self) -> "Ciphertext":
        """The sum of all slots, in every slot. It needs rotation keys for 0, 1, 2, 4, …, n/4."""
        steps = powers_of_two(self.parameters)
        for step in (SWAP, *steps):
            self._route(step)
        total = self + self.swap_rows()
        for step in steps:
            total += total.rotate(step)
        return total

    @_in_turn
    def switch_modulus(self, primes: int | None = None) -> "Ciphertext":
        """The same message on the first ``primes`` primes, where all later work is quicker.

        By default it keeps the fewest that cost no more than one bit of the predicted budget.
        """
        parameters, count = self.parameters, len(self.primes)
        fewest = parameters._fewest_primes
        if primes is None:
            return self._with_primes(next(filter(self._can_spare, range(fewest, count)), count))
        if not fewest <= (kept := as_index(primes)) <= count:
            reason = ", as q must stay above t" * (fewest > 1)
            raise ValueError(f"this ciphertext can keep from {fewest} to {count} primes{reason}, not {kept}")
        return self._with_primes(kept)

    # Python's defaults would answer these two, and the answers would have nothing to do with the slots.
    def __bool__(self) -> NoReturn:
        raise TypeError("a ciphertext has no truth value; decrypt it")

    def __eq__(self, other: object) -> NoReturn:
        raise TypeError("ciphertexts cannot be compared with == or !=; subtract them, or decrypt them")

    __hash__ = object.__hash__

    @classmethod
    def _of(cls, parameters: Parameters, identity: str | None, words: Words, budget: float) -> Self:
        primes = parameters.primes[: words.shape[1]]
        return cls(parameters, identity, [Residues(primes, each) for each in words], budget)

    def _words(self) -> Words:
        """Coefficients by polynomial and prime. The chip transforms back, or the host once it is closed."""
        if self._stands_in:
            raise ValueError("a circuit cannot save a ciphertext while it is being predicted")
        ring = self._arithmetic.ring if self._arithmetic else None
        if not ring or ring.device.closed:
            ring = ResidueRing(host_device(), self.parameters.index, self.primes)
        return np.stack([ring.coefficients(each) for each in self._polynomials])

    def _arrays(self) -> dict[str, NDArray[Any]]:
        return {"polynomials": self._words(), "noise_budget": np.array([self.noise_budget], float)}

    @classmethod
    def _from_arrays(cls, parameters: Parameters, identity: str | None, opened: Opened) -> Self:
        """SEAL's files have no history, so one is taken for a fresh encryption, or for a product of two."""
        record, primes = opened.record, parameters.primes
        shape = np.shape(record.arrays.get("polynomials", ()))
        if len(shape) == 3 and parameters._fewest_primes <= shape[1] <= len(primes):
            primes = primes[: shape[1]]
        words = residues_in(record, "polynomials", primes, parameters.degree, (2,), (3,))
        if opened.format == "seal":
            noise = parameters._noise
            budget = noise.fresh if len(words) == 2 else noise.product([(noise.fresh, noise.fresh)])
            if primes != parameters.primes:
                budget = together(budget, parameters._noise_with(len(primes)).rounded(len(words)))
        else:
            (budget,) = array_in(record, "noise_budget", np.float64, (1,)).tolist()
            if not -math.inf < budget <= parameters.modulus.bit_length():
                raise ValueError(f"no ciphertext has a noise budget of {budget} bits")
        return cls._of(parameters, identity, words, budget)

    @property
    def _stands_in(self) -> bool:
        return not self._polynomials[0].domains

    @property
    def _noise(self) -> NoiseModel:
        return self.parameters._noise_with(len(self.primes))

    def _stand_in(self) -> "Ciphertext":
        return dataclasses.replace(self, _polynomials=[Residues(self.primes)] * len(self._polynomials))

    def _on(self, arithmetic: Arithmetic) -> "Ciphertext":
        what = "the evaluator and the ciphertext"
        identity = shared_identity(what, arithmetic.parameters, arithmetic.identity, self)
        return Ciphertext(self.parameters, identity, self._polynomials, self.noise_budget, arithmetic)

    def _bound(self) -> Arithmetic:
        if self._arithmetic is None:
            raise ValueError("the ciphertext has no evaluator to compute on; pass it to Evaluator.adopt")
        return self._arithmetic

    def _result(
        self, budget: float, work: Callable[[Arithmetic], Polynomials], *, size: int = 0, primes: int = 0
    ) -> "Ciphertext":
        """Warn if need be, and then do the ``work``. It keeps the ``size`` and ``primes`` unless told."""
        polynomials: Polynomials
        if self._stands_in:
            polynomials = [Residues(self.primes[: primes or None])] * (size or len(self._polynomials))
        else:
            arithmetic = self._bound()
            warn_if_spent(budget)
            polynomials = arithmetic.hidden(work(arithmetic))
        return Ciphertext(self.parameters, self.identity, polynomials, budget, self._arithmetic)

    def _sum(self, other: Operand, sign: int) -> "Ciphertext":
        if isinstance(other, Ciphertext):
            return _combination(list(zip((1, sign), _met(_matched([self, other])), strict=True)))
        message = as_prepared(self.parameters, other)
        if not np.any(message._values):  # as ``sum`` begins
            return self
        budget = together(self.noise_budget, self._noise.plain)
        return self._result(budget, lambda arithmetic: arithmetic.add_plain(self._polynomials, sign, message))

    def _of_two(self) -> "Ciphertext":
        """The same message in two polynomials."""
        if len(self._polynomials) == 2:
            return self
        if not self.parameters._relinearises:
            raise ValueError(
                "these parameters have too few primes to relinearise, so a product cannot be a factor"
            )
        return self._result(self._after_switches(1), lambda each: each.relinearise(self._polynomials), size=2)

    def _after_switches(self, count: int) -> float:
        return together(self.noise_budget, *[self._noise.switch] * count)

    def _route(self, steps: int) -> list[int]:
        return route(self.parameters, steps, self._arithmetic.rotation_keys if self._arithmetic else None)

    def _moved(self, steps: int) -> "Ciphertext":
        elements, a = self._route(steps), self._of_two()
        return a._result(
            a._after_switches(len(elements)), lambda each: each.substitute(a._polynomials, elements)
        )

    def _can_spare(self, kept: int) -> bool:
        """With fewer primes a key switch adds more noise too, so the next one is counted in."""
        noise, switches = self.parameters._noise_with(kept), self.parameters._relinearises
        budget = together(
            self.noise_budget, noise.rounded(len(self._polynomials)), *[noise.switch] * switches
        )
        return budget > 0 and budget >= self._after_switches(switches) - 1

    def _with_primes(self, kept: int) -> "Ciphertext":
        if kept == len(self.primes):
            return self
        budget = together(
            self.noise_budget, self.parameters._noise_with(kept).rounded(len(self._polynomials))
        )
        return self._result(budget, lambda each: each.drop_primes(self._polynomials, kept), primes=kept)


def as_prepared(parameters: Parameters, message: Message) -> PreparedMessage:
    """Checked. Whatever else one that was not prepared needs is done when it is used."""
    values = checked(parameters, message)
    return message if isinstance(message, PreparedMessage) else PreparedMessage(parameters, values)


def dot(xs: Sequence[Ciphertext], ys: Sequence[Operand]) -> Ciphertext:
    """The sum of the products, in one sum for each kind of factor: ciphertext, vector and integer."""
    parameters, t = xs[0].parameters, xs[0].parameters.plain_modulus
    others = [y if isinstance(y, Ciphertext) else as_prepared(parameters, y) for y in ys]
    encrypted = _matched([*xs, *(y for y in others if isinstance(y, Ciphertext))])
    if len(encrypted) > len(xs) and parameters._relinearises and encrypted[0]._arithmetic:
        encrypted[0]._arithmetic.check_relinearisation_key()
    encrypted = _met(encrypted)
    products, vectors, scalars, factors = [], [], [], iter(encrypted[len(xs) :])
    for x, y in zip(encrypted, others, strict=False):
        if isinstance(y, Ciphertext):
            products.append((x, next(factors)))
        elif isinstance(y._values, int):
            scalars.append((y._values - t * (y._values > t // 2), x))
        else:
            vectors.append((x, y))
    sums = [*([_products(products)] if products else []), *([_plain_products(vectors)] if vectors else [])]
    return sums[0] if len(sums) == 1 and not scalars else _combination([*((1, a) for a in sums), *scalars])


def _matched(operands: Sequence[Ciphertext]) -> list[Ciphertext]:
    """With one identity and one evaluator. Beside a stand-in, a ciphertext becomes one."""
    identity, arithmetic = operands[0].identity, operands[0]._arithmetic
    if arithmetic and all(
        a._arithmetic is arithmetic and a.identity == identity and not a._stands_in for a in operands
    ):
        return list(operands)
    for each in operands:
        identity = shared_identity("the ciphertexts", operands[0].parameters, identity, each)
    arithmetic = next((each._arithmetic for each in operands if each._arithmetic), None)
    rehearsal = any(each._stands_in for each in operands)

    def matched(a: Ciphertext) -> Ciphertext:
        a = dataclasses.replace(a._stand_in() if rehearsal else a, identity=identity)
        return a._on(arithmetic) if arithmetic else a

    return _each_once(matched, operands)


def _met(operands: Sequence[Ciphertext]) -> list[Ciphertext]:
    fewest, *others = sorted({len(each.primes) for each in operands})
    return _each_once(lambda a: a._with_primes(fewest), operands) if others else list(operands)


def _each_once(
    change: Callable[[Ciphertext], Ciphertext], operands: Sequence[Ciphertext]
) -> list[Ciphertext]:
    """An operand that recurs stays one, which is how a square is known."""
    distinct = {(id(each._polynomials), each.noise_budget): each for each in operands}
    changed = {name: change(each) for name, each in distinct.items()}
    return [changed[id(each._polynomials), each.noise_budget] for each in operands]


def _combination(terms: Sequence[tuple[int, Ciphertext]]) -> Ciphertext:
    return terms[0][1]._result(
        together(*(a.noise_budget - math.log2(max(1, abs(scalar))) for scalar, a in terms)),
        lambda arithmetic: arithmetic.add((scalar, a._polynomials) for scalar, a in terms),
        size=max(len(a._polynomials) for _, a in terms),
    )


def _plain_products(terms: Sequence[tuple[Ciphertext, PreparedMessage]]) -> Ciphertext:
    first = terms[0][0]
    for _, message in terms:
        if message._polynomial is None:  # a rehearsal takes no cycles
            (
                Encoder(first.parameters, host_device()) if first._stands_in else first._bound().encoder
            ).measure(message)
    xs, messages = [x._polynomials for x, _ in terms], [message for _, message in terms]
    return first._result(
        together(*(x.noise_budget - message._gain_bits for x, message in terms)),
        lambda arithmetic: arithmetic.multiply_plain(xs, messages),
        size=max(map(len, xs)),
    )


def _products(terms: Sequence[tuple[Ciphertext, Ciphertext]]) -> Ciphertext:
    factors = _each_once(Ciphertext._of_two, [each for pair in terms for each in pair])
    pairs, first = list(zip(factors[::2], factors[1::2], strict=True)), factors[0]
    return first._result(
        first._noise.product([(a.noise_budget, b.noise_budget) for a, b in pairs]),
        lambda arithmetic: arithmetic.multiply([(a._polynomials, b._polynomials) for a, b in pairs]),
        size=2 if first.parameters._relinearises else 3,
    )
