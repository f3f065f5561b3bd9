import json
import re
import sys

import pytest

from megamul import Coprocessor, _workloads

TINY = """
from megamul._workloads import Outcome, measure

PRESET = "mini"

def run(chip):
    chip.multiply(3**500, 5**500)  # preparation, which must not be counted
    with measure(chip) as cost:
        product = chip.multiply(6, 7)
    return Outcome(work="6 by 7", correct=product == 42, cost=cost, software={"Python": lambda: 6 * 7})
"""


@pytest.fixture
def only_a_new_workload(tmp_path, monkeypatch):
    (tmp_path / "tiny_product.py").write_text(TINY)
    monkeypatch.setattr(_workloads, "__path__", [str(tmp_path)])
    yield
    sys.modules.pop("megamul._workloads.tiny_product", None)


def test_the_product_meets_its_cycle_targets(megamul):
    result = megamul("bench multiply --compare-lanes 4,16,64 --json").json
    assert list(result) == ["multiply"]
    runs = result["multiply"].pop("by_lanes")
    assert result["multiply"] == runs["16"]
    targets = {"4": (650_000, 5_160_960), "16": (180_000, 2_248_704), "64": (75_000, 1_520_640)}
    for lanes, (target, paper) in targets.items():
        run = runs[lanes]
        assert (run["correct"], run["backend"], run["config"]["lanes"]) == (True, "model", int(lanes))
        assert 2_211_840 // int(lanes) < run["cycles"] <= target  # more than its butterflies alone
        assert run["published"][0]["cycles"] == paper
        assert [name[:3] for name in run["software_seconds"]] == ["GMP", "FLI"]


def test_the_table(megamul):
    text = megamul("bench multiply").out
    assert text.startswith("multiply: 1,179,648 × 1,179,648 bits on fast, model back end\n")

    def number(label):
        return int(re.search(rf"^ *{label} .* ([\d,]+)$", text, re.MULTILINE)[1].replace(",", ""))

    assert number("cycles, measured") == sum(map(number, ("transform", "point-wise", "port", "idle")))
    assert number("the paper, published cycles") == 2_248_704
    rows = (
        "chip time",
        "host time",
        "chip and host",
        "GMP ",
        "FLINT ",
        "simulation time",
        "No chip has been",
    )
    assert [row for row in rows if f"\n{row}" not in text] == [] and " correct\n" in text


def test_chip_and_host_add_up_beside_the_software(megamul):
    run = megamul("bench multiply --json").json["multiply"]
    assert run["chip_seconds"] == pytest.approx(run["cycles"] / run["clock_mhz"] / 1e6)
    assert run["total_seconds"] == pytest.approx(run["chip_seconds"] + run["host_seconds"])
    assert run["port_bytes"] == 64 * (run["beats_in"] + run["beats_out"])
    assert run["pin_limited_seconds"] > max(run["chip_seconds"], 64 * run["beats_in"] / (8 * 66e6))


def test_the_host_and_the_software_are_timed_by_one_clock(megamul, only_a_new_workload, tmp_path):
    """Sleep takes wall time, and no processor time."""
    sleepy = TINY.replace("        product =", "        time.sleep(0.03)\n        product =")
    sleepy = "import time" + sleepy.replace("lambda: 6 * 7", "lambda: time.sleep(0.03)")
    (tmp_path / "tiny_product.py").write_text(sleepy)
    run = megamul("bench --json").json["tiny-product"]
    assert min(run["host_seconds"], run["software_seconds"]["Python"]) >= 0.03


def test_a_cold_first_run_and_an_outlier_do_not_count():
    seconds = iter([20, 3, 9, 2, 4, 1, 5])
    assert _workloads.typical(lambda: next(seconds), float, budget=60) == 4
    assert _workloads.typical(iter([20]).__next__, float, budget=0) == 20


def test_a_wrong_product_fails(megamul, monkeypatch):
    multiply = Coprocessor.multiply
    monkeypatch.setattr(Coprocessor, "multiply", lambda chip, a, b: multiply(chip, a, b) ^ 1 << 1_000_000)
    result = megamul("bench multiply --json")
    assert (result.status, result.err) == (1, "megamul: wrong result: multiply on fast\n")
    assert json.loads(result.raw)["multiply"]["correct"] is False


def test_a_workload_is_one_module_with_its_own_preset(megamul, only_a_new_workload):
    result = megamul("bench --json").json["tiny-product"]
    alone = megamul("multiply 6 7 --preset mini --backend model --json").json
    assert (result["chip"], result["correct"], result["cycles"]) == ("mini", True, alone["cycles"])
    assert megamul("bench --lanes 2").out.startswith("tiny-product: 6 by 7 on mini with lanes = 2, model")
    assert megamul("bench --preset paper --json").json["tiny-product"]["chip"] == "paper"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("multiply multipy", "unknown workload 'multipy'; did you mean 'multiply'?"),
        ("multiply --compare-lanes 4,5", "lanes must be a power of two"),
        ("--compare-lanes 4-64", "'4-64' is not a list such as 4,16,64"),
    ],
)
def test_refusals_come_before_any_run(megamul, arguments, cause):
    assert cause in megamul(f"bench {arguments}").refusal
