"""The public face of the driver: checks arguments, handles signs and types, and leaves the rest to others."""

import dataclasses
import os
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, Self, SupportsIndex, TypeAlias

import numpy as np
from gmpy2 import mpz

from megamul._chip.config import Config, public_config
from megamul._chip.configuration import layer
from megamul._chip.netlist import open_backend
from megamul._chip.observation import observed_device
from megamul._chip.simulated import Simulated
from megamul._inputs.scalars import as_index
from megamul._inputs.spelling import unknown
from megamul._integers import newton, paper, product
from megamul._integers.moduli import residues_modulo
from megamul._integers.residues import ModularIntegers
from megamul._integers.shape import check_size
from megamul._polynomials import products as polynomial_products
from megamul._polynomials.coefficients import Coefficients
from megamul._polynomials.transforms import NaturalTransform
from megamul_rtl.config import DEFAULT_PRESET, ChipConfig
from megamul_rtl.datapaths import datapath_of
from megamul_sim.backend import Backend

Integer: TypeAlias = int | mpz

_SCHEDULES = {"fast": product.multiply, "paper": paper.multiply}
_MODULI_KEPT = 4


class Coprocessor(Simulated):
    """One simulated coprocessor. Nothing is built or started until an operation needs it.

    Operands are ``int`` or ``gmpy2.mpz``, of either sign and at most ``MAX_OPERAND_BITS`` bits. A result is
    an ``mpz`` if any operand is one.

    Args:
        config: A preset's name, the path of a ``.toml`` file, or a ``Config``.
        backend: ``"rtl"``, ``"model"`` or ``"gates"``.
        waveform: A VCD file to record the simulation in. The model has no signals to record.
        progress: Called now and then with the number of cycles since its last call.
        overrides: Fields of ``Config`` to change, such as ``lanes=8``.
    """

    def __init__(
        self,
        config: str | os.PathLike[str] | Config | ChipConfig = DEFAULT_PRESET,
        *,
        backend: str = "rtl",
        waveform: str | os.PathLike[str] | None = None,
        progress: Callable[[int], None] | None = None,
        **overrides: int | bool | str,
    ) -> None:
        chosen = _choose(config, overrides)
        super().__init__(chosen, backend, partial(open_backend, backend, chosen), waveform, progress)
        self._backend = backend
        datapath_of(chosen)  # imports its code, which is no part of the first call's work
        if observed := observed_device(chosen, progress):
            self._device, self._backend = observed, "model"
        self._moduli: list[ModularIntegers] = []

    @classmethod
    def _on(cls, backend: Backend) -> Self:
        """A driver for a back end that is already open, with whatever options it was given."""
        chip = cls(backend.config, backend=backend.name)
        chip._device.attach(backend)
        return chip

    @property
    def config(self) -> Config:
        return public_config(self._device.config)

    @property
    def backend(self) -> str:
        """The back end's name."""
        return self._backend

    def multiply(self, a: Integer, b: Integer, *, schedule: Literal["fast", "paper"] = "fast") -> Integer:
        """``a * b``. The ``"paper"`` schedule runs the paper's twelve steps, which must fit the cache."""
        with self._device.operation():
            if schedule not in _SCHEDULES:
                raise ValueError(unknown("schedule", schedule, _SCHEDULES))
            x, y = _operand("the first operand", a), _operand("the second operand", b)
            magnitude = _SCHEDULES[schedule](self._device, abs(x), abs(y))
            return _like(-magnitude if (x < 0) != (y < 0) else magnitude, a, b)

    def mulmod(self, a: Integer, b: Integer, modulus: Integer) -> Integer:
        """``a * b % modulus``. The constants of the last few moduli are kept for later calls."""
        with self._device.operation():
            x, y = _operand("the first operand", a), _operand("the second operand", b)
            d = _modulus(modulus)
            return _like(_signed(self._modulus(abs(d)).multiply(x, y), d), a, b, modulus)

    def powmod(self, base: Integer, exponent: Integer, modulus: Integer) -> Integer:
        """``pow(base, exponent, modulus)``, for an exponent that is not negative. Not in constant time."""
        with self._device.operation():
            x, e, d = _operand("the base", base), _operand("the exponent", exponent), _modulus(modulus)
            if e < 0:
                raise ValueError("the exponent must not be negative: the coprocessor does not invert")
            return _like(_signed(self._modulus(abs(d)).power(x, e), d), base, exponent, modulus)

    def divmod(self, a: Integer, b: Integer) -> tuple[Integer, Integer]:
        """``divmod(a, b)``, by Newton's method. The quotient is rounded down, as Python's is."""
        with self._device.operation():
            x, y = _operand("the dividend", a), _operand("the divisor", b)
            if not y:
                raise ZeroDivisionError("the divisor must not be zero")
            quotient, remainder = newton.divide(self._device, x, y)
            return _like(quotient, a, b), _like(remainder, a, b)

    def isqrt(self, a: Integer) -> Integer:
        """``math.isqrt(a)``, by Newton's method."""
        with self._device.operation():
            x = _operand("the operand", a)
            if x < 0:
                raise ValueError("a negative number has no square root")
            return _like(newton.square_root(self._device, x), a)

    def polymul(self, f: Coefficients, g: Coefficients, q: Integer, *, negacyclic: bool = True) -> list[int]:
        """``f * g`` modulo ``q`` >= 2 and x^n + 1, or if not ``negacyclic`` x^n − 1.

        A polynomial is its n coefficients, the constant term first. Results lie in [0, q).
        """
        with self._device.operation():
            return polynomial_products.multiply(self._device, f, g, as_index(q), negacyclic=bool(negacyclic))

    def ntt(self, f: Coefficients, q: Integer, *, negacyclic: bool = True) -> list[int]:
        """The spectrum in natural order: entry i is f(ψ^(2i + 1)), or if not ``negacyclic`` f(ω^i).

        n is a power of two, and ``q`` a prime below 2^62 that is 1 modulo 2n (n if cyclic). ψ is its smallest
        root of order 2n, and ω that of order n. For ``q`` = 2^64 − 2^32 + 1 the hardware has them wired in.
        """
        with self._device.operation():
            return NaturalTransform(self._device, len(f), as_index(q), negacyclic=bool(negacyclic)).forward(f)

    def intt(self, spectrum: Coefficients, q: Integer, *, negacyclic: bool = True) -> list[int]:
        """The polynomial whose ``ntt`` this is."""
        with self._device.operation():
            transform = NaturalTransform(
                self._device, len(spectrum), as_index(q), negacyclic=bool(negacyclic)
            )
            return transform.inverse(spectrum)

    def close(self) -> None:
        super().close()
        self._moduli.clear()

    def _modulus(self, value: mpz) -> ModularIntegers:
        """The most recently used comes last. Comparing big numbers is quicker than hashing them."""
        known = next((each for each in self._moduli if each.value is value or each.value == value), None)
        chosen = known or residues_modulo(self._device, value)
        self._moduli = [*(each for each in self._moduli if each is not chosen), chosen][-_MODULI_KEPT:]
        return chosen


def _choose(config: str | os.PathLike[str] | Config | ChipConfig, overrides: dict[str, Any]) -> ChipConfig:
    if isinstance(config, Config | ChipConfig):
        return layer(DEFAULT_PRESET, None, None, dataclasses.asdict(config) | overrides)
    if isinstance(config, os.PathLike) or str(config).lower().endswith(".toml"):
        return layer(DEFAULT_PRESET, None, config, overrides)
    return layer(DEFAULT_PRESET, config, None, overrides)


def _operand(name: str, value: SupportsIndex) -> mpz:
    if isinstance(value, mpz):
        check_size(name, value.bit_length())
        return value
    if not isinstance(value, int | np.bool_ | SupportsIndex):
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}")
    number = as_index(value)
    check_size(name, number.bit_length())
    return mpz(number)


def _modulus(value: SupportsIndex) -> mpz:
    modulus = _operand("the modulus", value)
    if not modulus:
        raise ValueError("the modulus must not be zero")
    return modulus


def _signed(residue: mpz, modulus: mpz) -> mpz:
    """As Python's ``%``, a remainder has the sign of the modulus."""
    return residue + modulus if residue and modulus < 0 else residue


def _like(result: mpz, *operands: Integer) -> Integer:
    return result if any(isinstance(operand, mpz) for operand in operands) else int(result)
