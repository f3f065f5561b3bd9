"""One product modulo a Gentry–Halevi modulus, which is one AND. The Barrett constants are counted too."""

from megamul import Coprocessor
from megamul._numbers.randomness import Randomness
from megamul._workloads import Outcome, measure_repeated
from megamul._workloads import _gentry_halevi as shared
from megamul._workloads._software import FLINT, GMP, fft_small, to_flint

PRESET = "paper"


def run(chip: Coprocessor) -> Outcome:
    d = shared.lattice().modulus
    randomness = Randomness(shared.SEED, "gh-mulmod")
    a, b = randomness.below(d), randomness.below(d)
    products, cost = measure_repeated(chip, lambda: chip.mulmod(a, b, d))
    x, y, modulus = to_flint(a, b, d)
    return Outcome(
        work=f"one modular product at {shared.size()}",
        correct=products == [a * b % d] * 2,
        cost=cost,
        software={GMP: lambda: a * b % d, FLINT: lambda: x * y % modulus},
        published=[
            *shared.published(chip.config.lanes, 1, paper_seconds=23.2e-3, xeon_seconds=20e-3),
            fft_small(4.2e-3),
        ],
    )
