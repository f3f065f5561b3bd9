"""One YASHE multiplication, RMult and KeySwitch, with the larger parameters of the cached-NTT paper."""

import random
from collections.abc import Callable

import flint
from flint import fmpz_poly

from megamul import Coprocessor, yashe
from megamul._ring.ring import ResidueRing
from megamul._workloads import Outcome, Published, measure
from megamul.yashe._keys import PLAIN_MODULUS
from megamul_rtl.isa.layout import Words

PRESET = "fhe"

SET = "paper-16384"

_PAPER = Published(
    name="the paper",
    source='Pöppelmann et al., "Accelerating Homomorphic Evaluation on Reconfigurable Hardware": '
    "a Stratix V at 66 MHz, with DRAM",
    cycles=3_212_506,
    seconds=48.67e-3,
)


def run(chip: Coprocessor) -> Outcome:
    secret, public = yashe.keygen(SET, insecure=True, seed=2015)
    evaluator, seeded = yashe.Evaluator(chip, public, seed=2015), random.Random(2015)
    ring = evaluator._ring
    messages = [[seeded.randrange(PLAIN_MODULUS) for _ in range(ring.degree)] for _ in range(2)]
    a, b = map(evaluator.encrypt, messages)
    with measure(chip) as cost:
        product = a * b

    phase = _reduced(ring, _lifted(ring, secret._f) * _lifted(ring, ring.coefficients(product._polynomial)))
    expected = _reduced(ring, fmpz_poly(messages[0]) * fmpz_poly(messages[1]))
    return Outcome(
        work=f"one product in broken YASHE at n = {ring.degree:,} with a {ring.modulus.bit_length()}-bit q",
        correct=all(
            (x - y) % PLAIN_MODULUS == 0 for x, y in zip(_scaled(ring, phase), expected, strict=True)
        ),
        cost=cost,
        software={f"FLINT {flint.__FLINT_VERSION__}": with_flint(public, a, b)},
        published=[_PAPER],
    )


def with_flint(key: yashe.PublicKey, a: yashe.Ciphertext, b: yashe.Ciphertext) -> Callable[[], list[int]]:
    """The same multiplication on whole coefficients, with RMult rounded exactly."""
    ring = a._evaluator._ring
    operands = (ring.coefficients(each._polynomial) for each in (a, b))
    x, y, *parts = (_lifted(ring, each) for each in (*operands, *key._evaluation_key))

    def multiply() -> list[int]:
        product = _scaled(ring, _reduced(ring, x * y))
        digits = (fmpz_poly([each % prime for each in product]) for prime in ring.primes)
        total = sum((digit * part for digit, part in zip(digits, parts, strict=True)), fmpz_poly())
        return [each % ring.modulus for each in _reduced(ring, total)]

    return multiply


def _lifted(ring: ResidueRing, residues: Words) -> fmpz_poly:
    return fmpz_poly([int(each) for each in ring.integers(residues)])


def _reduced(ring: ResidueRing, product: fmpz_poly) -> list[int]:
    """Modulo x^n + 1."""
    return [int(product[i] - product[i + ring.degree]) for i in range(ring.degree)]


def _scaled(ring: ResidueRing, coefficients: list[int]) -> list[int]:
    """Times t/q, rounded."""
    return [(PLAIN_MODULUS * each + ring.modulus // 2) // ring.modulus for each in coefficients]
