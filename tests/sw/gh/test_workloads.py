import pytest

from megamul import Coprocessor, _workloads
from megamul._integers.product import ShapedMultiplier
from megamul._workloads import _gentry_halevi, gh_recrypt
from megamul.gh._parameters import TEST


def run(name, preset=None):
    workload = _workloads.find(name)
    with Coprocessor(preset or workload.preset, backend="model") as chip:
        return workload.run(chip)


@pytest.fixture
def tiny(monkeypatch):
    monkeypatch.setattr(_gentry_halevi, "PARAMETERS", TEST)
    monkeypatch.setattr(_gentry_halevi, "lattice", _gentry_halevi.lattice.__wrapped__)
    monkeypatch.setattr(gh_recrypt, "_public_key", gh_recrypt._public_key.__wrapped__)


@pytest.mark.parametrize(
    ("name", "limit", "estimate"),
    [
        ("gh-mulmod", 1_100_000, 15_482_880),
        ("gh-decrypt", 210_000, 15_482_880),
        ("gh-encrypt", 35_000_000, 1_393_459_200),
    ],
)
def test_cycles_at_dimension_2048(name, limit, estimate):
    outcome = run(name)
    assert outcome.correct
    assert "dimension 2048, a 784,993-bit modulus" in outcome.work
    assert outcome.cost.counters.cycles <= limit
    assert outcome.published[0].cycles == estimate


@pytest.mark.parametrize("name", ["gh-mulmod", "gh-decrypt", "gh-encrypt", "gh-recrypt"])
def test_a_workload_notices_wrong_products(tiny, name, monkeypatch):
    outcome = run(name)
    assert outcome.correct
    assert all(peer() for peer in outcome.software.values())
    right = ShapedMultiplier.sum_of_products
    monkeypatch.setattr(ShapedMultiplier, "sum_of_products", lambda self, terms: right(self, terms) * 3 >> 1)
    assert not run(name).correct


@pytest.mark.parametrize(
    ("name", "cycles"),
    [
        ("gh-mulmod", 46_550),
        ("gh-decrypt", 9_836),
        pytest.param("gh-encrypt", 2_071_754, marks=pytest.mark.slow),
    ],
)
def test_cycles_on_turbo(name, cycles):
    outcome = run(name, "turbo")
    assert (outcome.correct, outcome.cost.counters.cycles) == (True, cycles)


def test_a_small_recrypt_on_lines(tiny):
    assert run("gh-recrypt", "mini_turbo").correct
