"""20,000! by a product tree: many small products, then a few large ones.

Price it with:  megamul report --workload examples/factorial.py
"""

import math

from megamul import Coprocessor

N, LEAF = 20_000, 500

with Coprocessor("fast", backend="model") as chip:
    factors = [math.prod(range(start + 1, start + LEAF + 1)) for start in range(0, N, LEAF)]
    while len(factors) > 1:
        a, b, *rest = factors
        factors = [*rest, chip.multiply(a, b)]

assert factors == [math.factorial(N)]
print(f"{N:,}! has {factors[0].bit_length():,} bits and took {chip.cycles:,} cycles")
