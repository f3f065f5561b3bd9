"""What the Barrett and Shoup multipliers share.

Each estimates the quotient of ``a * b`` by q from below, takes that multiple of q from the product's low
bits, and subtracts q once or twice more if need be.
"""

from amaranth import Module, Mux, Value
from amaranth.lib.wiring import In, Member, Out

from megamul_rtl.export import Block

from .carry_save import Row
from .pipeline import delay
from .prefix import add_with_carry

MAX_WIDTH = 62


def least_residue(m: Module, remainder: Value, modulus: Value) -> Value:
    """``remainder`` modulo ``modulus``, two cycles later.

    A remainder one bit wider than the modulus is below twice it, and one two bits wider is below three times.
    """
    width = len(remainder)
    residue = remainder = delay(m, remainder, 1, name="remainder")
    for shift in range(width - len(modulus)):
        reduced, fits = add_with_carry(m, remainder, ~Row(modulus, shift).columns(0, width), carry_in=1)
        residue = Mux(fits, reduced, residue)
    return delay(m, residue[: len(modulus)], 1, name="residue")


class ModularMultiplier(Block):
    """``a * b`` modulo a ``modulus`` of at most ``width`` bits, one product a cycle, in ``[0, modulus)``.

    ``constants`` gives the ports that describe a modulus. They must stand from the cycle of the operands
    until their result appears, and may change in that cycle.
    """

    latency: int

    def __init__(self, width: int, **ports: Member) -> None:
        if not 2 <= width <= MAX_WIDTH:
            raise ValueError(f"a modular multiplier's width must be from 2 to {MAX_WIDTH} bits, not {width}")
        self.width = width
        super().__init__(
            {"a": In(width), "b": In(width), "modulus": In(width), **ports, "result": Out(width)}
        )

    def constants(self, modulus: int) -> dict[str, int]:
        """The value of each port that depends on the modulus alone."""
        if not 2 <= modulus < 1 << self.width:
            raise ValueError(f"the modulus must be from 2 to 2^{self.width} - 1, not {modulus}")
        return {"modulus": modulus}
