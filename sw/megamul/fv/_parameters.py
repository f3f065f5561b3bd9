"""Parameter sets, and their security. Stored keys depend on the named ones: add to them, but change none."""

import math
import operator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import ClassVar, Self

import gmpy2

from megamul._files.storage import FileError, Location, Record
from megamul._inputs.scalars import as_index
from megamul._inputs.spelling import unknown
from megamul._numbers.primes import MAX_BITS
from megamul._ring.cyclotomic import cyclotomic
from megamul._ring.switching import Gadget
from megamul.fv import _files
from megamul.fv._noise import NoiseModel
from megamul.fv._records import MAX_DEGREE, MAX_PRIMES, PARAMETERS, Fields, record_of

MAX_PLAIN_BITS = 60
MAX_DEVIATION = 1024
STANDARD_DEVIATION = 3.2

# fmt: off
# SEAL's default primes for each degree. The last of several is the special prime.
_SEAL_PRIMES = {
    1024: (0x7E00001,),
    2048: (0x3FFFFFFF000001,),
    4096: (0xFFFFEE001, 0xFFFFC4001, 0x1FFFFE0001),
    8192: (0x7FFFFFD8001, 0x7FFFFFC8001, 0xFFFFFFFC001, 0xFFFFFF6C001, 0xFFFFFEBC001),
    16384: (
        0xFFFFFFFD8001, 0xFFFFFFFA0001, 0xFFFFFFF00001, 0x1FFFFFFF68001, 0x1FFFFFFF50001,
        0x1FFFFFFEE8001, 0x1FFFFFFEA0001, 0x1FFFFFFE88001, 0x1FFFFFFE48001,
    ),
    32768: (
        0x7FFFFFFFE90001, 0x7FFFFFFFBF0001, 0x7FFFFFFFBD0001, 0x7FFFFFFFBA0001,
        0x7FFFFFFFAA0001, 0x7FFFFFFFA50001, 0x7FFFFFFF9F0001, 0x7FFFFFFF7E0001,
        0x7FFFFFFF770001, 0x7FFFFFFF380001, 0x7FFFFFFF330001, 0x7FFFFFFF2D0001,
        0x7FFFFFFF170001, 0x7FFFFFFF150001, 0x7FFFFFFEF00001, 0xFFFFFFFFF70001,
    ),
}
# fmt: on
_SECURE_BITS = {1024: 27, 2048: 54, 4096: 109, 8192: 218, 16384: 438, 32768: 881}
"""The largest modulus for 128 bits of classical security with a ternary secret, as SEAL enforces it."""

# The index, the bits of q, the deviation, and the primes in a digit.
_BIT_SETS = {"hepcloud": (65_535, 1228, 50.0, 4), "insecure-bits": (31, 363, STANDARD_DEVIATION, 1)}

NAMES = (*(f"seal-{degree}" for degree in _SEAL_PRIMES), *_BIT_SETS)


@dataclass(frozen=True, kw_only=True, repr=False)
class Parameters:
    """A ring, its moduli and its errors. ``named`` and ``cyclotomic`` choose the primes for you.

    Attributes:
        index: m. The ring is Z[x]/Φ_m, which for m = 2n is x^n + 1.
        primes: The factors of the ciphertext modulus q.
        special_prime: A further factor that only keys have. It takes the noise out of key switching.
        plain_modulus: t.
        deviation: σ of the errors.
        digit_primes: The primes in each digit of a key switch. More are faster, and add more noise.
        insecure: Accept less than 128 bits of security.
    """

    index: int
    primes: tuple[int, ...]
    special_prime: int | None = None
    plain_modulus: int
    deviation: float = STANDARD_DEVIATION
    digit_primes: int = 1
    insecure: bool = field(default=False, compare=False)

    _KIND: ClassVar = PARAMETERS

    def __post_init__(self) -> None:
        # NumPy's integers would overflow in the products below, and a list would not hash.
        for name in ("index", "plain_modulus", "digit_primes", *["special_prime"] * bool(self.special_prime)):
            object.__setattr__(self, name, as_index(getattr(self, name)))
        object.__setattr__(self, "special_prime", self.special_prime or None)
        object.__setattr__(self, "primes", tuple(map(as_index, self.primes)))
        object.__setattr__(self, "deviation", float(self.deviation))
        object.__setattr__(self, "insecure", bool(self.insecure))
        _check_index(self.index)
        self._check_moduli()
        if not 1 <= self.deviation <= MAX_DEVIATION:
            raise ValueError(f"the deviation must be from 1 to {MAX_DEVIATION}, not {self.deviation}")
        if not 1 <= self.digit_primes <= len(self.primes):
            raise ValueError(f"digit_primes must be from 1 to {len(self.primes)}, not {self.digit_primes}")
        if self.security < 128 and not self.insecure:
            limit = (
                f"a modulus of at most {bits} bits"
                if (bits := self._secure_bits)
                else "a degree of 1,024 or more"
            )
            raise ValueError(
                f"a {self._key_bits}-bit modulus at degree {self.degree:,} with deviation {self.deviation:g} "
                f"is insecure: 128-bit security needs {limit} and a deviation of at least 3.2; "
                "pass insecure=True to go on without it"
            )

    @classmethod
    def named(cls, name: str, *, plain_modulus: int | None = None) -> Self:
        """``"seal-1024"`` to ``"seal-32768"``, ``"hepcloud"`` or ``"insecure-bits"``."""
        if name not in NAMES:
            raise ValueError(unknown("parameter set", name, NAMES))
        if name in _BIT_SETS:
            index, bits, deviation, digit_primes = _BIT_SETS[name]
            t = 2 if plain_modulus is None else plain_modulus
            return cls.cyclotomic(
                index, bits, plain_modulus=t, deviation=deviation, digit_primes=digit_primes, insecure=True
            )
        degree = int(name.removeprefix("seal-"))
        *primes, last = _SEAL_PRIMES[degree]
        batching = 65_537 if primes else 12_289
        return cls(
            index=2 * degree,
            primes=tuple(primes) or (last,),
            special_prime=last if primes else None,
            plain_modulus=batching if plain_modulus is None else plain_modulus,
        )

    @classmethod
    def cyclotomic(
        cls,
        index: int,
        modulus_bits: int,
        *,
        plain_modulus: int = 2,
        deviation: float = STANDARD_DEVIATION,
        digit_primes: int = 1,
        insecure: bool = False,
    ) -> Self:
        """The ring Z[x]/Φ_``index`` with a q of this size, in the fewest primes, and no special prime."""
        index, modulus_bits = as_index(index), as_index(modulus_bits)
        _check_index(index)
        if not 2 <= modulus_bits <= MAX_PRIMES * MAX_BITS:
            raise ValueError(f"q must have from 2 to {MAX_PRIMES * MAX_BITS:,} bits, not {modulus_bits:,}")
        return cls(
            index=index,
            primes=cyclotomic(index).primes(modulus_bits),
            plain_modulus=plain_modulus,
            deviation=deviation,
            digit_primes=digit_primes,
            insecure=insecure,
        )

    @staticmethod
    def load(path: Location, *, insecure: bool = False) -> "Parameters":
        """Read a file in either format. A weak set in SEAL's needs ``insecure``."""
        return load_parameters(path, insecure=insecure)

    def save(
        self, path: Location, *, format: str = "megamul", compression: str = "none", overwrite: bool = False
    ) -> None:
        """Write a file, as a key's ``save`` does. Only ``overwrite`` replaces one."""
        with _files.reserve(
            path, self._KIND, self, format=format, compression=compression, overwrite=overwrite
        ) as store:
            store(self._record())

    @property
    def degree(self) -> int:
        """n, the number of coefficients."""
        return cyclotomic(self.index).degree

    @property
    def modulus(self) -> int:
        """q."""
        return math.prod(self.primes)

    @property
    def key_primes(self) -> tuple[int, ...]:
        """``primes``, and then the special prime."""
        return self._gadget.key_primes

    @cached_property
    def slots(self) -> int:
        """How many values a ciphertext holds side by side. If 0, a message is a polynomial's coefficients."""
        t, m = self.plain_modulus, self.index
        if cyclotomic(m).negacyclic:
            return self.degree if t % m == 1 and gmpy2.is_prime(t) else 0
        if t != 2 or m % 2 == 0:
            return 0
        return self.degree // next(d for d in range(1, m) if pow(2, d, m) == 1)

    @property
    def security(self) -> int:
        """Bits against classical attacks: 128 within SEAL's limits, 85 within the HEPCloud paper's, or 0."""
        if self.deviation >= STANDARD_DEVIATION and self._key_bits <= self._secure_bits:
            return 128
        index, bits, deviation, _ = _BIT_SETS["hepcloud"]
        return 85 if self.index == index and self._key_bits <= bits and self.deviation >= deviation else 0

    @property
    def depth(self) -> int:
        """How often a fresh ciphertext is predicted to survive being squared."""
        noise, budget, depth = self._noise, self._noise.fresh, 0
        while (budget := noise.product([(budget, budget)])) > 0 and (self._relinearises or not depth):
            depth += 1
        return depth

    def __str__(self) -> str:
        ring = f"x^{self.degree} + 1" if cyclotomic(self.index).negacyclic else f"Phi_{self.index}"
        security = f"{self.security}-bit security" if self.security else "insecure"
        return f"{ring}, {self._key_bits}-bit modulus, t = {self.plain_modulus}, {security}"

    def __repr__(self) -> str:
        return f"<Parameters {self}>"

    def _record(self) -> Record:
        return record_of(self._KIND, Fields.of(self), None, {})

    @classmethod
    def _from_file(cls, opened: _files.Opened) -> Self:
        return cls(**Fields.model_validate(opened.record.parameters).model_dump(), insecure=True)

    def _check_same(self, what: str, other: "Parameters") -> None:
        if other is not self and other != self:
            detail = (
                "their primes, digits or deviation" if str(other) == str(self) else f"{self}; and {other}"
            )
            raise ValueError(f"{what} have different parameters: {detail}")

    @cached_property
    def _fewest_primes(self) -> int:
        """That a ciphertext can keep, with q above t."""
        return 1 + sum(q <= self.plain_modulus for q in accumulate(self.primes, operator.mul))

    @cached_property
    def _gadget(self) -> Gadget:
        return Gadget(self.primes, self.special_prime, self.digit_primes)

    @property
    def _relinearises(self) -> bool:
        return self._gadget.switches

    @property
    def _noise(self) -> NoiseModel:
        return self._noise_with(len(self.primes))

    def _noise_with(self, primes: int) -> NoiseModel:
        if primes not in self._noise_models:
            ring, gadget = cyclotomic(self.index), self._gadget.first(primes)
            self._noise_models[primes] = NoiseModel(ring, gadget, self.plain_modulus, self.deviation)
        return self._noise_models[primes]

    @cached_property
    def _noise_models(self) -> dict[int, NoiseModel]:
        return {}

    @property
    def _key_bits(self) -> int:
        return math.prod(self.key_primes).bit_length()

    @property
    def _secure_bits(self) -> int:
        return max((bits for degree, bits in _SECURE_BITS.items() if degree <= self.degree), default=0)

    def _check_moduli(self) -> None:
        order, t = 2 * cyclotomic(self.index).length, self.plain_modulus
        if not 1 <= len(self.primes) <= MAX_PRIMES:
            raise ValueError(f"q must have from 1 to {MAX_PRIMES} primes, not {len(self.primes)}")
        for prime in self.key_primes:
            if prime.bit_length() > MAX_BITS:
                raise ValueError(f"a prime has at most {MAX_BITS} bits, not {prime.bit_length()}")
            if prime < 2 or prime % order != 1 or not gmpy2.is_prime(prime) or self.index % prime == 0:
                raise ValueError(f"{prime} is not a prime that is 1 modulo {order} and coprime to the index")
            if self.key_primes.count(prime) > 1:
                raise ValueError(f"the prime {prime} is given twice")
        if t < 2 or t.bit_length() > MAX_PLAIN_BITS or t >= self.modulus:
            raise ValueError(f"the plain modulus must be at least 2, and below both 2^{MAX_PLAIN_BITS} and q")
        if math.gcd(t, self.modulus) > 1:
            raise ValueError(f"the plain modulus {t} shares a factor with q")


def load_parameters(path: Location, *, insecure: bool, how: str = "insecure=True") -> Parameters:
    """A weak set from SEAL must be asked for. One in megamul's format was, when it was made."""
    opened = _files.read(path, [PARAMETERS], None)
    parameters = opened.restore(Parameters._from_file)
    if opened.format == "seal" and not parameters.security and not insecure:
        raise FileError(path, f"holds weak parameters ({parameters}); pass {how} to go on with them")
    return parameters


def _check_index(index: int) -> None:
    # φ(m) > m/6 for every m of this size, so the first test spares the second a hard factorisation.
    if not 3 <= index <= 6 * MAX_DEGREE or cyclotomic(index).degree > MAX_DEGREE:
        raise ValueError(f"the index must be at least 3, and give a ring of degree at most {MAX_DEGREE:,}")
