"""Products that fit the cache."""

import random
from dataclasses import replace

import pytest
from gmpy2 import mpz
from hypothesis import given, settings
from hypothesis import strategies as st

from megamul import Coprocessor
from megamul._integers import paper
from megamul._integers.digits import split
from megamul_rtl.config import PRESETS
from megamul_rtl.isa.rows import commands as c
from megamul_rtl.solinas import PAPER_ROOT, P
from megamul_sim.model import ModelBackend
from plain_transform import evaluate
from small_chips import SMALL_CHIPS

BITS = 1_179_648


def number(bits, seed=0):
    return mpz(random.Random(bits + seed).getrandbits(bits)).bit_set(bits - 1)


def ones(bits):
    return (mpz(1) << bits) - 1


@pytest.fixture(scope="module")
def chip(backend, preset):
    with Coprocessor(preset, backend=backend) as chip:
        yield chip


@pytest.mark.parametrize(
    ("a", "b"),
    [
        pytest.param(1, -1, id="shortest"),
        pytest.param(-number(170), -number(150), id="negative"),
        pytest.param(number(700), 3, id="unequal"),
        pytest.param(ones(696), ones(696), id="all ones"),
        pytest.param(1 << 400, -1 << 400, id="sparse"),
    ],
)
def test_a_small_product(chip, a, b):
    assert chip.multiply(a, b) == a * b


def test_a_small_product_by_the_papers_steps(chip):
    a, b = number(360), -ones(360)
    assert chip.multiply(a, b, schedule="paper") == a * b


@settings(max_examples=200)
@given(
    config=st.sampled_from([*SMALL_CHIPS.values(), PRESETS["fast"], replace(PRESETS["fast"], lanes=64)]),
    sizes=st.tuples(*[st.floats(0, 15).map(lambda power: int(2**power))] * 2),
    make=st.sampled_from([number, ones]),
)
def test_operands_of_any_size(config, sizes, make):
    a, b = map(make, sizes)
    with Coprocessor(config, backend="model") as chip:
        assert chip.multiply(a, b) == a * b
        assert chip.multiply(-a, a) == -a * a
        if max(sizes) <= 2_688:
            assert chip.multiply(a, b, schedule="paper") == a * b


def test_a_square_takes_one_forward_transform():
    a = number(3_584)
    with Coprocessor("mini", backend="model") as square, Coprocessor("mini", backend="model") as product:
        square.multiply(a, -a)
        product.multiply(a, a - 1)
    assert square.counters.transform_cycles == 2 * 8 * 128
    assert product.counters.transform_cycles == 3 * 8 * 128


@pytest.mark.parametrize(("bits", "digits", "spilled"), [(589_824, 24_576, 0), (BITS, 49_152, 98_304)])
def test_only_digits_cross_the_port_unless_a_spectrum_must_leave(bits, digits, spilled):
    with Coprocessor("fast", backend="model") as chip:
        chip.multiply(number(bits), number(bits, seed=1))
    assert chip.counters.beats_in == chip.counters.beats_out == (2 * digits + 2 * spilled) // 16


def test_the_papers_schedule_is_its_twelve_steps():
    model = ModelBackend(PRESETS["paper"], trace=True)
    a, b = number(BITS), ones(BITS)
    assert Coprocessor._on(model).multiply(a, b, schedule="paper") == a * b
    transform = [c.ButterflyLoad, c.TwelvePoint, *[c.StageReconstruction] * 13]
    half = [c.SequentialLoad, c.InnerMultiplication, c.SequentialUnload]
    steps = [*transform, c.SequentialUnload] * 2 + half * 2 + [*transform, c.ScaleUnload]
    assert [type(entry.command) for entry in model.trace] == steps


def test_after_step_3_the_host_holds_the_transform_in_natural_order(chip):
    length = max(48, 12 * chip.config.lanes)
    digits = split(number(12 * length), 24)
    w = pow(PAPER_ROOT, 98_304 // length, P)
    expected = [evaluate(digits.tolist(), pow(w, k, P)) for k in range(length)]
    assert paper.spectrum(chip._device, digits, length).tolist() == expected


def test_the_papers_steps_at_full_size_on_rtl():
    a, b = number(BITS), ones(BITS)
    with Coprocessor("paper") as chip, Coprocessor("paper", backend="model") as model:
        held = []
        run = chip._device.run
        chip._device.run = lambda program: held.append(run(program)) or held[-1]
        assert chip.multiply(a, b, schedule="paper") == model.multiply(a, b, schedule="paper") == a * b
    assert chip.counters == model.counters
    assert chip.cycles < 5_160_960
    (spectrum,), digits = held[0], split(a, 24).tolist()
    for k in (0, 1, 11, 12, 8_192, 49_152, 77_777, 98_303):
        assert spectrum[k] == evaluate(digits, pow(PAPER_ROOT, k, P))


@pytest.mark.parametrize(("lanes", "limit"), [(4, 650_000), (16, 180_000), (64, 75_000)])
def test_a_full_size_product_on_rtl(lanes, limit):
    a, b = number(BITS), -number(BITS, seed=1)
    with Coprocessor(lanes=lanes) as chip, Coprocessor(lanes=lanes, backend="model") as model:
        assert chip.multiply(a, b) == model.multiply(a, b) == a * b
    assert chip.counters == model.counters
    assert chip.cycles <= limit


@pytest.mark.parametrize("name", ["paper", "fast"])
def test_the_longest_carry_and_a_sparse_square_on_rtl(name):
    with Coprocessor(name) as chip:
        for a in (ones(BITS), mpz(1) << 100_000):
            assert chip.multiply(a, a) == a * a
