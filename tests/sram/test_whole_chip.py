"""The RTL of ``mini``, with OpenRAM's models in place of its behavioural memory."""

import random

from megamul import Coprocessor
from megamul_rtl.config import PRESETS
from megamul_sim.gates import GatesBackend
from megamul_sim.verilog import chip_design
from megamul_sram import sub_cache
from megamul_sram.plan import Plan, plan_sub_cache

MINI = PRESETS["mini"]
# A stack of the smallest macro, since the one that `mini` is built with takes minutes to generate.
PLAN = Plan(MINI.sub_cache_words, plan_sub_cache(32).macro)


def test_mini_multiplies(generate, tmp_path):
    files = chip_design(MINI).write(tmp_path)
    memory = tmp_path / f"{sub_cache.MODULE}.v"
    assert memory in files
    memory.write_text(sub_cache.verilog(PLAN))

    numbers = random.Random(1)
    a, b = numbers.getrandbits(1000), numbers.getrandbits(1000)
    with Coprocessor._on(GatesBackend(MINI, files=[*files, generate(PLAN.macro).verilog])) as chip:
        assert chip.multiply(a, b) == a * b
        assert chip.cycles
