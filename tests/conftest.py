"""Options, fixtures and rules for the whole suite."""

import os
import time

import pytest
from hypothesis import HealthCheck, settings

from megamul_pdk import process
from megamul_rtl.config import PRESETS
from megamul_sim import BACKENDS

# The same examples on every run. An example may build a simulator, so none has a deadline.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--backend",
        choices=list(BACKENDS),
        help="run only the tests that take the `backend` fixture, on this back end and not on rtl",
    )
    parser.addoption("--preset", choices=list(PRESETS), default="mini", help="the chip of those tests")
    parser.addoption("--quick", action="store_true", help="run only the quick tests: see tests/quick.py")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes several seconds without any tool; --quick leaves it out")
    if config.getoption("quick"):
        config.pluginmanager.import_plugin("quick")
        # A test that is left out midway has built hardware that it never elaborates.
        config.addinivalue_line("filterwarnings", "ignore::amaranth.hdl.UnusedElaboratable")


def pytest_collection_modifyitems(config, items):
    if config.getoption("backend"):
        config.hook.pytest_deselected(items=[item for item in items if "backend" not in item.fixturenames])
        items[:] = [item for item in items if "backend" in item.fixturenames]


@pytest.fixture(scope="session")
def backend(request):
    """The name of the back end under test. A test that takes it must stay under 5,000 cycles."""
    name = request.config.getoption("backend") or "rtl"
    if name == "gates":
        request.getfixturevalue("sky130")
    return name


@pytest.fixture(scope="session")
def preset(request):
    """The name of the preset that goes with ``backend``."""
    return request.config.getoption("preset")


@pytest.fixture(scope="session")
def sky130():
    """The PDK's folder. Tests never download it."""
    folder = process.find_sky130()
    if folder is None:
        pytest.skip("needs the sky130 PDK: set PDK_ROOT, or run `make gds` once to fetch it")
    return folder


@pytest.fixture(scope="session")
def caravel_root():
    """Tests never download it."""
    if not os.environ.get("CARAVEL_ROOT"):
        pytest.skip("needs Caravel's outline: set CARAVEL_ROOT")


@pytest.fixture
def counted_share():
    """How much of a call's time, by a clock outside it, the chip counts. The best of five tries."""

    def share(chip, call):
        before, start = chip.host_seconds + chip.simulation_seconds, time.perf_counter()
        call()
        elapsed = time.perf_counter() - start
        return (chip.host_seconds + chip.simulation_seconds - before) / elapsed

    return lambda chip, call: max(share(chip, call) for _ in range(5))


def _fail_a_skip_in_ci(report, config):
    """CI has all that the tests need, so a skip there is a check that has silently stopped."""
    must_run = os.environ.get("CI", "").lower() == "true" and not config.getoption("quick")
    if must_run and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"a skip is a failure in CI. {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _fail_a_skip_in_ci((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _fail_a_skip_in_ci((yield), collector.config)
