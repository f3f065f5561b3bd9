"""The accelerator's sizes, and all that follows from them."""

from dataclasses import dataclass, fields, replace
from typing import Self

from ..config import PORT_WIDTHS, PRESETS, ChipConfig, ConfigError

BATCH = 4
"""Binary polynomials that one key is multiplied by at once."""

LEVELS = 9
"""With a leaf of 5, these make the length 2,560."""

_LIMITS = {"hardware_levels": range(5), "host_levels": range(1, 11), "leaf": range(2, 9)}


@dataclass(frozen=True, kw_only=True)
class KaratsubaConfig:
    """One accelerator, for polynomials of up to ``leaf * 2^(hardware_levels + host_levels)`` coefficients.

    Attributes:
        hardware_levels: Levels of the recursion in hardware. Each triples the multipliers.
        host_levels: The most levels that the host may do first. Each widens the multipliers by a bit.
        leaf: The length at which the recursion ends, in a schoolbook product.
    """

    hardware_levels: int
    host_levels: int
    leaf: int = 5

    def __post_init__(self) -> None:
        for field in fields(self):
            value, allowed = getattr(self, field.name), _LIMITS[field.name]
            if type(value) is not int or value not in allowed:
                raise ConfigError(
                    f"{field.name} must be a whole number from {allowed[0]} to {allowed[-1]}, not {value!r}"
                )

    @classmethod
    def for_port(cls, port_bits: int) -> Self:
        """The most levels in hardware whose product a port can carry. The narrowest needs a shorter leaf."""
        if port_bits == 32:
            return cls(hardware_levels=1, host_levels=3, leaf=2)
        levels = (port_bits // 64).bit_length() - 1
        return cls(hardware_levels=levels, host_levels=LEVELS - levels)

    @property
    def block(self) -> int:
        """Coefficients of each operand that the hardware takes at once."""
        return self.leaf << self.hardware_levels

    @property
    def max_length(self) -> int:
        return self.block << self.host_levels

    @property
    def operand_bits(self) -> int:
        """Of an input beat: for each coefficient, a bit of the key and one of each binary operand."""
        return self.block * (1 + BATCH)

    @property
    def product_bits(self) -> int:
        """Of an output beat: for each coefficient, a bit of each product."""
        return (2 * self.block - 1) * BATCH

    @property
    def port_bits(self) -> int:
        return next(bits for bits in PORT_WIDTHS if bits >= self.product_bits)

    @property
    def ports(self) -> ChipConfig:
        """A coprocessor with the same ports, for the parts and benches that the two share."""
        return replace(PRESETS["mini"], port_bits=self.port_bits)

    def weight_bits(self, middles: int) -> int:
        """A sum of binary coefficients is at most 2^``host_levels``, and each middle product doubles that."""
        return self.host_levels + middles + 1

    @property
    def load_steps(self) -> int:
        """The last steps of a frame, which shift the next frame's weights in."""
        return self.weight_bits(self.hardware_levels)

    @property
    def tail_steps(self) -> int:
        """The last steps of a frame, which take no key bit: the pre-adders empty, and then weights load."""
        return self.hardware_levels + self.load_steps

    @property
    def latency(self) -> int:
        """Cycles from an input beat to its output beat: three to the leaves' outputs, and two of queue."""
        return 3 + max(0, self.hardware_levels - 1) // 2 + 2


def middles(index: int) -> int:
    """How many levels took the middle product on the way to a sub-product: its number's 2s in base 3."""
    return (index % 3 == 2) + middles(index // 3) if index else 0
