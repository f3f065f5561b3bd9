"""The model and the RTL of the high-radix datapath share only the commands' rules and the latencies."""

from dataclasses import replace

import pytest

from megamul_sim import open_backend
from random_line_programs import RandomLinePrograms
from random_programs import outcome
from small_chips import SMALL_HIGH_RADIX


def compare(config, *, seed, programs, **options):
    source = RandomLinePrograms(config, seed)
    draw = source.random
    with open_backend("model", config) as model, open_backend("rtl", config, **options) as rtl:

        def check(steps, illegal=None):
            encoded, data = [command.encode() for command, _ in steps], [slots for _, slots in steps]
            if illegal is not None:
                encoded, data = [*encoded, illegal, encoded[0]], [*data, data[0]]
            expected, predicted = outcome(model, encoded, data)
            result, counted = outcome(rtl, encoded, data)
            if "stall_seed" in options:
                predicted, counted = (replace(n, cycles=0, port_cycles=0) for n in (predicted, counted))
            return result == expected, predicted, counted

        for number in range(programs):
            # Products drive the words towards zero, so the cache is filled again now and then.
            steps = source.fill() if number == 0 or draw.random() < 0.3 else []
            steps += [source.step() for _ in range(draw.choice([1, 1, 2, 4, 8]))]
            illegal = source.illegal() if draw.random() < 0.25 else None
            program = "\n".join([*(repr(command) for command, _ in steps), f"illegal: {illegal}"])

            same_output, predicted, counted = check(steps, illegal)
            same_cache, _, _ = check(source.dump())
            assert same_output, program
            assert same_cache, program
            assert predicted == counted, program


@pytest.mark.parametrize("name", SMALL_HIGH_RADIX)
def test_random_programs_give_the_same_words_and_the_same_counters(name):
    compare(SMALL_HIGH_RADIX[name], seed=1, programs=100)


@pytest.mark.parametrize("name", SMALL_HIGH_RADIX)
def test_stalls_change_no_word_and_no_count_of_work(name):
    compare(SMALL_HIGH_RADIX[name], seed=2, programs=30, stall_seed=3)
