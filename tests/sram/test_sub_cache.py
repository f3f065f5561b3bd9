"""Sub-caches made of OpenRAM's own Verilog models, on a four-state simulator."""

from pathlib import Path

import pytest

from megamul_pdk.tools import IVERILOG, VVP
from megamul_rtl.export import export_block
from megamul_rtl.sub_cache import SubCache
from megamul_sram import sub_cache
from megamul_sram.macro import Macro
from megamul_sram.plan import Plan, plan_sub_cache

X = "x" * 16
PLANS = {
    "one macro": plan_sub_cache(32),
    "part of a macro": plan_sub_cache(8),
    "six deep": Plan(192, Macro(32, 64, 2)),
    "three deep and eight wide": Plan(48, Macro(16, 8, 1)),
    "four interleaved and eight wide": Plan(96, Macro(24, 8, 1)),
}
each_plan = pytest.mark.parametrize("plan", PLANS.values(), ids=PLANS)


def behavioural(depth):
    (text,) = export_block(SubCache(depth), "behavioural").files.values()
    return text


@pytest.fixture
def simulate(generate, tmp_path):
    def run(bench, plan, verilog):
        (tmp_path / "macros.v").write_text(verilog)
        (tmp_path / "behavioural.v").write_text(behavioural(plan.depth))
        sources = [Path(__file__).with_name(f"{bench}.v"), "macros.v", "behavioural.v"]
        options = ["-g2012", "-s", bench, f"-P{bench}.DEPTH={plan.depth}"]
        warnings = IVERILOG.run(*options, *sources, generate(plan.macro).verilog, cwd=tmp_path)
        assert not warnings  # such as a port of another width
        return VVP.run("-n", "a.out", cwd=tmp_path).splitlines()

    return run


def both_memories(lines):
    return zip(*map(str.split, lines), strict=True)


@each_plan
def test_the_same_traffic_gives_the_same_words(simulate, plan):
    expected, actual = both_memories(simulate("traffic", plan, sub_cache.verilog(plan)))
    assert actual == expected
    assert X in expected
    assert len(set(expected)) > 2 * plan.depth


def test_the_traffic_finds_a_read_from_the_wrong_macro(simulate):
    plan = PLANS["six deep"]
    broken = sub_cache.verilog(plan).replace("answering[5]", "answering[4]")
    expected, actual = both_memories(simulate("traffic", plan, broken))
    assert actual != expected


@each_plan
def test_read_data_is_x_both_half_a_cycle_early_and_late(simulate, plan):
    assert simulate("late_read", plan, sub_cache.verilog(plan)) == [X, "0123456789abcdef", X, X]
