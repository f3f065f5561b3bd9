"""The planner and its area model, which need neither OpenRAM nor the PDK."""

import pytest

from megamul_rtl.config import MAX_CACHE_WORDS, PRESETS
from megamul_sram import area
from megamul_sram.macro import Macro, arrangements
from megamul_sram.plan import Plan, choose_macro, plan_sub_cache

DEPTHS = sorted(odd << shift for odd in (1, 3) for shift in range(20) if odd << shift <= MAX_CACHE_WORDS // 2)


@pytest.mark.parametrize("max_rows", [16, 128, 256])
def test_every_depth_has_a_plan_that_holds_it(max_rows):
    for depth in DEPTHS:
        plan = plan_sub_cache(depth, max_rows=max_rows)
        macro = plan.macro
        assert macro in arrangements(macro.words, macro.width)
        assert macro.rows <= max_rows
        assert plan.wide * macro.width == 64
        assert plan.deep * macro.words == max(depth, 32)
        assert 1 in (plan.deep.bit_count(), macro.words.bit_count())
        assert len(set(plan.instances)) == plan.count


@pytest.mark.parametrize("depth", [8, 48, 192, 768, 3072, 4096])
def test_no_array_of_equal_macros_is_smaller(depth):
    rivals = [
        Plan(depth, macro)
        for words in range(16, 1025)
        for width in (8, 16, 32, 64)
        for macro in arrangements(words, width)
        if macro.rows <= 128 and not macro.is_crowded
    ]
    assert plan_sub_cache(depth).area_mm2 == min(rival.area_mm2 for rival in rivals)


def test_the_presets_macros():
    mini, fast = (plan_sub_cache(PRESETS[name].sub_cache_words) for name in ("mini", "fast"))
    assert (mini.count, mini.macro) == (1, Macro(192, 64, 2))
    assert (fast.count, fast.macro) == (6, Macro(512, 64, 4))
    assert area.outline(mini.macro).measured
    assert area.outline(fast.macro).measured


def test_longer_bit_lines_save_area():
    assert plan_sub_cache(3072, max_rows=256).area_mm2 < 0.9 * plan_sub_cache(3072).area_mm2


@pytest.mark.parametrize("depth", [-4, 0, 5, 100])
def test_other_depths_are_refused(depth):
    with pytest.raises(ValueError, match=rf"must be 2\^k or 3\*2\^k, not {depth}$"):
        plan_sub_cache(depth)


def test_a_single_macro_is_crowded_or_tall_only_if_it_must_be():
    assert choose_macro(64, 64) == Macro(64, 64, 2)
    assert choose_macro(17, 64) == Macro(17, 64, 1)
    assert choose_macro(512, 64).rows == 128
    assert choose_macro(1024, 64).rows == 256


@pytest.mark.parametrize("macro", area.MEASURED_UM, ids=lambda macro: macro.name)
def test_the_model_predicts_a_macro_that_it_was_not_fitted_to(macro):
    others = {other: size for other, size in area.MEASURED_UM.items() if other != macro}
    predicted = area.AreaModel(others).outline(macro)
    assert not predicted.measured
    assert predicted.area_mm2 == pytest.approx(area.outline(macro).area_mm2, rel=0.05)
