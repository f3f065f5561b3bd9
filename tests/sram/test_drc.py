"""ChipFoundry's decks on a small macro."""

import shutil

import pytest

from megamul_sram.checks import drc
from megamul_sram.macro import Macro

pytestmark = pytest.mark.xdist_group("small_macro")


@pytest.mark.skipif(not shutil.which("klayout"), reason="needs klayout on PATH")
def test_the_decks_find_only_the_slivers_in_the_foundrys_own_bit_cells(generate):
    errors, slivers = drc.check(generate(Macro(32, 8, 2)))
    assert errors == []
    assert slivers
