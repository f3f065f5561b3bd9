import re

import pytest

from megamul import Coprocessor, _workloads, fv
from megamul._workloads import fv_hepcloud
from megamul.fv._arithmetic import Arithmetic
from sw.cli.conftest import megamul  # noqa: F401


def run(name):
    workload = _workloads.find(name)
    with Coprocessor(workload.preset, backend="model") as chip:
        return workload.run(chip)


@pytest.mark.slow
def test_hepcloud_at_full_size():
    outcome = run("fv-hepcloud")
    assert outcome.correct
    assert "Phi_65535, 1228-bit modulus, t = 2" in outcome.work
    assert outcome.cost.counters.cycles <= 33_000_000
    assert outcome.asides[0].cycles <= 335_000


@pytest.mark.slow
def test_seal_16384_beside_seal():
    outcome = run("fv-seal-16384")
    assert outcome.correct
    assert outcome.cost.counters.cycles <= 3_000_000
    assert (outcome.cost.counters.beats_in + outcome.cost.counters.beats_out) * 64 <= 65_000_000
    assert _workloads.wall_seconds(outcome.software["SEAL"], budget=0.01) > 0


def test_bench_and_report_give_the_addition_too(megamul, monkeypatch):  # noqa: F811
    monkeypatch.setattr(fv_hepcloud, "PARAMETERS", "insecure-bits")
    monkeypatch.setattr("megamul._report.report._QUICK_SECONDS", 0)
    figures = megamul("bench fv-hepcloud --json").json["fv-hepcloud"]
    assert figures["correct"]
    (aside,) = figures["asides"]
    assert (aside["name"], aside["published_cycles"]) == ("addition", 83_968)
    assert re.search(
        rf"addition, cycles +{aside['cycles']:,}\n  published +83,968", megamul("bench fv-hepcloud").out
    )
    assert f"One addition takes {aside['cycles']:,} cycles" in megamul("report --workload fv-hepcloud").out


def test_a_workload_notices_a_wrong_product(monkeypatch):
    monkeypatch.setattr(fv_hepcloud, "PARAMETERS", "insecure-bits")
    right = Arithmetic.multiply
    monkeypatch.setattr(Arithmetic, "multiply", lambda *given: right(*given)[::-1])
    with pytest.warns(fv.NoiseWarning):
        assert not run("fv-hepcloud").correct


@pytest.mark.slow
def test_inference_beside_seal():
    outcome = run("fv-inference")
    assert outcome.correct
    assert outcome.cost.counters.cycles <= 3_700_000
    assert "SEAL" in outcome.software
