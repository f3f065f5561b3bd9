"""Each unit modulo p, against Python's integers."""

from itertools import product

from megamul_rtl.arithmetic.adder import Adder, Subtractor
from megamul_rtl.arithmetic.multiplier import Multiplier
from megamul_rtl.arithmetic.radix3 import Radix3
from megamul_rtl.arithmetic.reducer import Reducer
from megamul_rtl.arithmetic.shifter import Shifter
from megamul_rtl.solinas import ORDER_OF_TWO, P
from rtl.arithmetic.bench import BOUNDARY, check, residues

PAIRS = [*product(BOUNDARY, repeat=2), *zip(residues(300, 1), residues(300, 2), strict=True)]

# Between them these take every path of borrows, carries and a last subtraction in the usual reduction.
PRODUCTS = {
    (0x0000000000000002, 0x7FFFFFFF80000001): 0x0000000000000001,
    (0x4164D8399F767C47, 0x4C9388441D0DDD25): 0x000000005EF2E04C,
    (0x0000000200000000, 0x8000000000000000): 0xFFFFFFFF00000000,
    (0x0000000000000000, 0x0000000000000000): 0x0000000000000000,
    (0x2E9C82B1478C281F, 0x40EA9B35672E3E17): 0x4440392CBDCF0B9E,
    (0x0000000200000000, 0x8000000080000000): 0x00000000FFFFFFFE,
    (0x0000000100020000, 0xFFFF000000000000): 0x0000FFFDFFFF0001,
    (0x4164D8399F767C47, 0x3B19DB12BAB36EED): 0x73227BA083813B76,
    (0x0000000000000004, 0x7FFFFFFFFFFF0000): 0x00000001FFFBFFFE,
    (0xFFFFFFFF00000000, 0xFFFFFFFF00000000): 0x0000000000000001,
    (0xFFFFFFFF00000000, 0xFFFFFFFEFFFFFFFF): 0x0000000000000002,
    (0x0001000000000000, 0x0001000000000000): 0xFFFFFFFF00000000,
    (0x8000000000000000, 0x8000000000000000): 0xFFFFFFFEC0000001,
    (0x0000000100000000, 0x0000000100000000): 0x00000000FFFFFFFF,
    (0x00000000FFFFFFFF, 0x0000000100000001): 0x00000000FFFFFFFE,
}
REDUCTIONS = {
    2**128 - 1: 0xFFFFFFFE00000000,
    (2**32 - 1) << 96: 0xFFFFFFFE00000002,
    2**96 - 1: 0xFFFFFFFEFFFFFFFF,
    P: 0,
    P * P: 0,
} | {a * b: residue for (a, b), residue in PRODUCTS.items()}


def test_adder():
    check(Adder(), PAIRS, lambda a, b: (a + b) % P)


def test_subtractor():
    check(Subtractor(), PAIRS, lambda a, b: (a - b) % P)


def test_reducer():
    values = [*REDUCTIONS, *(a * b for a, b in PAIRS), *(a << 64 | b for a, b in PAIRS)]
    check(Reducer(), zip(values), lambda value: REDUCTIONS.get(value, value % P))


def test_multiplier():
    # Quotients steer the product onto each boundary, where the last correction decides.
    onto_boundary = [(a, r * pow(a, -1, P) % P) for r in BOUNDARY for a in residues(4, r) if a]
    operands = [*PRODUCTS, *PAIRS, *onto_boundary]
    check(Multiplier(), operands, lambda a, b: PRODUCTS.get((a, b), a * b % P))


def test_shifter_at_every_shift():
    operations = [
        (value, shift)
        for shift in range(ORDER_OF_TWO)
        for value in (
            0,
            1,
            P - 1,
            P - 2,
            *residues(3, shift),
            *(r * pow(2, -shift, P) % P for r in (1, P - 1)),
        )
    ]
    check(Shifter(), operations, lambda value, shift: (value << shift) % P)


def test_radix3():
    corners = (0, 1, 2**32 - 1, 2**32, 2**63, P - 2, P - 1)
    triples = [*product(corners, repeat=3), *zip(*(residues(300, seed) for seed in range(3)), strict=True)]
    w = 2**64 % P
    assert (1 + w + w * w) % P == 0
    check(Radix3(), triples, lambda a, b, c: tuple((a + w**h * b + w ** (2 * h) * c) % P for h in range(3)))
