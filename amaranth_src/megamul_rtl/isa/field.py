"""The prime that a transform works modulo, with the root of unity that it uses."""

from dataclasses import dataclass
from fractions import Fraction

from megamul_rtl.solinas import P, root_of_unity


@dataclass(frozen=True)
class RootedField:
    """``root`` has this ``order`` modulo ``modulus``."""

    modulus: int
    root: int
    order: int

    @property
    def loaded(self) -> bool:
        """Whether the chip must be given this modulus, and its commands marked ``prime``."""
        return self.modulus != P

    def turned(self, turn: Fraction) -> int:
        """The power of the root that turns by this much of a circle."""
        return pow(self.root, int(turn % 1 * self.order), self.modulus)


SOLINAS = RootedField(P, root_of_unity(3 << 32), 3 << 32)
