import random
from statistics import mean

import pytest

from megamul import Coprocessor
from megamul._chip.configuration import resolve
from megamul._chip.observation import observe
from megamul._report.work.activity import summarise
from megamul._report.work.workload import Named


def multiply(config, bits):
    with observe(lambda own: own) as opened, Coprocessor(config) as chip:
        chip.multiply(*(random.Random(seed).getrandbits(bits) for seed in (1, 2)))
    return summarise(opened[0].trace, config), chip.counters


def test_the_reported_cycles_are_the_hardwares(backend, preset):
    activity, _ = multiply(resolve(preset), 1000)
    with Coprocessor(preset, backend=backend) as chip:
        chip.multiply(*(random.Random(seed).getrandbits(1000) for seed in (1, 2)))
    assert activity.counters == chip.counters


def test_set_up_is_not_counted(product):
    with Coprocessor("fast", backend="model") as chip:
        chip.multiply((1 << 1_179_648) - 1, (1 << 1_179_648) - 3)
    assert product.counters == chip.counters


@pytest.mark.parametrize("name", ["product", "overlapped"])
def test_the_timeline_adds_up_to_the_counters(name, request):
    product = request.getfixturevalue(name)
    counters, timeline = product.counters, product.timeline
    for shares, count in (
        (timeline.lanes, product.compute_cycles),
        (timeline.port_in, counters.beats_in),
        (timeline.port_out, counters.beats_out),
    ):
        assert mean(shares) * counters.cycles == pytest.approx(count, rel=0.01)
    assert timeline.port_in[0] > 0.5 > timeline.port_in[-1]
    assert timeline.port_out[-1] > 0.5 > timeline.port_out[0]


def test_pins_as_fast_as_the_port_cost_nothing(product):
    assert product.seconds(1e8, 512e8) == pytest.approx(product.counters.cycles / 1e8, rel=1e-3)


@pytest.mark.parametrize("bits", [32, 128])
def test_slow_pins_cost_what_a_narrow_port_does(product, bits):
    narrow = Named("multiply").run(lambda own: resolve("fast", port_bits=bits)).activity
    assert product.seconds(1, bits) == pytest.approx(narrow.counters.cycles, rel=0.01)


def test_transfers_that_run_behind_passes_are_drawn_so(overlapped):
    timeline = overlapped.timeline
    both = sum(min(shares) for shares in zip(timeline.lanes, timeline.port_in, strict=True))
    assert both > sum(timeline.port_in) / 2
    assert overlapped.seconds(1, 512) == pytest.approx(overlapped.counters.cycles, rel=1e-3)


@pytest.mark.parametrize("bits", [64, 256])
def test_slow_pins_behind_passes_cost_little_more_than_a_narrow_port(overlapped, bits):
    narrow = Named("multiply").run(lambda own: resolve("turbo", port_bits=bits)).activity
    assert 0.99 < overlapped.seconds(1, bits) / narrow.counters.cycles < 1.08


def test_a_butterfly_reads_two_words_and_writes_two():
    activity, _ = multiply(resolve("fast"), 500_000)
    assert 0.85 < activity.cache_accesses / (4 * 16 * activity.compute_cycles) < 1
