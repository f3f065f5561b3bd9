"""The accelerator's public face: checks arguments, and chooses the back end."""

import os
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from megamul._chip.simulated import Simulated
from megamul._inputs.scalars import as_index, native
from megamul._polynomials.coefficients import Coefficients
from megamul.karatsuba._product import multiply
from megamul_rtl.karatsuba.config import BATCH, LEVELS, KaratsubaConfig
from megamul_sim.backend import Backend
from megamul_sim.karatsuba import open_accelerator

MAX_KEY_BITS = 1024


class Accelerator(Simulated):
    """One simulated accelerator. Nothing is built or started until an operation needs it.

    It multiplies polynomials of ``leaf * 2^levels`` coefficients, for any number of levels from
    ``hardware_levels`` to ``hardware_levels + host_levels``.

    Args:
        hardware_levels: Levels of the recursion in hardware, from 0 to 4. Each triples area and speed.
        host_levels: The most levels that the host may do. By default they make nine in all.
        leaf: The length at which the recursion ends, from 2 to 8.
        backend: ``"rtl"``, ``"model"`` or ``"gates"``.
        waveform: A VCD file to record the simulation in. The model has no signals to record.
        progress: Called now and then with the number of cycles since its last call.
    """

    def __init__(
        self,
        *,
        hardware_levels: int = 3,
        host_levels: int | None = None,
        leaf: int = 5,
        backend: str = "rtl",
        waveform: str | os.PathLike[str] | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> None:
        hardware_levels, host_levels, leaf = map(native, (hardware_levels, host_levels, leaf))
        if host_levels is None:
            host_levels = LEVELS - as_index(hardware_levels)
        self._sizes = KaratsubaConfig(hardware_levels=hardware_levels, host_levels=host_levels, leaf=leaf)
        super().__init__(self._sizes.ports, backend, partial(_open, backend, self._sizes), waveform, progress)

    def multiply(self, key: Coefficients, binaries: Collection[Coefficients]) -> list[list[int]]:
        """``key`` times each of one to four polynomials whose coefficients are 0 or 1, with no reduction.

        All have the same n coefficients, the constant term first, and a product has 2n − 1. The key's are
        not negative, and have at most 1,024 bits. The cycles grow with the longest of them.
        """
        with self._device.operation():
            self._check_length(len(key))
            coefficients = [as_index(value) for value in key]
            if min(coefficients) < 0:
                raise ValueError("the key's coefficients must not be negative; reduce them modulo q first")
            check_key_bits(bits := max(coefficients).bit_length())
            return multiply(self._device, self._sizes, coefficients, _binary(binaries, len(key)), bits)

    def _padded_length(self, length: int) -> int:
        """The shortest length that splits and holds so many coefficients."""
        if length > self._sizes.max_length:
            raise ValueError(
                f"this accelerator takes at most {self._sizes.max_length:,} coefficients, not {length:,}"
            )
        return self._sizes.block << (max(length - 1, 0) // self._sizes.block).bit_length()

    def _check_length(self, length: int) -> None:
        if (padded := self._padded_length(length)) != length:
            raise ValueError(
                f"the recursion cannot split {length:,} coefficients into blocks of {self._sizes.block} "
                f"by halving; pad with zeros to {padded:,}"
            )


def check_batch(count: int, things: str) -> None:
    if not 1 <= count <= BATCH:
        raise ValueError(f"a batch holds 1 to {BATCH} {things}, not {count:,}")


def check_key_bits(bits: int) -> None:
    if bits > MAX_KEY_BITS:
        raise ValueError(f"the key's coefficients may have at most {MAX_KEY_BITS:,} bits, not {bits:,}")


def _binary(polynomials: Collection[Coefficients], length: int) -> NDArray[np.uint8]:
    if not all(isinstance(polynomial, Collection) for polynomial in polynomials):
        raise TypeError("the binary operands must be a list of polynomials; for one alone, write [u]")
    check_batch(len(polynomials), "binary polynomials")
    for number, polynomial in enumerate(polynomials):
        if len(polynomial) != length:
            raise ValueError(
                f"binary polynomial {number} has {len(polynomial):,} coefficients, and the key {length:,}"
            )
        for power, value in enumerate(polynomial):
            if value not in (0, 1):
                raise ValueError(f"polynomial {number} is not binary: its coefficient {power} is {value!r}")
    return np.array([list(polynomial) for polynomial in polynomials], np.uint8)


def _open(name: str, sizes: KaratsubaConfig, **options: Any) -> Backend:
    if name == "gates":
        # The flow is slow to import, and no other back end needs it.
        from megamul.karatsuba._netlist import synthesised
        from megamul_pdk import cells

        options["files"] = [synthesised(sizes).netlist, *cells.verilog()]
    return open_accelerator(name, sizes, **options)
