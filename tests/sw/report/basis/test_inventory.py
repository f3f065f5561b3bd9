from dataclasses import replace

import pytest

from megamul._report.basis.calibration import read_calibration
from megamul._report.basis.inventory import block_of, inventory_of, macros_of
from megamul_rtl.config import PRESETS

SHUTTLE = PRESETS["shuttle"]


def test_each_tile_counts_and_a_shared_multiplier_is_controls():
    two, four = (inventory_of(replace(SHUTTLE, lanes=m, cache_words=2048 * m)).bits for m in (2, 4))
    assert four["lanes: multiplier"] == 2 * two["lanes: multiplier"] == 4 * two["control: multiplier"]
    assert four["cache: deep_sub_cache"] == 64 * macros_of(replace(SHUTTLE, lanes=4, cache_words=8192))[1]


def test_only_the_links_grow_with_their_stages():
    none, one = (inventory_of(replace(SHUTTLE, link_stages=stages)).bits for stages in (0, 1))
    assert "routing" not in map(block_of, none)
    assert one["routing: routing"] > 2 * 2 * 128  # a pair to each tile, and one back


def test_the_bits_are_the_flip_flops_that_yosys_made():
    calibration = read_calibration()
    for sample in (*calibration.samples, *calibration.held_out):
        flip_flops = sum(cells.flip_flops for cells in sample.cells.values())
        assert sum(sample.bits.values()) == pytest.approx(flip_flops, rel=0.1)
