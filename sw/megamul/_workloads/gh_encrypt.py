"""The first encryption with a Gentry–Halevi key: no power of the root is stored beforehand."""

from gmpy2 import mpz

from megamul import Coprocessor
from megamul._chip.simulated import device_of
from megamul._numbers.randomness import Randomness
from megamul._workloads import Outcome, measure
from megamul._workloads import _gentry_halevi as shared
from megamul._workloads._software import GMP
from megamul.gh._encryption import Encrypter, draw_noise_polynomial
from megamul.gh._rings import ChipRing

PRESET = "paper"


def run(chip: Coprocessor) -> Outcome:
    lattice, parameters = shared.lattice(), shared.PARAMETERS

    def with_gmp() -> mpz:
        return shared.encrypt_with_gmp(1, Randomness(shared.SEED, "gh-encrypt"))

    with measure(chip) as cost:
        u = draw_noise_polynomial(parameters, Randomness(shared.SEED, "gh-encrypt"))
        encrypter = Encrypter(ChipRing(device_of(chip), lattice.modulus), lattice.root, parameters.dimension)
        c = encrypter.encrypt(1, u)
    return Outcome(
        work=f"one encryption with {abs(u).sum()} noise terms at {shared.size()}",
        correct=c == with_gmp() and shared.centred_product(c).is_odd(),
        cost=cost,
        software={GMP: with_gmp},
        published=shared.published(chip.config.lanes, 90, paper_seconds=2.09, xeon_seconds=1.8),
    )
