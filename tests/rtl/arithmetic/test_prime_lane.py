"""The tile's units for any modulus, with the constants as the host computes them."""

import random

from megamul_rtl.arithmetic.prime_lane import MODULUS, ConstantMultiplier, PrimeLane
from megamul_rtl.config import PRESETS
from megamul_rtl.isa.rows.constants import modulus_constants
from rtl.arithmetic.bench import simulate

MODULI = [2, 3, 12289, 0x7FE01001, 2**61, 2**61 + 1, 4606653697216086017, 2**62 - 1]


def operands(limit, rng):
    return rng.sample(
        [0, limit - 1, limit - 1, limit - 1 - rng.randrange(limit) // 64, rng.randrange(limit)], 5
    )


def check_bursts(unit, bursts):
    """Each burst is a list of (inputs, outputs). The next starts as its last result appears."""
    steps = [step for burst in bursts for step in burst + [(burst[-1][0], None)] * (unit.latency - 1)]
    for (inputs, wanted), results in zip(steps, simulate(unit, [step[0] for step in steps]), strict=True):
        assert wanted in (None, results), inputs


def test_prime_lane():
    rng = random.Random(0)

    def burst(q, add_first):
        fields = dict(zip(MODULUS.members, modulus_constants(PRESETS["fhe"], q), strict=False))
        modulus = MODULUS.const(fields).as_bits()
        for x, y, t in zip(
            *(operands(limit, rng) for limit in (q, q if add_first else 2**62, q)), strict=True
        ):
            upper, lower = (x + y, (x - y) * t) if add_first else (x + t * y, x - t * y)
            yield (x, y, t, add_first, modulus), (upper % q, lower % q)

    check_bursts(PrimeLane(), [list(burst(q, add_first)) for q in MODULI for add_first in (0, 1)])


def test_constant_multiplier():
    rng = random.Random(1)

    def burst(q):
        for _ in range(2):
            for a, constant in zip(operands(q, rng), operands(q, rng), strict=True):
                yield (a, constant, (constant << 62) // q, q), (a * constant % q,)
        yield (q - 1, 1, 0, q), (q - 1,)

    check_bursts(ConstantMultiplier(), [list(burst(q)) for q in MODULI])
