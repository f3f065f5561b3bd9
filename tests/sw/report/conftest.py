import pytest

from megamul._report.basis.assumptions import read_assumptions
from megamul._report.basis.calibration import read_calibration
from megamul._report.basis.evidence import Evidence
from megamul._report.work.workload import Named
from megamul_rtl.config import PRESETS


@pytest.fixture(scope="session")
def assumptions():
    return read_assumptions()


@pytest.fixture(scope="session")
def unrouted():
    """The shipped calibration, and no layout, whichever have been recorded."""
    return Evidence(read_calibration(), {})


@pytest.fixture(scope="session")
def product():
    """What `fast` does in the paper's product."""
    return Named("multiply").run(lambda own: PRESETS["fast"]).activity


@pytest.fixture(scope="session")
def overlapped():
    """What `turbo` does in the same product."""
    return Named("multiply").run(lambda own: PRESETS["turbo"]).activity
