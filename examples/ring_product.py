"""One product in the ring of lattice cryptography: 16,384 coefficients modulo a 61-bit prime.

Price it with:  megamul report --workload examples/ring_product.py
"""

import random

from megamul import Coprocessor

N, Q = 16_384, 2**61 - 2**21 + 1

seeded = random.Random(1)
f, g = ([seeded.randrange(Q) for _ in range(N)] for _ in range(2))

with Coprocessor("fhe", backend="model") as chip:
    h = chip.polymul(f, g, Q)

assert h[0] == (f[0] * g[0] - sum(f[i] * g[N - i] for i in range(1, N))) % Q  # since x^N = -1
print(f"The product took {chip.cycles:,} cycles")
