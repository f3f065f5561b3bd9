import itertools
import random
from dataclasses import replace

import numpy as np
import pytest

from megamul_rtl.config import PRESETS
from megamul_rtl.isa.counters import Counters
from megamul_rtl.isa.registers import Error
from megamul_rtl.isa.rows import commands as c
from megamul_rtl.isa.rows.commands import Place
from megamul_rtl.isa.rows.constants import transform_constants
from megamul_rtl.solinas import P
from megamul_sim.backend import IllegalCommand, SimulatorError
from megamul_sim.model import ModelBackend
from megamul_sim.model.field import add, field_of, multiply, subtract
from megamul_sim.model.modulus import UndefinedResult
from plain_transform import evaluate, spectrum_points
from random_programs import EDGES, command_stream

MINI = PRESETS["mini"]
ANY = replace(MINI, cache_words=1024, moduli="any")
TABLES = transform_constants(ANY, 17, root=3, order=16)


def run(model, commands, words=(), progress=None):
    data = np.array(words, np.uint64).view(np.uint32)
    packets = model.run(command_stream(command.encode() for command in commands), data, progress)
    return [packet.view(np.uint64).tolist() for packet in packets]


def random_words(count):
    seeded = random.Random(count)
    return [seeded.randrange(P) for _ in range(count)]


@pytest.mark.parametrize("q", [2, 3, 0x7FE01001, 2**32, 2**52 - 10, 2**61 + 1, 2**62 - 1, P])
def test_field_on_all_pairs_of_boundary_values(q):
    centres = (0, 2**31, 2**32, 2**33, 2**48, 2**63, q // 2, q - 2**32, q, *random_words(3))
    values = {(centre + step) % q for centre in centres for step in range(-2, 3)}
    field = field_of(q)
    for a, b in itertools.product(values, repeat=2):
        x, y = np.uint64(a), np.uint64(b)
        assert add(field, x, y) == (a + b) % q
        assert subtract(field, x, y) == (a - b) % q
        assert multiply(field, x, y) == a * b % q
        assert multiply(field, ~x, y) == (2**64 - 1 - a) * b % q


@pytest.mark.parametrize("lanes", [1, 2, 16, 64])
@pytest.mark.parametrize(
    ("length", "negacyclic"),
    [(2, False), (2, True), (6, False), (16, True), (48, False), (256, False), (256, True), (384, False)],
)
def test_a_transform_evaluates_its_polynomial_and_the_inverse_undoes_it(lanes, length, negacyclic):
    model = ModelBackend(replace(MINI, lanes=lanes, cache_words=1024))
    block = length & -length
    stride = max(1, 2 * lanes // block)
    coefficients = random_words(length)
    spread = [word for coefficient in coefficients for word in [coefficient] * stride]
    forward = c.Transform(length=length, stages=length.bit_length() - 1, negacyclic=negacyclic)
    unload = c.Unload(words=len(spread))
    program = [c.Load(words=len(spread)), forward, unload, replace(forward, inverse=True), unload]

    spectrum, back = run(model, program, spread)

    # The shuffles of a short transform gather its words in the first tiles.
    used = [word for index, word in enumerate(spectrum) if index % lanes < block // 2]
    points = spectrum_points(length, lanes, negacyclic=negacyclic)
    assert used == [evaluate(coefficients, point) for point in points]
    assert back == [word * length % P for word in spread]


def test_multiply_add_reduces_words_from_the_port():
    pairs = list(itertools.product(EDGES, repeat=2))[1:]
    subtract = c.MultiplyAdd(
        sink=Place.WORDS, words=len(pairs), addend=Place.WORDS, source=Place.WORDS, scalar=P - 1
    )
    in_turn = np.array(pairs, np.uint64).reshape(-1, 2, 2).swapaxes(1, 2).ravel()
    assert run(ModelBackend(MINI), [subtract], in_turn) == [[(a - b) % P for a, b in pairs]]


@pytest.mark.parametrize("digit_bits", [16, 24, 31])
def test_digits_leave_with_their_carries_resolved(digit_bits):
    words = [P - 1] * 8 + random_words(8)
    command = c.MultiplyAdd(sink=Place.DIGITS, words=16, source=Place.WORDS, digit_bits=digit_bits)
    (packet,) = run(ModelBackend(MINI), [command], words)
    total = sum(word << i * digit_bits for i, word in enumerate(words))
    expected = [total >> i * digit_bits & (1 << digit_bits) - 1 for i in range(16)]
    assert np.array(packet, np.uint64).view(np.uint32).tolist() == expected


def test_the_cache_does_not_power_up_as_zeros():
    (words,) = run(ModelBackend(MINI), [c.Unload(words=MINI.cache_words)])
    assert 0 not in words


def test_an_illegal_command_stops_the_run_and_keeps_earlier_work():
    model = ModelBackend(MINI)
    with pytest.raises(IllegalCommand) as raised:
        run(model, [c.Load(words=2), c.Load(address=384, words=2), c.Load(words=2)], [1, 2, 3, 4, 5, 6])
    assert (raised.value.error, raised.value.index) == (Error.RANGE, 1)
    assert run(model, [c.Unload(words=2)]) == [[1, 2]]


@pytest.mark.parametrize(("words", "fault"), [([1], "starved"), ([1, 2, 3], "left data untaken")])
def test_the_data_must_match_the_commands(words, fault):
    with pytest.raises(SimulatorError, match=fault):
        run(ModelBackend(MINI), [c.Load(words=2)], words)


@pytest.mark.parametrize(
    ("constants", "word", "command", "fault"),
    [
        ([17, 1, 57, 0], 1, c.Unload(words=2), "not those of a modulus"),
        (TABLES[:4], 1, c.Transform(length=2, stages=1, prime=True), "no tables with a root of order 2 "),
        ([*TABLES[:-2], 5, 5], 1, c.Transform(length=2, stages=1, prime=True), "no tables"),
        (TABLES, 1, c.Transform(length=16, stages=4, negacyclic=True, prime=True), "root of order 32 "),
        (TABLES, 17, c.Transform(length=16, stages=4, prime=True), "must be below 17"),
        (TABLES, 17, c.MultiplyAdd(words=2, multiplier=Place.CACHE, prime=True), "must be below 17"),
        (TABLES, 17, c.MultiplyAdd(words=2, addend=Place.CACHE, prime=True), "must be below 17"),
        (TABLES, 1, c.MultiplyAdd(words=2, scalar=17, prime=True), "must be below 17"),
        (TABLES, 2**62, c.MultiplyAdd(words=2, prime=True), f"must be below {2**62}"),
    ],
)
def test_what_the_chip_would_silently_get_wrong_is_an_error(constants, word, command, fault):
    program = [c.SetModulus(words=len(constants)), c.Load(words=16), command]
    with pytest.raises(UndefinedResult, match=fault):
        run(ModelBackend(ANY), program, [*constants, *[word] * 16])


def test_the_trace_and_the_progress_account_for_every_cycle():
    model = ModelBackend(MINI, trace=True)
    program = [c.Load(words=64), c.Transform(length=64, stages=6), c.Unload(words=64)]
    reported = []
    for _ in range(2):
        run(model, program, random_words(64), reported.append)

    assert [entry.command for entry in model.trace] == 2 * program
    assert [entry.start for entry in model.trace] == [0, *itertools.accumulate(reported[:-1])]
    assert sum((entry.counters for entry in model.trace), Counters()) == model.counters
    assert sum(reported) == model.counters.cycles
    assert [entry.counters.transform_cycles for entry in model.trace[:3]] == [0, 6 * 32, 0]
