"""The RTL of ``mini``, with OpenRAM's models in place of its behavioural memory."""

import random

from megamul import Coprocessor
from megamul_rtl.config import PRESETS
from megamul_rtl.export import Design
from megamul_sim.gates import GatesBackend
from megamul_sim.verilog import chip_design
from megamul_sram import sub_cache
from megamul_sram.plan import Plan, plan_sub_cache

MINI = PRESETS["mini"]
# A stack of the smallest macro, since the one that `mini` is built with takes minutes to generate.
PLAN = Plan(MINI.sub_cache_words, plan_sub_cache(32).macro)


def test_mini_multiplies(generate, tmp_path):
    design = chip_design(MINI)
    assert f"{sub_cache.MODULE}.v" in design.files
    files = Design(design.top, sub_cache.with_macros(design.files, PLAN)).write(tmp_path)

    numbers = random.Random(1)
    a, b = numbers.getrandbits(1000), numbers.getrandbits(1000)
    with Coprocessor._on(GatesBackend(MINI, files=[*files, generate(PLAN.macro).verilog])) as chip:
        assert chip.multiply(a, b) == a * b
        assert chip.cycles
