"""Arithmetic modulo a big number, whatever the reduction."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from gmpy2 import mpz

from megamul._driver.device import Device
from megamul._integers.shape import check_size


class ModularIntegers(ABC):
    """The integers modulo ``value`` > 0. Every result lies in [0, ``value``).

    A factor is any integer, or what ``transform`` made of one.
    """

    def __init__(self, device: Device, value: int | mpz) -> None:
        self.value = mpz(value)
        if self.value <= 0:
            raise ValueError("the modulus must be positive")
        check_size("the modulus", self.value.bit_length())
        self._device = device

    @abstractmethod
    def reduce(self, number: int | mpz) -> mpz: ...

    @abstractmethod
    def multiply(self, a: Any, b: Any) -> mpz: ...

    def transform(self, number: int | mpz) -> Any:
        """Prepare a number for several products."""
        return self.reduce(number)

    def power(self, base: int | mpz, exponent: int | mpz) -> mpz:
        """``base`` to the power ``exponent`` >= 0, by sliding windows."""
        with self._device.operation():
            if not exponent:
                return self.reduce(1)
            powers, windows = _OddPowers(self, base), _windows(mpz(exponent))
            result = powers.value(next(windows)[0])
            for digit, squarings in windows:
                for _ in range(squarings):
                    result = self.multiply(result, result)
                if digit:
                    result = self.multiply(result, powers.factor(digit))
            return result


class _OddPowers:
    """Each is computed, and transformed, when it is first needed."""

    def __init__(self, residues: ModularIntegers, base: int | mpz) -> None:
        self._residues = residues
        self._values = [residues.reduce(base)]
        self._square = None
        self._factors: dict[int, Any] = {}

    def value(self, exponent: int) -> mpz:
        residues, values = self._residues, self._values
        while len(values) <= exponent // 2:
            if self._square is None:
                self._square = residues.transform(residues.multiply(values[0], values[0]))
            values.append(residues.multiply(values[-1], self._square))
        return values[exponent // 2]

    def factor(self, exponent: int) -> Any:
        if exponent not in self._factors:
            self._factors[exponent] = self._residues.transform(self.value(exponent))
        return self._factors[exponent]


def _windows(exponent: mpz) -> Iterator[tuple[int, int]]:
    """From the top down, each odd digit with the squarings that come before it. The last digit is 0."""
    bits = exponent.digits(2)
    width = min(range(1, 7), key=lambda width: (1 << width - 1) + len(bits) / (width + 1))
    done = 0
    for window in re.finditer(f"(?=1)[01]{{0,{width - 1}}}1", bits):
        yield int(window[0], 2), window.end() - done
        done = window.end()
    yield 0, len(bits) - done
