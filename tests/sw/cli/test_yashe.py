"""``yashe-16384`` under ``report`` and ``bench``."""

import re
from pathlib import Path

from megamul import yashe
from megamul._workloads import yashe_16384


def test_the_report_meets_the_cycle_target(megamul):
    report = megamul("report --workload yashe-16384 -o yashe.md --json").json
    assert report["chip"] == "fhe"
    assert 967_680 < report["cycles"] <= 3_200_000  # more than its butterflies alone
    assert report["energy_mj"] > 0 and report["unit_cost_usd"] > 0


def test_bench_notices_a_product_that_was_not_switched(megamul, monkeypatch):
    monkeypatch.setattr(yashe_16384, "SET", "test")
    assert megamul("bench yashe-16384 --json").json["yashe-16384"]["correct"]
    monkeypatch.setattr(yashe.Evaluator, "_key_switch", lambda evaluator, c: c)
    assert megamul("bench yashe-16384").err == "megamul: wrong result: yashe-16384 on fhe\n"


def test_the_manuals_example_runs():
    page = (Path(__file__).parents[3] / "docs" / "reference" / "yashe.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"^```python\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    exec(example, {})
