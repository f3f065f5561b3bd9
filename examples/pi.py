"""A million digits of π by Chudnovsky's series, on the chip and then with GMP, checked against FLINT's Arb.

    python examples/pi.py [DIGITS] [--preset NAME] [--clock-mhz MHZ]

The series is summed by binary splitting. Its thousands of short products near the leaves would cost more to
send than to do, so they stay on the host, and count as its time. The long ones, the square root and the
division are the chip's.
"""

import argparse
import math
import operator
import time
from types import SimpleNamespace

import flint
import gmpy2
from gmpy2 import mpz

from megamul import Coprocessor

GMP = SimpleNamespace(multiply=operator.mul, divmod=divmod, isqrt=gmpy2.isqrt)
DIGITS_PER_TERM = 14.18
GUARD_DIGITS = 20
SHORT_BITS = 100_000


def pi(digits, machine):
    """⌊π·10^digits⌋. ``machine`` has ``multiply``, ``divmod`` and ``isqrt``."""

    def times(a, b):
        return a * b if min(a.bit_length(), b.bit_length()) < SHORT_BITS else machine.multiply(a, b)

    def series(start, end, *, with_p=True):
        """The terms from start up to end sum to t/q, and p/q is what they scale the later ones by."""
        if end - start == 1:
            k = mpz(start)
            p = -(6 * k - 5) * (2 * k - 1) * (6 * k - 1)
            return p, k**3 * (640_320**3 // 24), p * (13_591_409 + 545_140_134 * k)
        middle = (start + end) // 2
        p1, q1, t1 = series(start, middle)
        p2, q2, t2 = series(middle, end, with_p=with_p)
        return times(p1, p2) if with_p else None, times(q1, q2), times(t1, q2) + times(p1, t2)

    def power_of_five(exponent):
        if not exponent:
            return mpz(1)
        root = power_of_five(exponent // 2)
        return times(root, root) * 5 ** (exponent % 2)

    places = digits + GUARD_DIGITS
    _, q, t = series(1, int(places / DIGITS_PER_TERM) + 2, with_p=False)
    root = machine.isqrt(10_005 * power_of_five(2 * places) << 2 * places)
    spare = max(0, q.bit_length() - root.bit_length())  # bits that cannot reach the result
    scaled, _ = machine.divmod(times(426_880 * root, q >> spare), 13_591_409 * q + t >> spare)
    return scaled // 10**GUARD_DIGITS


def with_arb(digits):
    """Arb's intervals prove the digits."""
    flint.ctx.prec = int((digits + GUARD_DIGITS) * math.log2(10))
    return int((flint.arb.pi() * flint.fmpz(10) ** digits).floor().unique_fmpz())


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("digits", nargs="?", type=int, default=1_000_000)
    parser.add_argument("--preset", default="turbo")
    parser.add_argument("--clock-mhz", type=float, default=150, help="by default that of turbo's layout")
    options = parser.parse_args()
    if options.digits < 1 or options.clock_mhz <= 0:
        parser.error("the digits and the clock must be positive")

    with Coprocessor(options.preset, backend="model") as chip:
        result, elapsed = timed(lambda: pi(options.digits, chip))
    by_gmp, gmp_seconds = timed(lambda: pi(options.digits, GMP))
    if not result == by_gmp == with_arb(options.digits):
        raise SystemExit("the digits are wrong")

    chip_ms, host_ms = chip.cycles / options.clock_mhz / 1e3, (elapsed - chip.simulation_seconds) * 1e3
    print(f"π to {options.digits:,} places ends in {str(result)[-10:]}, as Arb's does")
    print(f"chip {chip_ms:8.1f} ms  {chip.cycles:,} cycles of {options.preset} at {options.clock_mhz:g} MHz")
    print(f"host {host_ms:8.1f} ms  {chip.host_seconds * 1e3:.1f} ms in the driver, the rest in this program")
    print(f"sum  {chip_ms + host_ms:8.1f} ms")
    print(f"GMP  {gmp_seconds * 1e3:8.1f} ms  the same program, on one core")


if __name__ == "__main__":
    main()
