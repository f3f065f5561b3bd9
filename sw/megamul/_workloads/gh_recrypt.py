"""The first Recrypt with a Gentry–Halevi key, so the spectra of its constants are counted too."""

from functools import cache

from gmpy2 import mpz

from megamul import Coprocessor
from megamul._numbers.randomness import Randomness
from megamul._workloads import Outcome, measure
from megamul._workloads import _gentry_halevi as shared
from megamul._workloads._software import GMP
from megamul.gh import Bit, Evaluator, PublicKey, keygen
from megamul.gh._keys import Ciphertext
from megamul.gh._noise import Noise
from megamul.gh._recryption import Recrypter
from megamul.gh._rings import GmpRing

PRESET = "paper"


@cache
def _public_key() -> PublicKey:
    """The same seed draws the same lattice as ``shared.lattice``."""
    return keygen(shared.PARAMETERS.name, seed=shared.SEED)[0]


def run(chip: Coprocessor) -> Outcome:
    key, parameters, d = _public_key(), shared.PARAMETERS, shared.lattice().modulus
    # An even term that takes the noise to half of what Recrypt can bear.
    extra = d // (abs(shared.lattice().secret) * round(4 / parameters.noise_limit)) * 2
    c = (shared.encrypt_with_gmp(1, Randomness(shared.SEED, "gh-recrypt")) + extra) % d

    def with_gmp() -> mpz:
        return Recrypter(GmpRing(d), parameters, key._bases, key._selectors).recrypt(c)

    with measure(chip) as cost:
        noisy = Bit(Evaluator(chip, key), Ciphertext(c, Noise(2.0 * int(extra), parameters.noise_limit)))
        clean = noisy.recrypt()
    opened = int(shared.centred_product(clean._ciphertext.value))
    decrypts = opened % 2 == 1 and abs(opened) / int(d) <= 2**clean.noise_level
    return Outcome(
        work=f"one Recrypt at {shared.size()}",
        correct=decrypts and clean._ciphertext.value == with_gmp(),
        cost=cost,
        software={GMP: with_gmp},
        published=shared.published(chip.config.lanes, 1354, paper_seconds=31.4, xeon_seconds=32),
    )
