"""Between numbers and the accelerator's beats, which hold one bit of each of many numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..backend import Slots

LIMB_BITS = 32

Limbs = NDArray[np.int64]
"""Numbers along the last axis, lowest limb first. Limbs may overflow or be negative until ``carried``."""

Planes = NDArray[np.uint8]
"""Bits, with the step as the first axis."""


def carried(numbers: Limbs) -> NDArray[np.uint32]:
    """Every limb in its range. What the top one carries out is dropped."""
    limbs = np.empty(numbers.shape, np.uint32)
    carry: Any = 0
    for index in range(numbers.shape[-1]):
        limbs[..., index] = total = numbers[..., index] + carry
        carry = total >> LIMB_BITS
    return limbs


def to_planes(numbers: Limbs, steps: int) -> Planes:
    """The lowest ``steps`` bits of each number."""
    bits = np.unpackbits(carried(numbers).view(np.uint8), axis=-1, count=steps, bitorder="little")
    return np.moveaxis(bits, -1, 0)


def from_planes(planes: Planes, limbs: int) -> Limbs:
    """Numbers of so many limbs. Higher bits are dropped."""
    bits = np.zeros((*planes.shape[1:], limbs * LIMB_BITS), np.uint8)
    bits[..., : len(planes)] = np.moveaxis(planes[: limbs * LIMB_BITS], 0, -1)
    return np.packbits(bits, axis=-1, bitorder="little").view(np.uint32).astype(np.int64)


def to_beats(planes: Planes, port_bits: int) -> Slots:
    """A beat for each plane, with zeros above it."""
    bits = np.zeros((len(planes), port_bits), np.uint8)
    bits[:, : planes[0].size] = planes.reshape(len(planes), -1)
    return np.packbits(bits, bitorder="little").view(np.uint32)


def from_beats(beats: Slots, port_bits: int, coefficients: int, lanes: int) -> Planes:
    """Each beat's plane, by coefficient and lane."""
    octets = beats.view(np.uint8).reshape(-1, port_bits // 8)
    bits = np.unpackbits(octets, axis=1, count=coefficients * lanes, bitorder="little")
    return bits.reshape(-1, coefficients, lanes)
