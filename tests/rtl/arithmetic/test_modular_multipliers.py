"""The Barrett and Shoup multipliers, against Python's integers."""

import gc
import random
from itertools import product
from math import gcd

import pytest

from megamul_rtl.arithmetic.barrett import Barrett, LightweightBarrett
from megamul_rtl.arithmetic.shoup import LightweightShoup, Shoup
from megamul_rtl.arithmetic.signed_binary import is_lightweight
from rtl.arithmetic.bench import gates_of, simulate

# The lightweight primes of Kim et al., as their distances from 2^61 + 1.
PAPER_PRIMES = [
    2**61 + 1 + (distance << 16)
    for distance in (-1024, -272, -256, -56, -32, -31, 80, 124, 160, 248, 640, 1025)
]

# Each of these breaks a published algorithm or a shipped implementation: (modulus, a, b).
ANY_MODULUS_TRAPS = [
    (241, 225, 223),
    (113, 108, 90),
    (4606653697216086017, 4334086887698576375, 4543987774832574763),
    (0x7FE01001, 0x6E63593A, 0x6E63593A),
    (4503599627370486, 3780255914740878, 3724197286470134),
]
LIGHTWEIGHT_TRAPS = [
    (PAPER_PRIMES[0], 1, 1),
    (PAPER_PRIMES[0], 2**31, 2**31),
    (PAPER_PRIMES[6], PAPER_PRIMES[6] - 1, PAPER_PRIMES[6] - 1),
    (PAPER_PRIMES[6], PAPER_PRIMES[6] - 5243985, PAPER_PRIMES[6] - 5),
]


def check_products(unit, cases, netlist=None):
    """Run (modulus, a, b) back to back, pausing only for as long as a change of modulus demands."""
    inputs = [name for name in unit.signature.members if name != "result"]
    operations, wanted = [], []
    for i, (modulus, a, b) in enumerate(cases):
        if i == 0 or modulus != cases[i - 1][0]:
            constants = unit.constants(modulus)
        ports = constants | {"a": a, "b": b}
        if "b_scaled" in inputs:
            ports["b_scaled"] = unit.scale(b, modulus)
        operations.append(tuple(ports[name] for name in inputs))
        wanted.append(a * b % modulus)
        if i + 1 == len(cases) or cases[i + 1][0] != modulus:
            operations += operations[-1:] * (unit.latency - 1)
            wanted += [None] * (unit.latency - 1)
    results = simulate(unit, operations, netlist)
    for operation, (result,), residue in zip(operations, results, wanted, strict=True):
        assert residue is None or result == residue, dict(zip(inputs, operation, strict=True))


def a_limit(unit, modulus):
    return modulus if isinstance(unit, LightweightBarrett) else 1 << unit.width


def hard_cases(unit, moduli):
    """The largest operands, and products just past a multiple, where an estimate falls short."""
    rng = random.Random(0)
    for modulus in moduli:
        limit = a_limit(unit, modulus)
        yield modulus, limit - 1, modulus - 1
        yield modulus, rng.randrange(limit), rng.randrange(modulus)
        a = next(a for a in range(limit - 1 - rng.randrange(limit // 4 + 1), 0, -1) if gcd(a, modulus) == 1)
        yield modulus, a, pow(a, -1, modulus)


@pytest.mark.parametrize(("kind", "width"), [(Barrett, 2), (Barrett, 4), (Shoup, 2), (Shoup, 4)])
def test_every_modulus_and_operand_at_a_small_width(kind, width):
    words = range(1 << width)
    check_products(kind(width), [(q, a, b) for q in words[2:] for a in words for b in range(q)])


@pytest.mark.parametrize("kind", [LightweightBarrett, LightweightShoup])
def test_every_lightweight_modulus_and_operand_at_a_small_width(kind):
    unit = kind(6, weight=3)
    moduli = [q for q in range(64) if is_lightweight(q, 3)]
    assert moduli == [5, 9, 13, 17, 29, 33, 37, 57, 61]
    check_products(unit, [(q, a, b) for q in moduli for a, b in product(range(a_limit(unit, q)), range(q))])


@pytest.mark.parametrize("kind", [LightweightBarrett, LightweightShoup])
def test_every_lightweight_modulus_of_five_terms(kind):
    unit = kind(15, weight=5)
    check_products(unit, list(hard_cases(unit, (q for q in range(2**15) if is_lightweight(q, 5)))))


@pytest.mark.parametrize("kind", [Barrett, Shoup])
def test_moduli_of_every_size_at_full_width(kind):
    unit, rng = kind(), random.Random(1)
    # A modulus just above a power of two has the largest reciprocal and the largest error.
    moduli = [2 ** (bits - 1) + rng.getrandbits(rng.randrange(bits)) for bits in range(2, 63)]
    cases = [*ANY_MODULUS_TRAPS, *LIGHTWEIGHT_TRAPS, *hard_cases(unit, [*moduli, 2**61, 2**62 - 1])]
    check_products(unit, cases)


@pytest.mark.parametrize("kind", [LightweightBarrett, LightweightShoup])
def test_lightweight_moduli_of_every_size_at_full_width(kind):
    unit = kind()
    # Nearly as far from 2^k as is allowed, above it and below it in turn.
    furthest = [2**k + 1 + (-1) ** (k + 1) * (15 << k // 2 - 4) for k in range(12, 63)]
    moduli = [*(2**k + 1 for k in range(2, 12)), *furthest, *PAPER_PRIMES]
    check_products(unit, [*LIGHTWEIGHT_TRAPS, (5, 0, 0), *hard_cases(unit, moduli)])


@pytest.mark.parametrize(
    ("block", "kind", "traps"),
    [
        ("barrett", Barrett, ANY_MODULUS_TRAPS),
        ("lightweight_barrett", LightweightBarrett, LIGHTWEIGHT_TRAPS),
        ("shoup", Shoup, ANY_MODULUS_TRAPS),
        ("lightweight_shoup", LightweightShoup, LIGHTWEIGHT_TRAPS),
    ],
)
def test_the_netlist_multiplies(sky130, block, kind, traps):
    unit = kind()
    moduli = [5, 2**16 + 1, 2**30 - 2**14 + 2**7 + 1, 2**45 + 2**20 - 2**3 + 1, *PAPER_PRIMES[::4]]
    check_products(unit, [*traps, *hard_cases(unit, moduli)], gates_of(block))


@pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")
def test_refusals():
    with pytest.raises(ValueError, match="width must be from 2 to 62 bits, not 63"):
        Barrett(63)
    with pytest.raises(ValueError, match="weight must be from 3 to 7, not 8"):
        LightweightShoup(weight=8)
    with pytest.raises(ValueError, match=r"from 2 to 2\^8 - 1, not 256"):
        Shoup(8).constants(256)
    with pytest.raises(ValueError, match="modulus must be from 2"):
        Barrett(8).constants(0)
    with pytest.raises(ValueError, match="2147483647 is not a lightweight modulus of at most 4 terms"):
        LightweightBarrett().constants(2**31 - 1)
    gc.collect()  # the warnings come when the unused units are collected
