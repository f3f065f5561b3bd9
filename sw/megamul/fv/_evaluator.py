"""The public face of a set of keys on a chip."""

import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from itertools import islice
from typing import SupportsIndex, TypeAlias, TypeVar

from megamul import Coprocessor
from megamul._chip.simulated import device_of
from megamul.fv._arithmetic import Arithmetic, turn_on
from megamul.fv._ciphertext import Ciphertext, Operand, dot
from megamul.fv._encoding import Message, PreparedMessage, checked
from megamul.fv._keys import Keyed, PublicKey, RelinearisationKey, RotationKeys
from megamul.fv._matrix import Matrix
from megamul.fv._parameters import Parameters
from megamul.fv._prediction import map_inputs, predict
from megamul.fv._warnings import warn_if_spent

_Key: TypeAlias = PublicKey | RelinearisationKey | RotationKeys
_Result = TypeVar("_Result")


class Evaluator:
    """Encrypts under one set of keys, and computes with the results on one coprocessor.

    Args:
        keys: Those that the work needs, in any order. None is skipped. ``Parameters`` alone are enough to add
            ciphertexts and to multiply them by plain values.
        seed: Makes the encryptions repeatable, and readable by whoever guesses it. Otherwise the operating
            system supplies the randomness.
    """

    def __init__(self, chip: Coprocessor, *keys: _Key | Parameters | None, seed: int | None = None) -> None:
        self._device = device_of(chip)
        with self._turn():
            for key in keys:
                if not isinstance(key, _Key | Parameters | None):
                    raise TypeError(f"an Evaluator takes public keys or Parameters, not {type(key).__name__}")
            given = [Keyed(key, None) if isinstance(key, Parameters) else key for key in keys if key]
            if not given:
                raise TypeError("an Evaluator needs at least one key, or Parameters")
            self._arithmetic = Arithmetic(self._device, given, seed)

    def encrypt(self, message: Message) -> Ciphertext:
        """Encrypt a sequence of integers, with zeros after it; or one integer, in every slot."""
        with self._turn():
            arithmetic, parameters = self._arithmetic, self._arithmetic.parameters
            if arithmetic.public is None:
                raise ValueError("encryption needs the public key, and the evaluator was not given it")
            values = checked(parameters, message)
            warn_if_spent(budget := parameters._noise.fresh)
            polynomials = arithmetic.encrypt(values)
            arithmetic.warn_if_transparent(polynomials)
            return Ciphertext(parameters, arithmetic.identity, polynomials, budget, arithmetic)

    def prepare(self, message: Message) -> PreparedMessage:
        """Encode and transform a message once, for many uses. It stands wherever a message may."""
        with self._turn():
            parameters = self._arithmetic.parameters
            prepared = PreparedMessage(parameters, checked(parameters, message), _addends={})
            if not isinstance(prepared._values, int):
                self._arithmetic.transform(prepared, parameters.primes)
            return prepared

    def matrix(self, rows: Iterable[Iterable[SupportsIndex]]) -> Matrix:
        """Prepare a plain matrix for ``matrix @ a``, which needs the keys of ``matrix_rotations``."""
        with self._turn():
            return Matrix(self._arithmetic, rows)

    def dot(self, xs: Iterable[Ciphertext], ys: Iterable[Operand]) -> Ciphertext:
        """The sum of ``x * y``, with one relinearisation at most. Each ``y`` may be a message."""
        with self._turn():
            left = [self.adopt(x) for x in xs]
            right = [self.adopt(y) if isinstance(y, Ciphertext) else y for y in islice(ys, len(left) + 1)]
            if len(left) != len(right):
                found = "more" if len(right) > len(left) else f"{len(right):,}"
                raise ValueError(f"dot has {len(left):,} ciphertexts and {found} factors")
            if not left:
                raise ValueError("dot needs at least one product")
            return dot(left, right)

    def adopt(self, ciphertext: Ciphertext) -> Ciphertext:
        """The same ciphertext, with operators that run here. It must be under this evaluator's keys."""
        with self._turn():
            if not isinstance(ciphertext, Ciphertext):
                raise TypeError(f"expected a Ciphertext, not {type(ciphertext).__name__}")
            return ciphertext._on(self._arithmetic)

    def run(self, circuit: Callable[..., _Result], *inputs: object) -> _Result:
        """``circuit(*inputs)``, after a rehearsal by ``predict`` that also finds any key that is missing."""
        # Each operation takes its own turn, or a circuit that starts threads would wait for itself.
        start = self._uncounted_seconds()
        try:
            adopted = map_inputs(inputs, self.adopt)
            predict(circuit, *adopted)
            return circuit(*adopted)
        finally:
            between_operations = max(0.0, self._uncounted_seconds() - start)
            with self._turn():
                self._device.host_seconds += between_operations

    def _turn(self) -> AbstractContextManager[None]:
        return turn_on(self._device)

    def _uncounted_seconds(self) -> float:
        return time.perf_counter() - self._device.host_seconds - self._device.simulation_seconds
