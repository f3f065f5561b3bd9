import random

import pytest

from megamul_rtl.arithmetic.lane import Lane
from megamul_rtl.solinas import P
from rtl.arithmetic.bench import BOUNDARY, gates_of, residues, simulate


def butterfly(x, y, twiddle, add_first, bypass):
    if bypass:
        return x, twiddle * y % P
    if add_first:
        return (x + y) % P, (x - y) * twiddle % P
    return (x + twiddle * y) % P, (x - twiddle * y) % P


@pytest.fixture(scope="module")
def trace():
    """Operations and their results. Each order runs twice, and changes as soon as the last result is out."""
    rng = random.Random(0)
    words = BOUNDARY + residues(len(BOUNDARY))
    operations = []
    for add_first in (0, 1, 0, 1):
        for i in range(80):
            x, y, twiddle = rng.choices(words, k=3)
            operations.append((x, y, twiddle, add_first, rng.getrandbits(1)))
            if i % 8 == 0:
                operations += [(None, None, None, add_first, None), (None, y, twiddle, add_first, 1)]
            if i % 8 == 4:
                operations.append((x, None, None, add_first, 1))
        operations += [(None, None, None, add_first, None)] * (Lane.latency - 1)
    return list(zip(operations, simulate(Lane(), operations), strict=True))


@pytest.mark.parametrize("bypass", [0, 1])
@pytest.mark.parametrize("add_first", [0, 1])
def test_results_are_right_next_to_cycles_of_x(trace, add_first, bypass):
    cases = [(op, results) for op, results in trace if None not in op and op[3:] == (add_first, bypass)]
    assert len(cases) > 50
    for operation, results in cases:
        assert results == butterfly(*operation)


def test_a_bypass_keeps_its_two_words_apart(trace):
    cases = [(op, results) for op, results in trace if None in op and op[4] == 1]
    assert len(cases) > 50
    for (x, y, twiddle, _, _), results in cases:
        assert results == (x, None if y is None else twiddle * y % P)


@pytest.mark.parametrize("add_first", [0, 1])
def test_the_netlist_computes_butterflies(sky130, add_first):
    rng = random.Random(add_first)
    words = BOUNDARY + residues(len(BOUNDARY))
    operations = [(*rng.choices(words, k=3), add_first, int(i % 8 == 0)) for i in range(40)]
    drain = [(None, None, None, add_first, None)] * (Lane.latency - 1)
    results = simulate(Lane(), operations + drain, gates_of("lane"))
    assert results[: len(operations)] == [butterfly(*operation) for operation in operations]
