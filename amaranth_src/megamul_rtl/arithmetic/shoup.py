"""Shoup multipliers, for a factor that is known in advance: the quotient comes from its scaled copy.

With n the width, ``b`` below q and ``a`` any word::

    b_scaled = floor(b * 2^(n + 1) / q)
    W = a * b_scaled >> (n + 1)         short of a*b/q by less than 1/2, and 1/4 for the upper half
    Z = a * b - W * q  mod 2^(n + 1)    so Z < 2q

The scale is that of the width and not of the modulus, so moduli of all sizes need no shifter.
"""

from amaranth import Module, Value
from amaranth.lib.wiring import In, Member

from . import lightweight
from .integer_products import Multiplicand, product, subtract_product, upper_product
from .modular_multiplier import MAX_WIDTH, ModularMultiplier, least_residue
from .pipeline import delay


class _Shoup(ModularMultiplier):
    latency = 6

    def __init__(self, width: int, guard_bit: bool, **ports: Member) -> None:
        self._guard_bit = guard_bit
        super().__init__(width, b_scaled=In(width + guard_bit), **ports)

    def scale(self, b: int, modulus: int) -> int:
        """The ``b_scaled`` that must come in the same cycle as ``b``."""
        return (b << len(self.b_scaled)) // modulus

    def _product_and_quotient(self, m: Module) -> tuple[Value, Value]:
        """The low bits of ``a * b``, and W, three cycles after the operands."""
        n = self.width
        a = Multiplicand.register(m, self.a, "a")
        x = product(m, a, delay(m, self.b, 1), n + (1 if self._guard_bit else 2), name="x")
        w = upper_product(m, a, delay(m, self.b_scaled, 1), len(self.b_scaled), n, name="quotient")
        return delay(m, x, 1, name="x"), delay(m, w, 1, name="w")


class Shoup(_Shoup):
    """For any modulus, with one upper-half and two lower-half multipliers.

    Without ``guard_bit`` the scale is 2^n. Then Z < 3q, which takes a second subtraction.
    """

    def __init__(self, width: int = MAX_WIDTH, *, guard_bit: bool = True) -> None:
        super().__init__(width, guard_bit)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        modulus = Multiplicand.register(m, self.modulus, "modulus")
        x, w = self._product_and_quotient(m)
        z = subtract_product(m, x, modulus, w, name="remainder")
        m.d.comb += self.result.eq(least_residue(m, z, modulus.single))
        return m


class LightweightShoup(_Shoup):
    """For a lightweight modulus of at most ``weight`` terms. ``W * q`` is shifts and additions."""

    def __init__(self, width: int = MAX_WIDTH, weight: int = 4) -> None:
        super().__init__(width, guard_bit=True, form=In(lightweight.Form(width, weight)))

    def constants(self, modulus: int) -> dict[str, int]:
        return super().constants(modulus) | {"form": self.form.shape().encode(modulus)}

    def elaborate(self, platform: object) -> Module:
        m = Module()
        x, w = self._product_and_quotient(m)
        z = lightweight.subtract_multiple(m, x, w, delay(m, self.form, 1))
        m.d.comb += self.result.eq(least_residue(m, z, delay(m, self.modulus, 1)))
        return m
