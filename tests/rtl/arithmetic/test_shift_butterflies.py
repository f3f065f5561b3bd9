"""The arithmetic of the high-radix datapath, against Python's integers."""

from itertools import product

import pytest

from megamul_rtl.arithmetic.multiplier import Multiplier
from megamul_rtl.arithmetic.radix3 import Radix3
from megamul_rtl.arithmetic.shift_butterfly import ShiftButterfly, StepShifter
from megamul_rtl.arithmetic.shifter import Shifter
from megamul_rtl.datapaths.high_radix import latency
from megamul_rtl.datapaths.high_radix.control.powers import Powers
from megamul_rtl.datapaths.high_radix.hub.carry import Coefficient
from megamul_rtl.isa.lines.commands import ORDER
from megamul_rtl.solinas import P, root_of_unity
from rtl.arithmetic.bench import BOUNDARY, check, residues


@pytest.mark.parametrize("bits", range(2, 7))
def test_every_shift_of_the_words_around_each_boundary(bits):
    operations = product([*BOUNDARY, *residues(10)], range(1 << bits))
    check(
        StepShifter(bits), operations, lambda word, steps: word * pow(root_of_unity(1 << bits), steps, P) % P
    )


def test_the_repeated_latencies_are_those_of_the_units():
    assert (Multiplier.latency, Radix3.latency) == (latency.MULTIPLIER, latency.RADIX_3)
    assert (Shifter.latency, StepShifter.latency) == (latency.SHIFTER, latency.SHIFTER)
    assert ShiftButterfly.sum_latency == latency.BUTTERFLY_SUM


@pytest.mark.parametrize(("inverse", "shift"), [(0, 0), (1, 186)])
def test_powers_reach_every_word_of_both_tables(inverse, shift):
    exponents = [*(n * 0x101 + (n % 192 << 16) for n in range(256)), ORDER - 1, ORDER, 2 * ORDER - 1]
    operations = [(e, 1) for e in exponents] + [(e, n) for e in exponents[-4:] for n in (0, 2, 21, 42, 63)]
    zeta = pow(root_of_unity(ORDER), -1 if inverse else 1, P)
    # The shift is steady, so it outlasts the last operation by a cycle.
    results = [(e, n, inverse, shift) for e, n in operations] + [(None, None, inverse, shift)]
    check(Powers(), results, lambda e, n, *_: None if e is None else (pow(zeta, e * n, P) << shift) % P)


@pytest.mark.parametrize("length", [64, 32_768, 49_152])
def test_the_sign_rule_at_both_ends_of_each_coefficients_range(length):
    term = (2**24 - 1) ** 2
    places = (
        range(length) if length == 64 else [*range(0, length, 997), 1, length // 2, length - 2, length - 1]
    )
    values = [(value, i) for i in places for value in (-(length - 1 - i) * term, (i + 1) * term, 0)]
    values += [(-1, i) for i in places if i < length - 1]
    expected = {(value % P, i): value for value, i in values}
    operations = [(word, i, 1, negate) for word, i in expected for negate in (0, 1)]
    check(Coefficient(), operations, lambda word, i, _, negate: (expected[word, i] ^ -negate) % 2**65)


def test_a_word_that_is_not_joined_has_no_sign():
    check(Coefficient(), [(word, 0, 0, 0) for word in BOUNDARY], lambda word, *_: word)
