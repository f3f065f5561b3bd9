"""The big-integer libraries that workloads are set beside."""

import flint
import gmpy2

from megamul._workloads import Published

GMP = gmpy2.mp_version()
FLINT = f"FLINT {flint.__FLINT_VERSION__}"


def to_flint(*numbers: gmpy2.mpz) -> list[flint.fmpz]:
    return [flint.fmpz(int(number)) for number in numbers]


def fft_small(seconds: float) -> Published:
    """The fastest software that we know of, which no packaged build of FLINT has."""
    return Published(
        name="FLINT 3.5's fft_small",
        source="built for one core of an AMD EPYC, and timed there; the packaged builds lack it",
        seconds=seconds,
        measured_elsewhere=True,
    )
