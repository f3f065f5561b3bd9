"""The accelerator's job: one polynomial of a public key times four binary ones. The lanes do it too."""

import dataclasses
import random
from collections.abc import Sequence

import flint
import numpy as np

from megamul import Coprocessor
from megamul._chip.simulated import device_of
from megamul._driver import batches
from megamul._driver.convolution import Convolver
from megamul._driver.device import Device
from megamul._driver.epochs import plan_epochs
from megamul._driver.lines.polynomials import LinePolynomials
from megamul._driver.lines.program import works_on_lines
from megamul._driver.program import Program, Vector
from megamul._workloads import Accelerated, Outcome, Published, measure
from megamul._workloads._software import FLINT
from megamul.karatsuba import Accelerator
from megamul_rtl.isa.rows.commands import MultiplyAdd, Place
from megamul_rtl.karatsuba.config import BATCH, KaratsubaConfig
from megamul_rtl.solinas import P

PRESET = "fast"

LENGTH = 2560
BITS = 135

_PAPER = Published(
    name="the paper",
    source='Migliore et al., "A High-Speed Accelerator for Homomorphic Encryption using the Karatsuba '
    'Algorithm": its hardware alone at best, on a Stratix V at 250 MHz',
    cycles=145_800,
    seconds=583e-6,
)
_TRANSFORM_LENGTH = 6144
_LIMB_BITS = 45
"""2,560 such limbs add up to less than p."""


def run(chip: Coprocessor) -> Outcome:
    """The accelerator has the chip's port, or the narrowest that takes this length, and its back end."""
    seeded = random.Random(2017)
    key = [seeded.getrandbits(BITS) for _ in range(LENGTH)]
    binaries = [[seeded.getrandbits(1) for _ in range(LENGTH)] for _ in range(BATCH)]
    a, *others = map(flint.fmpz_poly, (key, *binaries))

    def with_flint() -> list[flint.fmpz_poly]:
        return [a * u for u in others]

    sizes = KaratsubaConfig.for_port(max(64, chip.config.port_bits))
    with Accelerator(**dataclasses.asdict(sizes), backend=chip.backend) as accelerator:
        accelerator.multiply(key[: sizes.block], [binaries[0][: sizes.block]])  # builds its simulator
        with measure(accelerator) as cost:
            products = accelerator.multiply(key, binaries)
    with measure(chip) as on_lanes:
        products += _on_lanes(device_of(chip), key, binaries)
    return Outcome(
        work=f"{LENGTH:,} coefficients of {BITS} bits times {BATCH} binary polynomials",
        correct=list(map(flint.fmpz_poly, products)) == 2 * with_flint(),
        cost=cost,
        software={FLINT: with_flint},
        published=[_PAPER],
        accelerated=Accelerated(sizes, on_lanes),
    )


def _on_lanes(device: Device, key: Sequence[int], binaries: Sequence[Sequence[int]]) -> list[list[int]]:
    """Three limbs of the key and four binary polynomials: 7 forward transforms and 12 inverse ones."""
    shifts = range(0, BITS, _LIMB_BITS)
    limbs = [np.array([(c >> shift) % (1 << _LIMB_BITS) for c in key], np.uint64) for shift in shifts]
    digits = [np.array(u, np.uint32) for u in binaries]
    fits = (len(limbs) + 2) * _TRANSFORM_LENGTH <= device.config.cache_words
    way = _on_lines if works_on_lines(device.config) else _in_cache if fits else _through_host
    rows = iter(way(device, limbs, digits))
    sums = (sum(next(rows).astype(object) << shift for shift in shifts) for _ in binaries)
    return [np.asarray(total)[: 2 * LENGTH - 1].tolist() for total in sums]


def _in_cache(device: Device, limbs: Sequence[Vector], digits: Sequence[Vector]) -> list[Vector]:
    """Each product is made at address 0. After it lie one binary polynomial's spectrum, and the limbs'."""
    n, program = _TRANSFORM_LENGTH, Program(device.config)
    (epoch,) = plan_epochs(n, device.config, negacyclic=False)
    addresses = range(2 * n, (2 + len(limbs)) * n, n)
    for limb, address in zip(limbs, addresses, strict=True):
        batches.forward(program, epoch, 0, limb, address=address)
    for u in digits:
        batches.forward(program, epoch, 0, u, address=n)
        for address in addresses:
            program.add(
                MultiplyAdd(words=n, source_address=n, multiplier=Place.CACHE, multiplier_address=address)
            )
            batches.inverse(program, epoch, 0, None)
            program.add(MultiplyAdd(sink=Place.WORDS, words=2 * LENGTH, scalar=pow(n, -1, P)))
    return device.run(program)


def _on_lines(device: Device, limbs: Sequence[Vector], digits: Sequence[Vector]) -> list[Vector]:
    """This datapath transforms each operand again for each product."""
    polynomials = LinePolynomials(device, _TRANSFORM_LENGTH, negacyclic=False)
    return [polynomials.product(limb, u) for u in digits for limb in limbs]


def _through_host(device: Device, limbs: Sequence[Vector], digits: Sequence[Vector]) -> list[Vector]:
    convolver = Convolver(device, _TRANSFORM_LENGTH)
    spectra = [convolver.spectrum(limb) for limb in limbs]
    return [
        convolver.convolve([(a, u)], 2 * LENGTH) for u in map(convolver.spectrum, digits) for a in spectra
    ]
