"""The paper's product: two 1,179,648-bit numbers."""

import random

import gmpy2

from megamul import Coprocessor
from megamul._workloads import Outcome, Published, measure_repeated
from megamul._workloads._software import FLINT, GMP, fft_small, to_flint

PRESET = "fast"

BITS = 1_179_648
_PAPER_LENGTH = 98_304
_PAPER_SECONDS = {4: 7.74e-3}  # the only lane count that it synthesised


def run(chip: Coprocessor) -> Outcome:
    seeded = random.Random(2014)
    a, b = (gmpy2.mpz(seeded.getrandbits(BITS) | 1 << BITS - 1) for _ in range(2))
    products, cost = measure_repeated(chip, lambda: chip.multiply(a, b))
    x, y = to_flint(a, b)
    return Outcome(
        work=f"{BITS:,} × {BITS:,} bits",
        correct=products == [a * b] * 2,
        cost=cost,
        software={GMP: lambda: a * b, FLINT: lambda: x * y},
        published=_published(chip.config.lanes),
    )


def paper_cycles(lanes: int) -> int:
    """The sum of the paper's Table 2."""
    return 158 * _PAPER_LENGTH // lanes + 13 * _PAPER_LENGTH


def _published(lanes: int) -> list[Published]:
    return [
        Published(
            name="the paper",
            source='Doröz, Öztürk, Sunar, "A Million-bit Multiplier Architecture for Fully Homomorphic '
            'Encryption": 158 N/m + 13 N cycles; 90 nm',
            cycles=paper_cycles(lanes),
            seconds=_PAPER_SECONDS.get(lanes),
        ),
        Published(
            name="low-complexity ASIC",
            source='"Low-Complexity VLSI Design of Large Integer Multipliers for Fully Homomorphic '
            'Encryption": 90 nm',
            seconds=2.21e-3,
        ),
        fft_small(1.70e-3),
    ]
