"""Microsoft SEAL behind the names of ``megamul.fv``, so that one circuit can be timed on both.

It goes through tenseal's plain bindings, under SEAL's own keys. Keys and transformed plaintexts are made when
they are first needed, so time a circuit's second run.
"""

import functools
import importlib
import importlib.util
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from megamul import fv
from megamul._workloads import wall_seconds
from megamul.fv._encoding import GENERATOR


def has_seal() -> bool:
    return importlib.util.find_spec("tenseal") is not None


class SealEvaluator:
    def __init__(self, ours: fv.Parameters) -> None:
        self.api = api = importlib.import_module("tenseal.sealapi")
        self.ours, parameters = ours, api.EncryptionParameters(api.SCHEME_TYPE.BFV)
        parameters.set_poly_modulus_degree(ours.degree)
        parameters.set_coeff_modulus([api.Modulus(prime) for prime in ours.key_primes])
        parameters.set_plain_modulus(ours.plain_modulus)
        context = api.SEALContext(parameters, True, api.SEC_LEVEL_TYPE.TC128)
        self._generator, public, self.relinearisation = (
            api.KeyGenerator(context),
            api.PublicKey(),
            api.RelinKeys(),
        )
        self._generator.create_public_key(public)
        self._generator.create_relin_keys(self.relinearisation)
        self.encoder, self.evaluator = api.BatchEncoder(context), api.Evaluator(context)
        self._encryptor = api.Encryptor(context, public)
        self._decryptor = api.Decryptor(context, self._generator.secret_key())
        self.rotation_key = functools.cache(self._rotation_key)

    def encrypt(self, message: "ArrayLike | SealMessage") -> "SealCiphertext":
        prepared = message if isinstance(message, SealMessage) else self.prepare(message)
        self._encryptor.encrypt(prepared.plain, result := self.api.Ciphertext())
        return SealCiphertext(self, result)

    def decrypt(self, a: "SealCiphertext") -> list[int]:
        self._decryptor.decrypt(a.inner, plain := self.api.Plaintext())
        return list(self.encoder.decode_int64(plain))

    def prepare(self, message: ArrayLike) -> "SealMessage":
        self.encoder.encode(np.mod(message, self.ours.plain_modulus).tolist(), plain := self.api.Plaintext())
        return SealMessage(self, plain)

    def matrix(self, rows: ArrayLike) -> "SealMatrix":
        return SealMatrix(self, np.asarray(rows))

    def _rotation_key(self, steps: int) -> Any:
        self._generator.create_galois_keys(
            [pow(GENERATOR, steps, self.ours.index)], key := self.api.GaloisKeys()
        )
        return key


class SealMessage:
    def __init__(self, seal: SealEvaluator, plain: Any) -> None:
        self.plain, self._seal, self._spectra = plain, seal, dict[int, Any]()

    def spectra_for(self, a: Any) -> Any:
        if (primes := a.coeff_modulus_size()) not in self._spectra:
            self._spectra[primes] = self._seal.api.Plaintext()
            self._seal.evaluator.transform_to_ntt(self.plain, a.parms_id(), self._spectra[primes])
        return self._spectra[primes]


@dataclass(frozen=True)
class SealCiphertext:
    seal: SealEvaluator
    inner: Any

    def __add__(self, other: "SealCiphertext | SealMessage") -> "SealCiphertext":
        if isinstance(other, SealMessage):
            return self.apply("add_plain", other.plain)
        return self.apply("add", other.inner)

    def __mul__(self, other: "SealCiphertext | SealMessage") -> "SealCiphertext":
        if isinstance(other, SealMessage):
            return self.dot([self.apply("transform_to_ntt")], [other])
        product = self.apply("square") if other is self else self.apply("multiply", other.inner)
        self.seal.evaluator.relinearize_inplace(product.inner, self.seal.relinearisation)
        return product

    def rotate(self, steps: int) -> "SealCiphertext":
        return self.apply("rotate_rows", steps, self.seal.rotation_key(steps)) if steps else self

    def switch_modulus(self, primes: int) -> "SealCiphertext":
        is_low = self.inner.coeff_modulus_size() <= primes
        return self if is_low else self.apply("mod_switch_to_next").switch_modulus(primes)

    def apply(self, operation: str, *operands: Any) -> "SealCiphertext":
        getattr(self.seal.evaluator, operation)(self.inner, *operands, result := self.seal.api.Ciphertext())
        return SealCiphertext(self.seal, result)

    def dot(self, spectra: Iterable["SealCiphertext"], messages: Iterable[SealMessage]) -> "SealCiphertext":
        pairs = zip(spectra, messages, strict=True)
        products = (x.apply("multiply_plain", y.spectra_for(x.inner)) for x, y in pairs)
        total = next(products)
        for product in products:
            self.seal.evaluator.add_inplace(total.inner, product.inner)
        self.seal.evaluator.transform_from_ntt_inplace(total.inner)
        return total


class SealMatrix:
    """Baby and giant steps on plaintexts in NTT form, split in whichever way proves quickest.

    The width is a power of two, and at least the height. A wider matrix takes fewer diagonals and adds up
    their halves, as in Gazelle. That leaves other slots that are not 0, so it must be a circuit's last.
    """

    def __init__(self, seal: SealEvaluator, rows: Any) -> None:
        self._seal, self._rows = seal, rows
        self._quickest: Callable[[SealCiphertext], SealCiphertext] | None = None

    def __matmul__(self, a: SealCiphertext) -> SealCiphertext:
        if self._quickest is None:
            bits = (len(self._rows) - 1).bit_length()
            ways = [self._split(1 << bits, 1 << each) for each in range(max(0, bits // 2 - 1), bits // 2 + 2)]
            for way in ways:
                way(a)
            self._quickest = min(ways, key=lambda way: wall_seconds(lambda: way(a)))
        return self._quickest(a)

    def _split(self, count: int, stride: int) -> Callable[[SealCiphertext], SealCiphertext]:
        height, width = self._rows.shape
        rows, slots = np.pad(self._rows, ((0, count - height), (0, 0))), np.arange(width)
        diagonals = [
            self._seal.prepare(
                np.pad(rows[slots % count, (slots + offset) % width], (offset - offset % stride, 0))
            )
            for offset in range(count)
        ]

        def multiply(a: SealCiphertext) -> SealCiphertext:
            a += a.rotate(-width)
            babies = [a.rotate(steps).apply("transform_to_ntt") for steps in range(stride)]
            sums = (a.dot(babies, diagonals[g : g + stride]).rotate(g) for g in range(0, count, stride))
            total = functools.reduce(SealCiphertext.__add__, sums)
            for halving in range((width // count).bit_length() - 1):
                total += total.rotate(count << halving)
            return total

        return multiply
