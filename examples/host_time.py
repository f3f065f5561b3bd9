"""The host's time beside GMP's, for the same work in one run, as on the benchmarks page.

    python examples/host_time.py [PRESET]

Each job runs once to make its plans and constants, and then the median of several runs counts.
"""

import statistics
import sys
import time

import gmpy2
from gmpy2 import mpz

from megamul import Coprocessor

HEADLINE = 1_179_648
MERSENNE = 1_257_787
STATE = gmpy2.random_state(2014)


def number(bits):
    return gmpy2.mpz_urandomb(STATE, bits) | mpz(1) << bits - 1


def lucas_lehmer(square, steps=40):
    s = mpz(4)
    for _ in range(steps):
        s = square(s) - 2
    return s


def jobs(chip):
    """Each with its name and its count of runs, on the chip and with GMP."""
    a, b, long_a, long_b = number(HEADLINE), number(HEADLINE), number(10 * HEADLINE), number(10 * HEADLINE)
    d, x, y, mersenne = number(1_000_000) | 1, number(999_999), number(999_999), gmpy2.bit_mask(MERSENNE)

    def by_gmp(s):
        square = s * s
        return ((square & mersenne) + (square >> MERSENNE)) % mersenne

    yield "the headline product", 9, lambda: chip.multiply(a, b), lambda: a * b
    yield "ten times as long", 3, lambda: chip.multiply(long_a, long_b), lambda: long_a * long_b
    yield "mulmod, a million bits", 9, lambda: chip.mulmod(x, y, d), lambda: x * y % d
    yield "powmod to 65,537", 1, lambda: chip.powmod(x, 65_537, d), lambda: gmpy2.powmod(x, 65_537, d)
    yield (
        "40 Lucas–Lehmer steps",
        3,
        lambda: lucas_lehmer(lambda s: chip.mulmod(s, s, mersenne)),
        lambda: lucas_lehmer(by_gmp),
    )


def measured(chip, ours, theirs):
    """Cycles, and the seconds of the host and of GMP. The host's are all those outside the simulator."""
    cycles, simulated, start = chip.cycles, chip.simulation_seconds, time.perf_counter()
    result = ours()
    middle = time.perf_counter()
    expected = theirs()
    end = time.perf_counter()
    if result != expected:
        raise SystemExit("a result is wrong")
    return chip.cycles - cycles, middle - start - (chip.simulation_seconds - simulated), end - middle


def main(preset="turbo"):
    print(f"{preset:24}{'cycles':>12}{'at first':>13}{'host':>13}{'GMP':>13}{'host/GMP':>10}")
    with Coprocessor(preset, backend="model") as chip:
        for name, runs, ours, theirs in jobs(chip):
            first = measured(chip, ours, theirs)[1]
            cycles, host, gmp = map(
                statistics.median, zip(*(measured(chip, ours, theirs) for _ in range(runs)), strict=True)
            )
            times = "".join(f"{seconds * 1e3:10.2f} ms" for seconds in (first, host, gmp))
            print(f"{name:24}{cycles:12,}{times}{host / gmp:10.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
