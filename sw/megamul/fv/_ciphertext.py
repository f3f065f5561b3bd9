"""Encrypted vectors as Python values. An operation checks its operands and predicts its noise, then runs."""

import dataclasses
import inspect
import math
import operator
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

import numpy as np

from megamul._ring.host import host_device
from megamul.fv._encoding import Encoder, Message, centred, checked
from megamul.fv._keys import Keyed, shared_identity
from megamul.fv._noise import together
from megamul.fv._parameters import Parameters
from megamul.fv._rotation import SWAP, powers_of_two, route, row_slots
from megamul_rtl.isa.layout import Words

if TYPE_CHECKING:
    from megamul.fv._evaluator import Evaluator

Operand: TypeAlias = "Ciphertext | Message"


class NoiseWarning(UserWarning):
    """A result is predicted not to decrypt."""


@dataclass(frozen=True, eq=False, repr=False)
class Ciphertext(Keyed):
    """An encrypted vector, from an ``Evaluator``.

    ``+``, ``-`` and ``*`` work slot by slot modulo t, and ``**`` takes a positive power. The other operand
    may be a plain integer or a sequence of them.

    Attributes:
        noise_budget: The predicted bits of room for noise. It decrypts while that is positive.
    """

    _polynomials: Words
    """Two, or three for a product that is not relinearised. A *stand-in* for ``predict`` has no words."""
    noise_budget: float
    _evaluator: "Evaluator | None" = None

    __array_ufunc__ = None  # or NumPy would take ``array * ciphertext`` entry by entry

    def __add__(self, other: Operand) -> "Ciphertext":
        return self._sum(other, 1)

    def __sub__(self, other: Operand) -> "Ciphertext":
        return self._sum(other, -1)

    def __rsub__(self, other: Message) -> "Ciphertext":
        return -(self - other)

    def __neg__(self) -> "Ciphertext":
        return self._scaled(-1)

    def __mul__(self, other: Operand) -> "Ciphertext":
        parameters = self.parameters
        if isinstance(other, Ciphertext):
            a, b = (each._of_two() for each in self._paired(other))
            if parameters._relinearises and a._evaluator:
                a._evaluator._relinearisation_key()
            budget = parameters._noise.product(a.noise_budget, b.noise_budget)
            size = 2 if parameters._relinearises else 3
            return a._result(
                budget, lambda evaluator: evaluator._product(a._polynomials, b._polynomials), size
            )
        values, t = checked(parameters, other), parameters.plain_modulus
        if isinstance(values, int):
            return self._scaled(values - t * (values > t // 2))
        encoder = Encoder(parameters, host_device()) if self._stands_in else self._bound()._encoder
        plain = encoder.pack(values)
        budget = parameters._noise.plain_product(self.noise_budget, centred(plain, t))
        return self._result(budget, lambda evaluator: evaluator._plain_product(self._polynomials, plain))

    __radd__, __rmul__ = __add__, __mul__

    def __pow__(self, exponent: int) -> "Ciphertext":
        """In the fewest levels."""
        if operator.index(exponent) < 1:
            raise ValueError(f"the exponent must be at least 1, not {exponent}")
        result, square = None, self
        for bit in range(operator.index(exponent).bit_length()):
            square = square * square if bit else square
            if exponent >> bit & 1:
                result = square if result is None else result * square
        return square if result is None else result

    def rotate(self, steps: int) -> "Ciphertext":
        """Turn both rows of slots to the left, or for negative ``steps`` to the right."""
        steps = operator.index(steps)
        return self._moved(steps) if steps % row_slots(self.parameters) else self

    def swap_rows(self) -> "Ciphertext":
        """Exchange the first half of the slots with the second."""
        return self._moved(SWAP)

    def sum_slots(self) -> "Ciphertext":
        """The sum of all slots, in every slot. It needs rotation keys for 0, 1, 2, 4, …, n/4."""
        steps, total = [SWAP, *powers_of_two(self.parameters)], self
        for step in steps:
            self._route(step)
        for step in steps:
            total += total._moved(step)
        return total

    # Python's defaults would answer these two, and the answers would have nothing to do with the slots.
    def __bool__(self) -> NoReturn:
        raise TypeError("a ciphertext has no truth value; decrypt it")

    def __eq__(self, other: object) -> NoReturn:
        raise TypeError("ciphertexts cannot be compared with == or !=; subtract them, or decrypt them")

    __hash__ = object.__hash__

    @property
    def _stands_in(self) -> bool:
        return not self._polynomials.size

    def _bound(self) -> "Evaluator":
        if self._evaluator is None:
            raise ValueError("the ciphertext has no evaluator to compute on; pass it to Evaluator.adopt")
        return self._evaluator

    def _result(self, budget: float, work: Callable[["Evaluator"], Words], size: int = 0) -> "Ciphertext":
        """Warn if need be, and then do the ``work``. The result has this ``size``, or else the same."""
        if self._stands_in:
            polynomials = _no_words(size or len(self._polynomials))
        else:
            evaluator = self._bound()
            warn_if_spent(budget)
            with evaluator._ring.device.operation():
                polynomials = work(evaluator)
        return dataclasses.replace(self, _polynomials=polynomials, noise_budget=budget)

    def _paired(self, other: "Ciphertext") -> tuple["Ciphertext", "Ciphertext"]:
        """Both, with one identity and one evaluator. Beside a stand-in, a ciphertext becomes one."""
        identity = shared_identity("the ciphertexts", self.parameters, self.identity, other)
        evaluator, rehearsal = self._evaluator or other._evaluator, self._stands_in or other._stands_in
        a, b = (
            dataclasses.replace(
                _stand_in(each) if rehearsal else each, identity=identity, _evaluator=evaluator
            )
            for each in (self, other)
        )
        return (evaluator.adopt(a), evaluator.adopt(b)) if evaluator else (a, b)

    def _sum(self, other: Operand, sign: int) -> "Ciphertext":
        if isinstance(other, Ciphertext):
            a, b = self._paired(other)
            return a._result(
                together(a.noise_budget, b.noise_budget),
                lambda evaluator: evaluator._sum(a._polynomials, sign, b._polynomials),
                max(len(a._polynomials), len(b._polynomials)),
            )
        values = checked(self.parameters, other)
        if not np.any(values):  # as ``sum`` begins
            return self
        budget = together(self.noise_budget, self.parameters._noise.plain)
        return self._result(budget, lambda evaluator: evaluator._plain_sum(self._polynomials, sign, values))

    def _scaled(self, scalar: int) -> "Ciphertext":
        budget = self.noise_budget - math.log2(max(1, abs(scalar)))
        return self._result(budget, lambda evaluator: evaluator._sum(None, scalar, self._polynomials))

    def _of_two(self) -> "Ciphertext":
        """The same message in two polynomials."""
        if len(self._polynomials) == 2:
            return self
        if not self.parameters._relinearises:
            raise ValueError(
                "these parameters have too few primes to relinearise, so a product cannot be a factor"
            )
        budget = together(self.noise_budget, self.parameters._noise.switch)
        return self._result(budget, lambda evaluator: evaluator._relinearise(self._polynomials), 2)

    def _route(self, steps: int) -> list[int]:
        return route(self.parameters, steps, self._evaluator._rotation_keys if self._evaluator else None)

    def _moved(self, steps: int) -> "Ciphertext":
        elements = self._route(steps)
        a = self._of_two()
        budget = together(a.noise_budget, *[self.parameters._noise.switch] * len(elements))
        return a._result(budget, lambda evaluator: evaluator._substitute(a._polynomials, elements))


def predict(circuit: Callable[..., object], *inputs: object) -> float:
    """The least noise budget among the results of ``circuit(*inputs)``, found without running it.

    Warns if that is not positive. Among the inputs, ``Parameters`` stand for a fresh encryption. Inputs and
    results may be nested in lists, tuples and dictionaries.
    """
    budgets = [result.noise_budget for result in _ciphertexts(circuit(*map_inputs(inputs, _stand_in)))]
    if not budgets:
        raise ValueError("the circuit returned no ciphertext")
    warn_if_spent(
        least := min(budgets), f"the circuit is predicted to overdraw its noise budget by {-least:.0f} bits"
    )
    return least


def warn_if_spent(budget: float, cause: str = "the noise budget is predicted to be spent") -> None:
    if budget <= 0:
        own = takewhile(lambda each: each.frame.f_globals.get("__package__") == __package__, inspect.stack(0))
        message = f"{cause}, so the result may not decrypt; use larger parameters or fewer levels"
        warnings.warn(message, NoiseWarning, stacklevel=1 + len(list(own)))


def _no_words(size: int) -> Words:
    return np.empty((size, 0, 0), np.uint64)


def _stand_in(source: Ciphertext | Parameters) -> Ciphertext:
    if isinstance(source, Parameters):
        return Ciphertext(source, None, _no_words(2), source._noise.fresh)
    return dataclasses.replace(source, _polynomials=_no_words(len(source._polynomials)))


def map_inputs(value: Any, change: Callable[[Any], Ciphertext]) -> Any:
    """``value`` with each ciphertext and parameter set in it changed."""
    match value:
        case Ciphertext() | Parameters():
            return change(value)
        case dict():
            return {key: map_inputs(each, change) for key, each in value.items()}
        case list() | tuple():
            return getattr(value, "_make", type(value))([map_inputs(each, change) for each in value])
    return value


def _ciphertexts(value: object) -> Iterator[Ciphertext]:
    if isinstance(value, Ciphertext):
        yield value
    elif isinstance(value, list | tuple | Mapping):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _ciphertexts(each)
