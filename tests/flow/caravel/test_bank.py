"""The bank's netlist, which no synthesiser wrote."""

import dataclasses
from itertools import pairwise

import pytest

from megamul_flow.block import _bank
from megamul_flow.caravel.proofs import provable
from megamul_flow.harden import harden
from megamul_flow.synthesis.latch_bank import ROWS, BankArray
from megamul_flow.verification.against_rtl import differences
from megamul_pdk import library
from megamul_rtl.config import PRESETS

SMALLEST = dataclasses.replace(PRESETS["caravel"], cache_words=96)  # banks of 16 words

pytestmark = pytest.mark.usefixtures("sky130")


@pytest.mark.parametrize("words", [16, 32, 64])
def test_cells_do_not_overlap_and_are_near_taps(words):
    array, areas = BankArray(words), library.cell_areas()
    for row in range(ROWS):
        cells = sorted((cell for cell in array.cells if cell.row == row), key=lambda cell: cell.site)
        for cell, after in pairwise(cells):
            assert cell.site + round(areas[f"{library.NAME}__{cell.kind}"] / 0.46 / 2.72) <= after.site
        taps = [cell.site for cell in cells if cell.kind.startswith("tap")]
        assert (taps[0], taps[-1]) == (0, array.sites - 1)
        assert max(after - tap for tap, after in pairwise(taps)) * 0.46 < 30


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (".A2(select_4)", ".A2(select_5)"),
        (".GATE(open_9)", ".GATE(open_8)"),
        (".GATE(chosen_3)", ".GATE(chosen_2)"),
    ],
)
def test_the_proof_finds_one_wrong_wire(right, wrong, tmp_path):
    (tmp_path / "bank.v").write_text(provable(BankArray(16).netlist().replace(right, wrong, 1)))
    assert "NOT EQUIVALENT" in differences(_bank(SMALLEST).rtl, tmp_path / "bank.v", {}, tmp_path)[0].upper()


def test_the_smallest_bank_is_signed_off_at_the_slow_corner():
    result = harden(_bank(SMALLEST), threads=1).result
    assert result.signed_off
    assert (result.violations.rtl_equivalence, result.slow_clock_mhz) == (0, 40)
    # The latches borrow time, for which the timer itself reports no slack at all.
    assert 1 < result.setup_slack_ns["ss"] < 12.5
