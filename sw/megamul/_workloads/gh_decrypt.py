"""The first decryption with a Gentry–Halevi key, so its constant is counted too."""

from megamul import Coprocessor
from megamul._numbers.randomness import Randomness
from megamul._workloads import Outcome, measure_repeated
from megamul._workloads import _gentry_halevi as shared
from megamul._workloads._software import FLINT, GMP, to_flint
from megamul.gh import Decryptor, SecretKey
from megamul.gh._keys import KeyDomain

PRESET = "paper"


def run(chip: Coprocessor) -> Outcome:
    lattice = shared.lattice()
    key = SecretKey(KeyDomain.of(shared.PARAMETERS, lattice.modulus, lattice.root), lattice.secret)
    c = shared.encrypt_with_gmp(1, Randomness(shared.SEED, "gh-decrypt"))
    decryptor = Decryptor(chip, key)
    ((bit, level), again), cost = measure_repeated(chip, lambda: decryptor._open(c))
    # One bit could be right by chance. The noise, some 380 bits further down the quotient, could not.
    share = abs(int(shared.centred_product(c))) / int(lattice.modulus)
    x, w, d = to_flint(c, lattice.secret, lattice.modulus)
    return Outcome(
        work=f"one decryption at {shared.size()}",
        correct=again == (bit, level) and bit == 1 and abs(2**level / share - 1) < 1e-9,
        cost=cost,
        software={
            GMP: lambda: shared.centred_product(c) % 2,
            FLINT: lambda: ((x * w + d // 2) % d - d // 2) % 2,
        },
        published=shared.published(chip.config.lanes, 1, paper_seconds=23.2e-3, xeon_seconds=20e-3),
    )
