"""Stalls, errors and reset, on whichever back end ``--backend`` names. On gates, any X fails them too."""

import random

import numpy as np
import pytest

import known_line_programs
import known_programs
from megamul import Coprocessor
from megamul._chip.netlist import open_backend
from megamul_rtl.config import PRESETS
from megamul_sim.backend import IllegalCommand
from random_programs import command_stream
from small_chips import SMALL_CHIPS, SMALL_HIGH_RADIX

CHIPS = SMALL_CHIPS | SMALL_HIGH_RADIX


def streams(program):
    return command_stream(program.encoded), np.array(program.data, np.uint32)


def check(chip, program):
    assert [packet.tolist() for packet in chip.run(*streams(program))] == program.packets


def known(config):
    return known_line_programs if config.datapath == "high_radix" else known_programs


@pytest.fixture
def simulated(backend):
    if backend == "model":
        pytest.skip("the model has no wires to stall or to reset")
    return backend


def test_a_short_product_and_a_word_in_every_macro(backend, preset):
    """The one test that is cheap enough for the gates of a large chip. Every tile has work in it."""
    config, a, b = PRESETS[preset], 3**441, -(7**249)
    device = open_backend(backend, config)
    with Coprocessor._on(device) as chip, Coprocessor(preset, backend="model") as model:
        assert chip.multiply(a, b) == model.multiply(a, b) == a * b
        assert chip.counters == model.counters
        check(device, known(config).visit_macros(config, random.Random(5)))


def test_stalls_slow_a_product_and_do_not_change_it(simulated, preset):
    a, b, cycles = 3**100, -(7**60), []
    for stall_seed in (None, 1):
        with Coprocessor._on(open_backend(simulated, PRESETS[preset], stall_seed=stall_seed)) as chip:
            assert chip.multiply(a, b) == a * b
            cycles.append(chip.cycles)
    assert cycles[0] < cycles[1]


def test_an_illegal_command_is_reported_and_changes_no_word(backend, preset):
    config = PRESETS[preset]
    words = list(range(1, known(config).few_words(config) + 1))
    before, after = known(config).unload(config, words), known(config).load(config, [0] * len(words))
    with open_backend(backend, config) as chip:
        check(chip, known(config).load(config, words))
        for error, bits in known(config).illegal_commands(config).items():
            with pytest.raises(IllegalCommand) as refusal:
                chip.run(command_stream([*before.encoded, bits, *after.encoded]), streams(after)[1])
            assert (refusal.value.error, refusal.value.index) == (error, 1)
        check(chip, before + known(config).tour(config, random.Random(1)))


def check_resets(chip, choose_cycles):
    """After each reset, a program must give the right output at exactly the cost that it had before."""
    numbers = random.Random(2)
    check(chip, known(chip.config).tour(chip.config, numbers))
    cost = chip.counters
    for cycle in choose_cycles(range(cost.cycles + 4)):
        chip.reset_during(*streams(known(chip.config).tour(chip.config, numbers)), cycle)
        before = chip.counters
        check(chip, known(chip.config).tour(chip.config, numbers))
        assert chip.counters - before == cost, f"after a reset in cycle {cycle}"


def test_a_reset_leaves_the_chip_usable(simulated, preset):
    with open_backend(simulated, PRESETS[preset]) as chip:
        check_resets(chip, lambda cycles: cycles[3 :: len(cycles) // 5])


@pytest.mark.parametrize("name", CHIPS)
def test_a_reset_in_any_cycle_leaves_the_chip_usable(name):
    with open_backend("rtl", CHIPS[name]) as chip:
        check_resets(chip, list)


@pytest.mark.parametrize("name", CHIPS)
def test_one_cycle_of_reset_clears_any_state_at_power_up(name):
    program, costs = known(CHIPS[name]).tour(CHIPS[name], random.Random(3)), set()
    for state_seed in range(30):
        with open_backend("rtl", CHIPS[name], state_seed=state_seed) as chip:
            check(chip, program)
            costs.add(chip.counters)
    assert len(costs) == 1


def test_a_waveform_reaches_into_every_tile(tmp_path):
    """Verilator compiles the tile as a model of its own, which has to join the trace."""
    config = CHIPS["4 lanes"]
    with open_backend("rtl", config, waveform=tmp_path / "tour.vcd") as chip:
        check(chip, known(config).tour(config, random.Random(4)))
    assert (tmp_path / "tour.vcd").read_text().count("$scope module sub_cache_0 ") == config.lanes
