"""Transforms and products that are larger than the cache."""

import random
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from gmpy2 import mpz

from megamul import MAX_OPERAND_BITS, Config, Coprocessor
from megamul._driver.convolution import Convolver
from megamul._driver.epochs import plan_epochs
from megamul_rtl.config import PRESETS
from megamul_rtl.solinas import P
from plain_transform import evaluate, spectrum_points
from small_chips import SMALL_CHIPS

BITS = 1_179_648
TINY = Config(lanes=4, cache_words=64, port_bits=128, link_stages=0, twiddle_factor=True)


def operands(bits):
    seeded = random.Random(bits)
    return [mpz(seeded.getrandbits(bits)).bit_set(bits - 1) for _ in range(2)]


def words(count, seed=0):
    return np.random.default_rng(seed).integers(P, size=count, dtype=np.uint64)


@pytest.mark.parametrize(
    "config", [TINY, replace(TINY, cache_words=96), *SMALL_CHIPS.values(), PRESETS["fast"]]
)
def test_a_plan_covers_every_stage_with_batches_that_fit(config):
    for length in (n for k in range(1, 22) for n in (2**k, 3 * 2**k)):
        epochs = plan_epochs(length, config)
        assert sum(epoch.stages for epoch in epochs) == length.bit_length() - 1
        assert all(epoch.blocks * epoch.rows * epoch.columns == length for epoch in epochs)
        assert all(epoch.batch_words <= config.cache_words for epoch in epochs)
        assert all(epoch.width >= config.lanes for epoch in epochs[:-1])


@pytest.mark.parametrize("twiddle_factor", [True, False])
@pytest.mark.parametrize(
    ("length", "negacyclic", "epochs"), [(96, False, 2), (128, True, 2), (1536, False, 3), (2048, True, 3)]
)
def test_epochs_give_the_spectrum_of_one_long_transform(length, negacyclic, epochs, twiddle_factor):
    config = replace(TINY, twiddle_factor=twiddle_factor)
    assert len(plan_epochs(length, config)) == epochs
    vector = words(length)
    convolver = Convolver(Coprocessor(config, backend="model")._device, length, negacyclic=negacyclic)
    points = spectrum_points(length, config.lanes, negacyclic=negacyclic)
    expected = [evaluate(vector.tolist(), point) for point in points[::7]]
    assert convolver.spectrum(vector).words[::7].tolist() == expected


@pytest.mark.parametrize("twiddle_factor", [True, False])
@pytest.mark.parametrize("length", [4, 64, 2048])
def test_a_negacyclic_product_wraps_with_a_minus_and_a_cyclic_one_without(length, twiddle_factor):
    device = Coprocessor(TINY, backend="model", twiddle_factor=twiddle_factor)._device
    vector, x = words(length), np.array([0, 1], np.uint64)
    *lower, top = vector.tolist()
    for negacyclic, wrapped in ((False, top), (True, P - top)):
        product = Convolver(device, length, negacyclic=negacyclic).convolve([(vector, x)], length)
        assert product.tolist() == [wrapped, *lower]


@pytest.mark.parametrize("name", SMALL_CHIPS)
def test_a_product_beyond_the_cache_on_rtl(name):
    config = SMALL_CHIPS[name]
    a, b = operands(50 * config.cache_words)
    with Coprocessor(config) as chip, Coprocessor(config, backend="model") as model:
        assert chip.multiply(a, b) == model.multiply(a, b) == a * b
    assert chip.counters == model.counters


def test_mini_does_a_million_bit_product_on_rtl():
    a, b = operands(BITS)
    with Coprocessor("mini") as chip:
        assert chip.multiply(a, b) == a * b


def test_a_long_transform_keeps_four_lanes_busy_on_rtl():
    vector = words(65_536)
    with Coprocessor(SMALL_CHIPS["4 lanes"]) as chip:
        spectrum = Convolver(chip._device, 65_536).spectrum(vector)
    assert spectrum.words[0] == evaluate(vector.tolist(), 1)
    assert chip.counters.transform_cycles == 16 * 65_536 // 8
    assert chip.counters.transform_cycles >= 0.85 * chip.cycles


@pytest.mark.slow
def test_ten_times_the_usual_size_takes_few_cycles_and_linear_memory():
    a, b = operands(10 * BITS)
    with Coprocessor("fast", backend="model") as chip:
        chip.multiply(3, 5)
        before = chip.cycles
        tracemalloc.start()
        try:
            product = chip.multiply(a, b)
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert product == a * b
    assert chip.cycles - before == 2_857_244
    spectrum_bytes = 8 * 1_572_864
    assert peak <= 10 * spectrum_bytes


@pytest.mark.parametrize("name", [name for name in PRESETS if PRESETS[name].cache_words > 1024])
@pytest.mark.slow
def test_the_square_of_the_largest_operand(name):
    """A smaller cache would take a minute. Its plan, and three epochs with twists, are tested above."""
    a = (mpz(1) << MAX_OPERAND_BITS) - 1
    with Coprocessor(name, backend="model") as chip:
        assert chip.multiply(a, a) == a * a
