"""The parameter sets. Stored keys depend on them, so a set may be added but never changed."""

from dataclasses import dataclass

from megamul._inputs.spelling import unknown


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """The letters are those of Gentry and Halevi.

    Attributes:
        dimension: n. The ring is Z[x]/(x^n + 1).
        coefficient_bits: t, the size of the secret generator's coefficients, with the sign.
        noise_terms: h, the expected number of nonzero terms in a fresh ciphertext's noise.
        blocks: s. The secret key is a sum of one element from each block.
        block_size: S. A block is x, x·R, …, x·R^(S−1).
        selectors: L. Each element of a block is named by a pair of that many encrypted bits.
        ratio_bits: log2 R.
    """

    name: str
    dimension: int
    coefficient_bits: int
    noise_terms: int
    blocks: int
    block_size: int
    selectors: int
    ratio_bits: int

    @property
    def precision(self) -> int:
        """P, the bits that Recrypt keeps after the point. With s < 2^P, s roundings stay below 1/2."""
        return self.blocks.bit_length()

    @property
    def noise_limit(self) -> float:
        """What those roundings leave for the noise, as a share of the modulus."""
        return 1 / 2 - self.blocks / (2 << self.precision)

    @property
    def most_noise_terms(self) -> int:
        """A draw with more is repeated. That bounds the noise, and almost never happens."""
        return min(self.dimension, 4 * self.noise_terms)


_SQUASHING = {"coefficient_bits": 380, "blocks": 15, "block_size": 512, "selectors": 46}

TEST = Parameters(
    name="test",
    dimension=8,
    coefficient_bits=64,
    noise_terms=4,
    blocks=3,
    block_size=3,
    selectors=3,
    ratio_bits=86,
)
TOY = Parameters(name="toy", dimension=512, noise_terms=21, ratio_bits=26, **_SQUASHING)
SMALL = Parameters(name="small", dimension=2048, noise_terms=16, ratio_bits=102, **_SQUASHING)

SETS = {parameters.name: parameters for parameters in (TEST, TOY, SMALL)}


def named(name: str) -> Parameters:
    if name not in SETS:
        raise ValueError(unknown("parameter set", name, SETS))
    return SETS[name]
