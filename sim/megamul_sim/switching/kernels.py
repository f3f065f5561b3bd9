"""The loops of a cycle. A net's value has one bit for each copy of its level."""

from typing import Any

import numpy as np

from megamul_rtl.compiled import kernel

_ONES = np.array([number.bit_count() for number in range(256)], np.uint8)


@kernel
def settle(values: Any, gates: Any, first: int, last: int, copies: int) -> tuple[float, float]:
    """Returns the pJ of the logic and of the clock. ``gates`` are a ``Level``'s arrays."""
    targets, ends, literals, per_change, per_pulse = gates
    everyone, logic, clock = (1 << copies) - 1, 0.0, 0.0
    at = ends[first - 1] if first else 0
    for gate in range(first, last):
        total, product = 0, everyone
        while at < ends[gate]:
            literal = literals[at]
            product &= values[literal >> 2] ^ -(literal & 1)
            ending = -(literal >> 1 & 1)
            total |= product & ending
            product |= everyone & ending
            at += 1
        changed, values[targets[gate]] = total ^ values[targets[gate]], total
        logic += per_change[gate] * (_ONES[changed & 255] + _ONES[changed >> 8])
        clock += per_pulse[gate] * (_ONES[total & 255] + _ONES[total >> 8])
    return logic, clock


@kernel
def gather(values: Any, nets: Any, copy: int) -> int:
    word = np.int64(0)
    for bit in range(len(nets)):
        word |= (np.int64(values[nets[bit]]) >> copy & 1) << bit
    return int(word)


@kernel
def access(values: Any, words: Any, pins: Any) -> int:
    """One kind of clock edge at all copies of an SRAM. Returns the reads and writes."""
    clk0, csb0, addr0, din0, clk1, csb1, addr1, dout1 = pins
    accesses = 0
    for copy in range(len(words)):
        if gather(values, clk1, copy) and not gather(values, csb1, copy):
            word = words[copy, gather(values, addr1, copy) % words.shape[1]]
            for bit in range(len(dout1)):
                values[dout1[bit]] = values[dout1[bit]] & ~(1 << copy) | (word >> bit & 1) << copy
            accesses += 1
        if gather(values, clk0, copy) and not gather(values, csb0, copy):
            words[copy, gather(values, addr0, copy) % words.shape[1]] = gather(values, din0, copy)
            accesses += 1
    return accesses
