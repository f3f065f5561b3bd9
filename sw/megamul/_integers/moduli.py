"""Chooses the reduction for a modulus. Next to a power of two it needs no product."""

from gmpy2 import f_mod_2exp, mpz

from megamul._driver.device import Device
from megamul._integers import product
from megamul._integers.barrett import Modulus
from megamul._integers.residues import ModularIntegers
from megamul._integers.shape import SHORT_BITS


def residues_modulo(device: Device, value: mpz) -> ModularIntegers:
    bits, ones = value.bit_length(), value.bit_count()
    if bits > SHORT_BITS:
        if ones == bits:
            return NearPowerOfTwo(device, bits, -1)
        if ones == 1 + value.is_odd():
            return NearPowerOfTwo(device, bits - 1, int(value.is_odd()))
    return Modulus(device, value)


class NearPowerOfTwo(ModularIntegers):
    """Modulo 2^``exponent`` + ``offset``, for an offset of −1, 0 or 1, that power counts as −``offset``."""

    def __init__(self, device: Device, exponent: int, offset: int) -> None:
        super().__init__(device, (mpz(1) << exponent) + offset)
        self._exponent = exponent
        self._offset = offset

    def multiply(self, a: int | mpz, b: int | mpz) -> mpz:
        with self._device.operation():
            x = self.reduce(a)
            y = x if b is a else self.reduce(b)
            if self._offset == -1:
                return self.reduce(product.multiply_wrapped(self._device, x, y, self._exponent))
            return self.reduce(product.multiply(self._device, x, y))

    def reduce(self, number: int | mpz) -> mpz:
        """Fold it in half until the quotient is short."""
        x, k = mpz(number), self._exponent
        if not self._offset:
            return f_mod_2exp(x, k)
        while x.bit_length() > k + SHORT_BITS:
            powers = max(1, x.bit_length() // (2 * k))
            low, high = f_mod_2exp(x, powers * k), x >> powers * k
            x = low - high if self._offset == 1 and powers % 2 else low + high
        if x >= self.value:  # after a product this is all, and far quicker than a division
            x -= self.value
        return x if 0 <= x < self.value else x % self.value
