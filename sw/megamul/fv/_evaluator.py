"""Encryption, and the arithmetic behind a ciphertext's operators."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from itertools import zip_longest
from typing import TypeAlias, TypeVar

import numpy as np

from megamul import Coprocessor
from megamul._chip.simulated import device_of
from megamul._numbers.randomness import Randomness
from megamul._ring import sampling, scaling
from megamul._ring.evaluation import substitute
from megamul._ring.ring import Prepared, Ring, Term
from megamul._ring.switching import KeySwitch, drop_special_prime
from megamul.fv._ciphertext import Ciphertext, map_inputs, predict, warn_if_spent
from megamul.fv._encoding import Encoder, Message
from megamul.fv._keys import Keyed, PublicKey, RelinearisationKey, RotationKeys, shared_identity
from megamul.fv._parameters import Parameters
from megamul_rtl.isa.layout import Words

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
        given = [Keyed(key, None) if isinstance(key, Parameters) else key for key in keys if key is not None]
        for key in keys:
            if not isinstance(key, _Key | Parameters | None):
                raise TypeError(f"an Evaluator takes public keys or Parameters, not {type(key).__name__}")
        if not given:
            raise TypeError("an Evaluator needs at least one key, or Parameters")
        self._parameters = parameters = given[0].parameters
        self._identity: str | None = None
        for each in given:
            self._identity = shared_identity("the keys", parameters, self._identity, each)
        self._public = next((key for key in keys if isinstance(key, PublicKey)), None)
        self._relinearisation = next((key for key in keys if isinstance(key, RelinearisationKey)), None)
        self._rotation_keys: Mapping[int, Words] = {
            element: words
            for key in keys
            if isinstance(key, RotationKeys)
            for element, words in key._by_element.items()
        }
        self._ring = Ring(device_of(chip), parameters.index, parameters.primes)
        self._encoder = Encoder(parameters, device_of(chip))
        self._randomness = Randomness(seed, "fv encryption")
        self._rotations: dict[int, KeySwitch] = {}

    def encrypt(self, message: Message) -> Ciphertext:
        """Encrypt a sequence of integers, with zeros after it; or one integer, in every slot."""
        if self._public is None:
            raise ValueError("encryption needs the public key, and the evaluator was not given it")
        parameters, randomness, degree = self._parameters, self._randomness, self._ring.degree
        with self._ring.device.operation():
            plain = self._encoder.encode(message)
            warn_if_spent(parameters._noise.fresh)
            keyed = self._ring.over(parameters.key_primes)
            u = keyed.embed(sampling.ternary(randomness, degree))
            errors = [
                keyed.embed(sampling.gaussian(randomness, degree, parameters.deviation)) for _ in range(2)
            ]
            c0, c1 = keyed.sums([Term(i, u, part) for i, part in enumerate(self._public_spectra)], errors)
            if parameters.special_prime:
                c0, c1 = drop_special_prime(self._ring, parameters.special_prime, [c0, c1], [None, None])
            c0 = scaling.scale_up(self._ring, plain, parameters.plain_modulus, plus=c0)
        return Ciphertext(parameters, self._identity, np.stack([c0, c1]), parameters._noise.fresh, self)

    def adopt(self, ciphertext: Ciphertext) -> Ciphertext:
        """The same ciphertext, with operators that run here. It must be under this evaluator's keys."""
        if not isinstance(ciphertext, Ciphertext):
            raise TypeError(f"expected a Ciphertext, not {type(ciphertext).__name__}")
        identity = shared_identity(
            "the evaluator and the ciphertext", self._parameters, self._identity, ciphertext
        )
        return dataclasses.replace(ciphertext, identity=identity, _evaluator=self)

    def run(self, circuit: Callable[..., _Result], *inputs: object) -> _Result:
        """``circuit(*inputs)``, after a rehearsal by ``predict`` that also finds any key that is missing."""
        adopted = map_inputs(inputs, self.adopt)
        predict(circuit, *adopted)
        return circuit(*adopted)

    @cached_property
    def _public_spectra(self) -> list[Prepared]:
        assert self._public
        keyed = self._ring.over(self._parameters.key_primes)
        return [keyed.prepare(part) for part in self._public._polynomials]

    def _relinearisation_key(self) -> Words:
        if self._relinearisation is None:
            raise ValueError(
                "multiplication needs the relinearisation key, and the evaluator was not given it"
            )
        return self._relinearisation._polynomials

    @cached_property
    def _relineariser(self) -> KeySwitch:
        return KeySwitch(
            self._ring, self._parameters._gadget, self._relinearisation_key(), after_product=True
        )

    def _sum(self, a: Words | None, scalar: int, b: Words) -> Words:
        """``a`` + ``scalar``·``b``."""
        pairs = zip_longest(() if a is None else a, b)
        return np.stack([x if y is None else self._ring.combine(y, scalar, x) for x, y in pairs])

    def _plain_sum(self, a: Words, sign: int, values: int | Words) -> Words:
        t = self._parameters.plain_modulus
        plain = self._encoder.pack(values if sign > 0 else (t - values) % t)
        return np.stack([scaling.scale_up(self._ring, plain, t, plus=a[0]), *a[1:]])

    def _plain_product(self, a: Words, plain: Words) -> Words:
        lifted = scaling.lift(self._ring, plain, self._parameters.plain_modulus)
        return np.stack(self._ring.multiply(list(a), lifted))

    def _product(self, a: Words, b: Words) -> Words:
        t, slack = self._parameters.plain_modulus, self._parameters._noise.slack_bits
        c0, c1, c2 = product = scaling.scaled_product(self._ring, list(a), list(b), t, slack_bits=slack)
        if not self._parameters._relinearises:
            return np.stack([self._ring.times_unit(each) for each in product])
        return np.stack(self._relineariser.apply(c2, [c0, c1]))

    def _relinearise(self, a: Words) -> Words:
        """For three polynomials from elsewhere. They lose the unit that the relineariser restores."""
        c0, c1, c2 = (self._ring.over_unit(each) for each in a)
        return np.stack(self._relineariser.apply(c2, [c0, c1]))

    def _substitute(self, a: Words, elements: Iterable[int]) -> Words:
        for element in elements:
            if element not in self._rotations:
                self._rotations[element] = KeySwitch(
                    self._ring, self._parameters._gadget, self._rotation_keys[element]
                )
            c0, c1 = substitute(a, self._ring.primes, element)
            a = np.stack(self._rotations[element].apply(c1, [c0, None]))
        return a
