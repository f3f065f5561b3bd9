"""Runs ngspice on a small macro, which takes minutes. pytest collects this file only when it is named."""

import dataclasses

import pytest

from megamul_sram.characterisation import CONDITIONS
from megamul_sram.characterisation.bench import ReadBench
from megamul_sram.compiler import run_openram
from megamul_sram.macro import Macro

MACRO = Macro(32, 8, 2)


@pytest.mark.parametrize("mended", [True, False])
def test_a_macro_reads_when_slow_and_cold_only_if_it_is_mended(generate, sky130, tmp_path, mended):
    views = generate(MACRO)
    if not mended:
        run_openram(MACRO, tmp_path, mends=False)
        views = dataclasses.replace(views, folder=tmp_path)
    assert ReadBench(views).run(CONDITIONS["ss_cold"], period=36, hold=9).correct == mended
