"""Sixteen squarings modulo a 65,536-bit number, as in a time-lock puzzle.

Find the best small chip for it with:  megamul sweep --workload examples/repeated_squaring.py --limit "20 mm2"
"""

import random

import gmpy2

from megamul import Coprocessor

BITS, SQUARINGS = 65_536, 16

seeded = random.Random(1)
modulus = seeded.getrandbits(BITS) | 1 << BITS - 1 | 1
start = seeded.randrange(modulus)

with Coprocessor("shuttle", backend="model") as chip:
    end = chip.powmod(start, 1 << SQUARINGS, modulus)

assert end == gmpy2.powmod(start, 1 << SQUARINGS, modulus)
print(f"{SQUARINGS} squarings took {chip.cycles:,} cycles")
