"""One set of public keys on one chip: the work behind a ciphertext's operators, on bare polynomials."""

import dataclasses
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TypeAlias

import numpy as np

from megamul._driver.device import Device
from megamul._numbers.randomness import Randomness
from megamul._ring import sampling, scaling, switching
from megamul._ring.residues import Domain, Residues
from megamul._ring.ring import ResidueRing, combination
from megamul._ring.switching import Gadget
from megamul.fv import _algorithms
from megamul.fv._encoding import Encoder, PreparedMessage
from megamul.fv._keys import Keyed, PublicKey, RelinearisationKey, RotationKeys, shared_identity
from megamul.fv._transparency import is_transparent
from megamul.fv._warnings import warn_of_transparency
from megamul_rtl.isa.layout import Words

Polynomials: TypeAlias = Sequence[Residues]
"""A ciphertext's two or three."""


def turn_on(device: Device | None) -> AbstractContextManager[None]:
    """What a public call runs in. One that gives the chip no work is allowed after the chip is closed."""
    return device.operation(runs_programs=False) if device else nullcontext()


def key_context(key: PublicKey) -> bytes:
    """For ``Randomness.bound_to``."""
    digest = hashlib.blake2b(repr(dataclasses.astuple(key.parameters)[:-1]).encode())
    digest.update(np.ascontiguousarray(key._polynomials).data)
    return digest.digest()


class Arithmetic:
    """The host transforms each key when it is first needed, and keeps it."""

    def __init__(self, device: Device, keys: Sequence[Keyed], seed: int | None) -> None:
        self.parameters = parameters = keys[0].parameters
        self.identity: str | None = None
        for key in keys:
            self.identity = shared_identity("the keys", parameters, self.identity, key)
        self.public = next((key for key in keys if isinstance(key, PublicKey)), None)
        self._relinearisation = next((key for key in keys if isinstance(key, RelinearisationKey)), None)
        self.rotation_keys: Mapping[int, Words] = {
            element: words
            for key in keys
            if isinstance(key, RotationKeys)
            for element, words in key._by_element.items()
        }
        self.ring = ResidueRing(device, parameters.index, parameters.primes)
        self.encoder = Encoder(parameters, device)
        self._randomness = Randomness(seed, "fv encryption")
        self._context = key_context(self.public) if self.public and seed is not None else b""
        self._spectra: dict[object, list[list[Residues]]] = {}

    def encrypt(self, values: int | Words, *context: Words) -> Polynomials:
        assert self.public
        degree, deviation = self.ring.degree, self.parameters.deviation
        randomness = self._randomness.bound_to(self._context, np.array(values, np.uint64, ndmin=1), *context)
        u = sampling.small_ternary(randomness, degree)
        errors = [sampling.small_gaussian(randomness, degree, deviation) for _ in range(2)]
        (key,) = self._prepared("public", self.public._polynomials[None])
        message = self.encoder.polynomial(values)
        return self._run(_algorithms.encrypt, self.parameters._gadget, key, u, errors, message)

    def hidden(self, a: Polynomials) -> Polynomials:
        """A result that any key would decrypt gets a fresh encryption of zero added, or else a warning."""
        if self.public and is_transparent(self.ring, a, self.parameters.plain_modulus):
            zero = self.encrypt(0, *map(self.ring.coefficients, a))
            a = self.add([(1, a), (1, self.drop_primes(zero, len(a[0].primes)))])
        elif self.public:
            return a
        self.warn_if_transparent(a)
        return a

    def warn_if_transparent(self, a: Polynomials) -> None:
        if is_transparent(self.ring, a, self.parameters.plain_modulus):
            warn_of_transparency(has_public_key=self.public is not None)

    def add(self, terms: Iterable[tuple[int, Polynomials]]) -> Polynomials:
        return self._run(_algorithms.add, [[scalar, list(a)] for scalar, a in terms])

    def add_plain(self, a: Polynomials, sign: int, message: PreparedMessage) -> Polynomials:
        c0, plain, addends = a[0], message._polynomial, message._addends
        plain = plain or self.encoder.polynomial(message._values)
        if addends is None or Domain.COEFFICIENTS in c0.domains:
            return [self.ring.run(_algorithms.add_plain, c0, sign, plain), *a[1:]]
        if c0.primes not in addends:
            addends[c0.primes] = self.ring.run(_algorithms.scaled_spectra, plain, c0.primes)
        return [self.ring.run(combination, [[1, c0], [sign, addends[c0.primes]]]), *a[1:]]

    def transform(self, message: PreparedMessage, primes: Sequence[int]) -> None:
        """Make the message a factor modulo these primes."""
        self.encoder.measure(message)
        assert message._polynomial
        message._factor = self.ring.prepare(message._polynomial, primes=primes)

    def multiply_plain(self, xs: Sequence[Polynomials], messages: Sequence[PreparedMessage]) -> Polynomials:
        """Modulo x^n + 1 the sum of products is left as spectra, and each operand keeps its own."""
        t, factors = self.parameters.plain_modulus, [each._factor or each._polynomial for each in messages]
        parts = dict.fromkeys(part for x in xs for part in x if self.ring.cyclotomic.negacyclic)
        keep = [part for part in parts if Domain.SPECTRUM not in part.domains]
        result, spectra = self.ring.run(_algorithms.multiply_plain, [list(x) for x in xs], factors, t, keep)
        for part, known in zip(keep, spectra, strict=True):
            part.learn(Domain.SPECTRUM, self.ring.device.config.lanes, known.any_spectrum())
        return result  # type: ignore[no-any-return]

    def multiply(self, pairs: Sequence[tuple[Polynomials, Polynomials]]) -> Polynomials:
        (a, b), t = pairs[0], self.parameters.plain_modulus
        gadget, key = self.gadget(a), self.relinearisation_key() if self.parameters._relinearises else None
        # A square counts on coefficients that are as good as random.
        if (
            len(pairs) == 1
            and a is b
            and self.ring.cyclotomic.negacyclic
            and not is_transparent(self.ring, a, t)
        ):
            return self._run(_algorithms.square, gadget, key, list(a), t)
        slack = self.parameters._noise_with(len(gadget.primes)).slack_bits
        return self._run(_algorithms.multiply, gadget, key, [[list(a), list(b)] for a, b in pairs], t, slack)

    def relinearise(self, a: Polynomials) -> Polynomials:
        return self._run(_algorithms.relinearise, self.gadget(a), self.relinearisation_key(), list(a))

    def drop_primes(self, a: Polynomials, kept: int) -> Polynomials:
        return a if kept == len(a[0].primes) else self._run(scaling.drop_primes, list(a), kept)

    def substitute(self, a: Polynomials, elements: Iterable[int]) -> Polynomials:
        """For each element in turn. Spectra stay spectra."""
        for element in elements:
            domain = max(min(part.domains) for part in a)
            c0, c1 = (
                self.ring.substitute(c, element, domain if domain in c.domains else min(c.domains)) for c in a
            )
            a = self._run(switching.switch_key, self.gadget(a), c1, self.rotation_key(element), [c0], domain)
        return a

    def raised_substitutions(self, a: Polynomials, elements: Sequence[int]) -> list[Polynomials]:
        """Raised spectra for each element, and last for x → x, from one decomposition.

        The digits meet a key that has had the substitution undone, so the host permutes only the sums.
        """
        keys = [self.rotation_key(element, undone=True) for element in elements]
        *sums, same = self.ring.run(switching.switch_keys, self.gadget(a), *a, keys)
        return [*(self.permute(each, element) for each, element in zip(sums, elements, strict=True)), same]

    def substitutions(self, a: Polynomials, elements: Sequence[int]) -> list[Polynomials]:
        if len(elements) < 2:
            return [self.substitute(a, [element]) for element in elements]
        raised = self.raised_substitutions(a, elements)[:-1]
        return [self._run(_algorithms.lower, self.gadget(a), list(each)) for each in raised]

    def permute(self, spectra: Polynomials, element: int) -> list[Residues]:
        return [self.ring.substitute(part, element, Domain.SPECTRUM) for part in spectra]

    def gadget(self, a: Polynomials) -> Gadget:
        return self.parameters._gadget.first(len(a[0].primes))

    def check_relinearisation_key(self) -> Words:
        if self._relinearisation is None:
            raise ValueError(
                "multiplication needs the relinearisation key, and the evaluator was not given it"
            )
        return self._relinearisation._polynomials

    def relinearisation_key(self) -> list[list[Residues]]:
        return self._prepared("square", self.check_relinearisation_key(), units=2)

    def rotation_key(self, element: int, *, undone: bool = False) -> list[list[Residues]]:
        inverse = pow(element, -1, self.parameters.index) if undone else 1
        return self._prepared((element, undone), self.rotation_keys[element], element=inverse)

    def _prepared(
        self, name: object, key: Words, *, units: int = 1, element: int = 1
    ) -> list[list[Residues]]:
        if name not in self._spectra:
            host, primes = self.ring.on_host(), self.parameters.key_primes
            pairs = ([host.prepare(Residues(primes, part), units) for part in pair] for pair in key)
            self._spectra[name] = [pair if element == 1 else self.permute(pair, element) for pair in pairs]
        return self._spectra[name]

    def _run(self, algorithm: object, *arguments: object) -> Polynomials:
        return self.ring.run(algorithm, *arguments)  # type: ignore[arg-type, no-any-return]
