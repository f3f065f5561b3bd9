import pytest

from megamul_rtl.config import PRESETS
from megamul_rtl.datapaths import datapath_of
from megamul_sram.macro import Macro
from megamul_sram.plan import plan_sub_cache
from megamul_sram.timing import CHARACTERISED_ROWS, RECORDED, recorded, timing_for


@pytest.mark.parametrize("preset", ["mini", "shuttle", "fast", "fhe", "turbo", "mini_turbo"])
def test_each_preset_that_is_laid_out_has_its_own_macros_timing(preset):
    _, words, cycles = datapath_of(PRESETS[preset]).memories
    macro = plan_sub_cache(words, cycles_per_access=cycles).macro
    assert timing_for(macro).text() == (RECORDED / f"{macro.name}.json").read_text()


def test_the_planner_keeps_to_the_rows_that_were_simulated():
    assert max(each.macro.rows for each in recorded()) == CHARACTERISED_ROWS


@pytest.mark.parametrize(
    ("macro", "words"),
    [(Macro(16, 8, 1), 32), (Macro(64, 64, 2), 192), (Macro(256, 64, 2), 512), (Macro(1024, 64, 4), 768)],
)
def test_another_macro_borrows_a_larger_ones_delays_and_keeps_its_data_no_longer_than_any(macro, words):
    borrowed = timing_for(macro)
    assert borrowed.macro.words == words
    for corner, timing in borrowed.corners.items():
        assert timing.access == timing_for(borrowed.macro).corners[corner].access
        assert all(timing.retain <= each.corners[corner].retain for each in recorded())
