"""Sub-caches made of OpenRAM's own Verilog models, on a four-state simulator."""

from pathlib import Path

import pytest

from megamul_pdk.tools import IVERILOG, VVP
from megamul_rtl.export import export_block
from megamul_rtl.sub_cache import MACRO_WORDS, DeepSubCache, SubCache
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
each_kind = pytest.mark.parametrize("registered", [False, True], ids=["plain", "registered"])


def behavioural(depth, registered):
    """Its inner modules get other names, which leaves the exported ones to the twin."""
    design = export_block((DeepSubCache if registered else SubCache)(depth), "behavioural")
    return "".join(design.files.values()).replace("megamul_", "behavioural_")


@pytest.fixture
def simulate(generate, tmp_path):
    def run(bench, plan, verilog, registered=False):
        (tmp_path / "macros.v").write_text(verilog)
        (tmp_path / "behavioural.v").write_text(behavioural(plan.depth, registered))
        sources = [Path(__file__).with_name(f"{bench}.v"), "macros.v", "behavioural.v"]
        twin = sub_cache.DEEP_MODULE if registered else sub_cache.MODULE
        options = ["-g2012", "-s", bench, f"-P{bench}.DEPTH={plan.depth}", f"-DTWIN={twin}"]
        warnings = IVERILOG.run(*options, *sources, generate(plan.macro).verilog, cwd=tmp_path)
        assert not warnings  # such as a port of another width
        return VVP.run("-n", "a.out", cwd=tmp_path).splitlines()

    return run


def both_memories(lines):
    return zip(*map(str.split, lines), strict=True)


@each_kind
@each_plan
def test_the_same_traffic_gives_the_same_words(simulate, plan, registered):
    twin = sub_cache.verilog(plan, registered=registered)
    expected, actual = both_memories(simulate("traffic", plan, twin, registered))
    assert actual == expected
    assert X in expected
    assert len(set(expected)) > 2 * plan.depth


@pytest.mark.parametrize(
    ("registered", "right", "wrong"),
    [
        pytest.param(False, "answering[5]", "answering[4]", id="the wrong macro"),
        pytest.param(True, "answering[5]", "answering[4]", id="the wrong register"),
        pytest.param(True, "data_2, zeros_3", "data_2, zeros_4", id="a stop that the bus passes by"),
        pytest.param(True, "@(posedge clk)\n    stored <=", "@*\n    stored =", id="no register"),
    ],
)
def test_the_traffic_finds_a_fault(simulate, registered, right, wrong):
    plan = PLANS["six deep"]
    twin = sub_cache.verilog(plan, registered=registered)
    assert twin.count(right) == 1
    expected, actual = both_memories(simulate("traffic", plan, twin.replace(right, wrong), registered))
    assert actual != expected


@pytest.mark.parametrize("depth", [odd << shift for shift in range(3, 13) for odd in (1, 3)])
def test_a_tile_takes_the_deep_sub_cache_exactly_when_the_plan_stacks_macros(depth):
    assert (plan_sub_cache(depth).deep > 1) == (depth > MACRO_WORDS)


@each_kind
def test_no_behavioural_memory_is_left_beside_the_macros(registered):
    plan = PLANS["six deep"]
    design = export_block((DeepSubCache if registered else SubCache)(plan.depth))
    twin = sub_cache.verilog(plan, registered=registered)
    assert sub_cache.with_macros(design.files | {"other.v": ""}, plan) == {
        f"{design.top}.v": twin,
        "other.v": "",
    }


@each_plan
def test_read_data_is_x_both_half_a_cycle_early_and_late(simulate, plan):
    assert simulate("late_read", plan, sub_cache.verilog(plan)) == [X, "0123456789abcdef", X, X]
