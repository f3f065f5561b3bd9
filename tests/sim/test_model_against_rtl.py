"""The model and the RTL were written apart from one specification, so each checks the other."""

from dataclasses import replace

import numpy as np
import pytest

from megamul_rtl.isa.rows import commands as c
from megamul_sim import open_backend
from random_programs import RandomPrograms, outcome
from small_chips import SMALL_CHIPS


def compare(config, *, seed, programs, stall_seed=None):
    source = RandomPrograms(config, seed)
    draw = source.random
    unload = c.Unload(words=config.cache_words), np.empty(0, np.uint32)
    with open_backend("model", config) as model, open_backend("rtl", config, stall_seed=stall_seed) as rtl:

        def run(steps, illegal=None):
            encoded, data = [command.encode() for command, _ in steps], [slots for _, slots in steps]
            if illegal is not None:
                dropped, slots = source.fill()
                encoded, data = [*encoded, illegal, dropped.encode()], [*data, slots]
            (expected, predicted), (result, counted) = (
                outcome(model, encoded, data),
                outcome(rtl, encoded, data),
            )
            if stall_seed is not None:
                predicted, counted = (replace(n, cycles=0, port_cycles=0) for n in (predicted, counted))
            return result == expected, predicted, counted

        run([source.fill()])
        for _ in range(programs):
            # Products drive the words towards zero, so the cache is filled again now and then.
            steps = [source.fill()] if draw.random() < 0.3 else []
            if config.any_modulus and draw.random() < 0.5:
                steps = [source.solinas_step(), *source.modulus_steps(draw.randint(0, 5))]
            steps += [source.solinas_step() for _ in range(draw.choice([not steps, 1, 2, 3, 6]))]
            illegal = source.illegal() if draw.random() < 0.25 else None
            program = "\n".join([*(repr(command) for command, _ in steps), f"illegal: {illegal}"])

            same_output, predicted, counted = run(steps, illegal)
            same_cache, _, _ = run([unload])
            assert same_output, program
            assert same_cache, program
            assert predicted == counted, program


@pytest.mark.parametrize("name", SMALL_CHIPS)
def test_random_programs_give_the_same_words_and_the_same_counters(name):
    compare(SMALL_CHIPS[name], seed=1, programs=120)


@pytest.mark.parametrize("name", SMALL_CHIPS)
def test_stalls_change_no_word_and_no_count_of_work(name):
    compare(SMALL_CHIPS[name], seed=2, programs=40, stall_seed=3)
