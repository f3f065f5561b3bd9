"""Barrett multipliers: the quotient comes from the whole product and a reciprocal of the modulus."""

from amaranth import Module, Value
from amaranth.lib.wiring import In

from . import lightweight
from .integer_products import Multiplicand, product, subtract_product, upper_product
from .modular_multiplier import MAX_WIDTH, ModularMultiplier, least_residue
from .pipeline import delay


def _whole_product(m: Module, a: Value, b: Value) -> Value:
    """``a * b``, three cycles later."""
    u = product(m, Multiplicand.register(m, a, "a"), delay(m, b, 1), len(a) + len(b), name="u")
    return delay(m, u, 1)


class Barrett(ModularMultiplier):
    """For any modulus q. ``b`` is below q, and ``a`` is any word, so ``b = 1`` reduces it.

    With l the bit length of q and n the width::

        U = a * b
        V = U >> (l - 2)                  which costs the quotient less than 1/2
        W = V * reciprocal >> (n + 2)     less than 1 for the reciprocal, and 1/4 for the upper half
        Z = U - W * q  mod 2^(n + 2)      so Z < 3q

    ``reciprocal`` is ``floor(2^(n + l) / q)``, and ``shift`` is l - 2.
    """

    latency = 9

    def __init__(self, width: int = MAX_WIDTH) -> None:
        super().__init__(width, reciprocal=In(width + 2), shift=In(range(max(2, width - 1))))

    def constants(self, modulus: int) -> dict[str, int]:
        length = modulus.bit_length()
        return super().constants(modulus) | {
            "reciprocal": (1 << self.width + length) // modulus,
            "shift": length - 2,
        }

    def elaborate(self, platform: object) -> Module:
        m = Module()
        n = self.width
        modulus = Multiplicand.register(m, self.modulus, "modulus")
        reciprocal = Multiplicand.register(m, self.reciprocal, "reciprocal")

        u = _whole_product(m, self.a, self.b)
        v = delay(m, (u >> delay(m, self.shift, 1))[: n + 2], 1, name="v")
        w = delay(m, upper_product(m, reciprocal, v, n + 2, n, name="quotient"), 1, name="w")
        z = subtract_product(m, delay(m, u[: n + 2], 3, name="u_low"), modulus, w, name="remainder")
        m.d.comb += self.result.eq(least_residue(m, z, modulus.single))
        return m


class LightweightBarrett(ModularMultiplier):
    """For a lightweight modulus q of at most ``weight`` terms. Both operands are below q.

    The only multiplier is the one for ``a * b``; the other two products are shifts and additions.
    """

    latency = 9

    def __init__(self, width: int = MAX_WIDTH, weight: int = 4) -> None:
        super().__init__(width, form=In(lightweight.Form(width, weight)))

    def constants(self, modulus: int) -> dict[str, int]:
        return super().constants(modulus) | {"form": self.form.shape().encode(modulus)}

    def elaborate(self, platform: object) -> Module:
        m = Module()
        form = delay(m, self.form, 1)

        u = _whole_product(m, self.a, self.b)
        w = delay(m, lightweight.estimate_quotient(m, u, form), 1, name="w")
        z = lightweight.subtract_multiple(m, delay(m, u[: self.width + 2], 3, name="u_low"), w, form)
        m.d.comb += self.result.eq(least_residue(m, z, delay(m, self.modulus, 1)))
        return m
