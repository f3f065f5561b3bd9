"""Rotations of the two rows of integer slots, as SEAL's Galois elements."""

from collections.abc import Container

from megamul._ring.cyclotomic import cyclotomic
from megamul.fv._encoding import GENERATOR
from megamul.fv._parameters import Parameters

SWAP = 0
"""In a list of steps, this stands for exchanging the rows."""


def row_slots(parameters: Parameters) -> int:
    """The slots in a row, if these parameters can rotate them."""
    if not (parameters.slots and cyclotomic(parameters.index).negacyclic):
        raise ValueError("rotation needs integer slots: the ring x^n + 1, and a prime t that is 1 modulo 2n")
    if not parameters._relinearises:
        raise ValueError("rotation needs key switching, for which these parameters have too few primes")
    return parameters.slots // 2


def galois_element(parameters: Parameters, steps: int) -> int:
    if abs(steps) >= (row := row_slots(parameters)):
        raise ValueError(f"a row has {row:,} slots, so a key turns it by at most {row - 1:,}, not {steps:,}")
    return parameters.index - 1 if steps == SWAP else pow(GENERATOR, steps, parameters.index)


def powers_of_two(parameters: Parameters) -> list[int]:
    return [1 << bit for bit in range(row_slots(parameters).bit_length() - 1)]


def route(parameters: Parameters, steps: int, keys: Container[int] | None) -> list[int]:
    """Elements among the ``keys`` that together make these steps. None stands for the keys of ``"all"``."""
    row, powers = row_slots(parameters), powers_of_two(parameters)
    left = steps % row
    if left and keys is not None and (element := galois_element(parameters, left)) in keys:
        return [element]
    binary = [power for power in powers if left & power]
    # The digits of the non-adjacent form are the differences of those of 3·left and left, one place up.
    signed = [
        sign * power for power in powers if (sign := (3 * left // 2 // power & 1) - (left // 2 // power & 1))
    ]
    routes = [[SWAP]] if steps == SWAP else [signed, binary]
    for parts in routes:
        elements = [galois_element(parameters, part) for part in parts]
        if keys is None or all(element in keys for element in elements):
            return elements
    what = "swapping the rows" if steps == SWAP else f"{steps} step{'s' * (abs(steps) > 1)}"
    raise ValueError(f'there is no rotation key for {what}; make keys with rotations=[{steps}] or "all"')
