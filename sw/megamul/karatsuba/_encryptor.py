"""FV encryption with its products on the accelerator."""

import dataclasses
from collections.abc import Collection, Iterable

import numpy as np

from megamul import fv
from megamul._chip.simulated import device_of
from megamul._numbers.randomness import Randomness
from megamul._ring import sampling
from megamul._ring.host import host_device
from megamul._ring.ring import ResidueRing
from megamul.fv._arithmetic import key_context
from megamul.fv._encoding import Encoder
from megamul.fv._transparency import is_transparent
from megamul.fv._warnings import warn_if_spent, warn_of_transparency
from megamul.karatsuba._accelerator import Accelerator, check_batch, check_key_bits
from megamul.karatsuba._sparse import reduce_cyclotomic


class Encryptor:
    """Encrypts up to four messages at once under one FV key, as (Δ·m + p0·u + e0, p1·u + e1) for a binary u.

    Args:
        seed: Makes the encryptions repeatable, and readable by whoever guesses it. Otherwise the operating
            system supplies the randomness.
    """

    def __init__(self, accelerator: Accelerator, key: fv.PublicKey, *, seed: int | None = None) -> None:
        if not isinstance(accelerator, Accelerator):
            raise TypeError(f"an Encryptor needs an Accelerator, not {type(accelerator).__name__}")
        if not isinstance(key, fv.PublicKey):
            raise TypeError(f"an Encryptor needs an FV PublicKey, not {type(key).__name__}")
        with device_of(accelerator).operation(runs_programs=False):
            self._accelerator, self._key = accelerator, key
            parameters = key.parameters
            self._padding = [0] * (accelerator._padded_length(parameters.degree) - parameters.degree)
            check_key_bits(parameters.modulus.bit_length())
            # A key is as good without its special prime, but an encryption then keeps all its noise.
            self._budget = dataclasses.replace(parameters, special_prime=None, insecure=True)._noise.fresh
            self._ring = ring = ResidueRing(host_device(), parameters.index, parameters.primes)
            self._polynomials = [
                [int(each % ring.modulus) for each in ring.integers(part[: len(ring.primes)])] + self._padding
                for part in key._polynomials
            ]
            self._encoder = Encoder(parameters, ring.device)
            self._randomness, self._context = Randomness(seed, "karatsuba encryption"), key_context(key)

    def encrypt(self, messages: Collection[Iterable[int] | fv.PreparedMessage]) -> list[fv.Ciphertext]:
        """One ciphertext for each of one to four messages, in the same cycles. A message lists its slots."""
        with device_of(self._accelerator).operation():
            if not all(isinstance(message, Iterable | fv.PreparedMessage) for message in messages):
                raise TypeError("encrypt takes a list of messages; for one alone, write [message]")
            check_batch(len(messages), "messages")
            parameters = self._key.parameters
            n, q, t = parameters.degree, parameters.modulus, parameters.plain_modulus
            plain = np.array([self._encoder.encode(message) for message in messages])
            warn_if_spent(self._budget)
            streams = [self._randomness.bound_to(self._context, each) for each in plain]
            binaries = [sampling.binary_mask(stream, n).tolist() + self._padding for stream in streams]
            pairs = np.empty((len(messages), 2, n), object)
            for part, polynomial in enumerate(self._polynomials):
                for number, product in enumerate(self._accelerator.multiply(polynomial, binaries)):
                    error = sampling.gaussian(streams[number], n, parameters.deviation).astype(object)
                    pairs[number, part] = reduce_cyclotomic(product, parameters.index) + error
            pairs[:, 0] += (q * plain.astype(object) + t // 2) // t
            residues = np.stack([pairs % prime for prime in parameters.primes], axis=2).astype(np.uint64)
            results = [
                fv.Ciphertext._of(parameters, self._key.identity, each, self._budget) for each in residues
            ]
            if any(is_transparent(self._ring, each._polynomials, t) for each in results):
                warn_of_transparency(has_public_key=True)
            return results
