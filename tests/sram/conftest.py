import pytest

from megamul_pdk import process
from megamul_sram.views import views


@pytest.fixture(scope="session")
def generate():
    """Gives a macro's views. OpenRAM runs once for each size, for all tests together."""
    if process.find_sram_cells() is None:
        pytest.skip("needs OpenRAM's cells: set PDK_ROOT, or run `megamul sram` once to fetch them")
    return views
