"""The longest product on a routed chip's gates, and its power. pytest collects this only when it is named.

pytest tests/flow/measure_power.py --preset turbo -s
"""

import random

import numpy as np

from megamul import Coprocessor
from megamul._report.basis.assumptions import read_assumptions
from megamul_flow.block import build_block
from megamul_flow.harden import harden
from megamul_rtl.config import PRESETS
from megamul_sim.gates import SwitchingBackend

BITS = 1_179_648


def test_the_routed_gates_multiply(sky130, preset):
    block = build_block("chip", PRESETS[preset])
    layout = harden(block)
    layout.require_signed_off()
    levels = [each for each in (layout, layout.tile) if each]
    files = [[each.views[f"{each.result.top}.{view}"] for view in ("v", "nom.spef")] for each in levels]
    measure(block, files, layout.result.clock_mhz)


def measure(block, files, mhz):
    backend, choices = SwitchingBackend(block.config, files), random.Random(0)
    a, b = choices.getrandbits(BITS), choices.getrandbits(BITS)
    with Coprocessor._on(backend) as chip:
        assert chip.multiply(a, b) == a * b
        print(f"\n{chip.cycles:,} cycles at {mhz:g} MHz")

    (macro,) = (block.tile or block).macros.values()
    per_access = read_assumptions()["sram_access_pj_per_mm2"].value * macro.width_um * macro.height_um / 1e6
    pj = np.array(backend.costs) * (1, 1, per_access)
    for name, part in zip(("logic", "clock", "SRAM", "all"), (*pj.T, pj.sum(axis=1)), strict=True):
        watts = part * mhz / 1e6
        print(
            f"{name}: {part.sum() / 1e9:.2f} mJ, {watts.mean():.1f} W, {watts.max():.1f} W in the worst cycle"
        )
