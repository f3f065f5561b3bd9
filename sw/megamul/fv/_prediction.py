"""Follows a circuit's noise with stand-ins for its ciphertexts."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from megamul._ring.residues import Residues
from megamul.fv._ciphertext import Ciphertext
from megamul.fv._parameters import Parameters
from megamul.fv._warnings import warn_if_spent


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


def _stand_in(source: Ciphertext | Parameters) -> Ciphertext:
    if isinstance(source, Parameters):
        return Ciphertext(source, None, [Residues(source.primes)] * 2, source._noise.fresh)
    return source._stand_in()
