"""Products modulo x^n ± 1 and q, for any n and any q. Of three ways, the first that applies is cheapest."""

import gmpy2
import numpy as np
from gmpy2 import mpz

from megamul._driver.convolution import Convolver
from megamul._driver.device import Device
from megamul._driver.field import field_with_root
from megamul._driver.lines.polynomials import LinePolynomials
from megamul._driver.lines.program import works_on_lines
from megamul._driver.program import Vector
from megamul._integers import product
from megamul._integers.shape import MAX_OPERAND_BITS, SHORT_BITS, length_for
from megamul._polynomials.coefficients import MAX_LENGTH, Coefficients, reduced
from megamul._polynomials.transforms import modulus_fault
from megamul_rtl.isa.field import SOLINAS, RootedField
from megamul_rtl.solinas import P

MAX_PACKED_BITS = 1 << 28


def multiply(device: Device, f: Coefficients, g: Coefficients, q: int, *, negacyclic: bool) -> list[int]:
    n = len(f)
    _check(n, len(g), q)
    a, b, order = reduced(f, q), reduced(g, q), n << negacyclic
    wraps = n > 1 and n.bit_count() == 1
    if wraps and (q == P or (device.config.any_modulus and not modulus_fault(q, order))):
        field = field_with_root(q, order)
        return list(_convolve(device, a, b, n, n, np.uint64, field, negacyclic=negacyclic).tolist())
    if 2 * n * (q - 1) ** 2 < P:
        return _over_the_integers(device, a, b, q, negacyclic=negacyclic, wraps=wraps)
    return _by_kronecker(device, a, b, q, negacyclic=negacyclic)


def _check(n: int, other_length: int, q: int) -> None:
    if not 1 <= n <= MAX_LENGTH:
        raise ValueError(f"the length must be from 1 to {MAX_LENGTH:,}, not {n:,}")
    if other_length != n:
        raise ValueError(f"the polynomials must have the same length, not {n:,} and {other_length:,}")
    if q < 2:
        raise ValueError("the modulus must be at least 2")
    if q.bit_length() > (most := min((MAX_PACKED_BITS // n - n.bit_length()) // 2, MAX_OPERAND_BITS)):
        raise ValueError(
            f"with {n:,} coefficients the modulus may have {most:,} bits, not {q.bit_length():,}"
        )


def _convolve(
    device: Device,
    a: list[int],
    b: list[int],
    length: int,
    count: int,
    kind: type[np.uint32 | np.uint64],
    field: RootedField,
    *,
    negacyclic: bool,
) -> Vector:
    first: Vector = np.array(a, kind)
    second: Vector = first if a == b else np.array(b, kind)
    if works_on_lines(device.config):
        return LinePolynomials(device, length, negacyclic=negacyclic).product(first, second)[:count]
    return Convolver(device, length, negacyclic=negacyclic, field=field).convolve([(first, second)], count)


def _over_the_integers(
    device: Device, a: list[int], b: list[int], q: int, *, negacyclic: bool, wraps: bool
) -> list[int]:
    """No coefficient reaches ±p/2, so the product modulo p is the true one.

    Unless the transform itself ``wraps`` at n, it is long enough for the whole product.
    """
    n = len(a)
    length, count = (n, n) if wraps else (length_for(2 * n - 1), 2 * n - 1)
    words = _convolve(device, a, b, length, count, np.uint32, SOLINAS, negacyclic=negacyclic and wraps)
    values = np.where(words > P // 2, words - np.uint64(P), words).view(np.int64)
    values[: count - n] += -values[n:] if negacyclic else values[n:]
    return list((values[:n] % q).tolist())


def _by_kronecker(device: Device, a: list[int], b: list[int], q: int, *, negacyclic: bool) -> list[int]:
    """With x a power of two above every coefficient of the product, the polynomials are integers."""
    n = len(a)
    bits = (n * (q - 1) ** 2).bit_length()
    full = _slots(product.multiply(device, gmpy2.pack(a, bits), gmpy2.pack(b, bits)), bits, 2 * n)
    lift = q << bits - q.bit_length() + 1  # a multiple of q that keeps each difference positive
    folded = [lift + full[i] - full[n + i] if negacyclic else full[i] + full[n + i] for i in range(n)]
    if q.bit_length() > SHORT_BITS:
        folded = _nearly_reduced(device, folded, bits + 2, q)
    return [int(value % q) for value in folded]


def _nearly_reduced(device: Device, values: list[mpz], bits: int, q: int) -> list[mpz]:
    """Barrett's reduction of all the values, which have up to ``bits`` bits, at once. It leaves up to 3q."""
    dropped = q.bit_length() - 1
    kept = bits - dropped
    width = 2 * kept + 2
    tops = gmpy2.pack([value >> dropped for value in values], width)
    scaled = _slots(product.multiply(device, tops, (mpz(1) << bits) // q), width, len(values))
    quotients = gmpy2.pack([each >> kept for each in scaled], width)
    multiples = _slots(product.multiply(device, quotients, mpz(q)), width, len(values))
    return [value - multiple for value, multiple in zip(values, multiples, strict=True)]


def _slots(number: mpz, bits: int, count: int) -> list[mpz]:
    slots: list[mpz] = gmpy2.unpack(number, bits)[:count]
    return slots + [mpz(0)] * (count - len(slots))
