"""What the gh-* workloads share: seeded keys at dimension 2048, and the paper's estimates."""

from functools import cache

from gmpy2 import mpz

from megamul._numbers.randomness import Randomness
from megamul._workloads import Published
from megamul._workloads.multiply import paper_cycles
from megamul.gh._encryption import Encrypter, draw_noise_polynomial
from megamul.gh._lattice import Lattice, draw_lattice
from megamul.gh._parameters import SMALL
from megamul.gh._rings import GmpRing

PARAMETERS = SMALL
SEED = 2011


@cache
def lattice() -> Lattice:
    """The keys without their bootstrapping part, which takes far longer to make."""
    return draw_lattice(PARAMETERS, Randomness(SEED, "gh keys"))


def encrypt_with_gmp(bit: int, randomness: Randomness) -> mpz:
    encrypter = Encrypter(GmpRing(lattice().modulus), lattice().root, PARAMETERS.dimension)
    return encrypter.encrypt(bit, draw_noise_polynomial(PARAMETERS, randomness))


def centred_product(c: mpz) -> mpz:
    """[c·w], whose parity is the bit and whose size is the noise."""
    d = lattice().modulus
    return (c * lattice().secret + d // 2) % d - d // 2


def size() -> str:
    return f"dimension {PARAMETERS.dimension}, a {lattice().modulus.bit_length():,}-bit modulus"


def published(
    lanes: int, modular_products: int, *, paper_seconds: float, xeon_seconds: float
) -> list[Published]:
    """A column of the paper's Table 5. Its times are for four lanes."""
    return [
        Published(
            name="the paper's estimate",
            source='Doröz, Öztürk, Sunar, "A Million-bit Multiplier Architecture for Fully Homomorphic '
            f'Encryption", Table 5: {3 * modular_products:,} products; 90 nm',
            cycles=3 * modular_products * paper_cycles(lanes),
            seconds=paper_seconds if lanes == 4 else None,
        ),
        Published(
            name="Gentry and Halevi",
            source="their software on an Intel Xeon, as that table quotes it",
            seconds=xeon_seconds,
        ),
    ]
