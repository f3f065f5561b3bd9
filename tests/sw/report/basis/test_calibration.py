from dataclasses import replace

import pytest

from megamul._report.basis import calibrate, evidence
from megamul._report.basis.calibration import by_block
from megamul._report.basis.inventory import inventory_of
from megamul._report.basis.provenance import config_of
from megamul_flow.result import recorded
from megamul_rtl.config import PRESETS

FAST, FHE = PRESETS["fast"], PRESETS["fhe"]


@pytest.fixture
def calibration(unrouted):
    return unrouted.calibration


@pytest.fixture
def todays(calibration, monkeypatch):
    """The digests of today's Verilog, which start as those that were measured."""
    digests = {("chip", sample.chip): sample.rtl_digest for sample in calibration.samples}
    digests["lane", PRESETS["mini"]] = calibration.lane.rtl_digest
    for module in (evidence, calibrate):
        monkeypatch.setattr(module, "rtl_digest_today", lambda name, config: digests[name, config])
    return digests


def test_the_held_out_chips_are_within_a_tenth(calibration):
    assert calibration.held_out
    for sample in calibration.held_out:
        assert sample.chip not in [each.chip for each in calibration.samples]
        assert abs(calibration.error(sample)) < 0.1


@pytest.mark.parametrize("name", ["shuttle", "fast"])
def test_the_estimate_is_near_what_the_flow_synthesised(calibration, name):
    chip = recorded()[name]
    config = config_of(chip.config)
    blocks = by_block(calibration.estimate(config, inventory_of(config).bits))
    tiles = blocks.pop("lanes") + blocks.pop("cache")
    assert tiles.area_um2 == pytest.approx(config.lanes * sum(chip.tile.synthesised_um2.values()), rel=0.05)
    spine = sum(cells.area_um2 for cells in blocks.values())
    assert spine == pytest.approx(sum(chip.synthesised_um2.values()), rel=0.1)


def test_lanes_for_any_modulus_are_larger(calibration):
    plain, general = (by_block(calibration.estimate(c, inventory_of(c).bits))["lanes"] for c in (FAST, FHE))
    assert general.area_um2 > 2 * plain.area_um2


def test_a_part_that_no_sample_has_is_like_the_rest_of_its_block(calibration):
    (sample,) = calibration.most_like(FAST)
    bits = sum(count for part, count in sample.bits.items() if part.startswith("port:"))
    (cells,) = calibration.estimate(FAST, {"port: new": bits}).values()
    assert cells.area_um2 == pytest.approx(by_block(sample.cells)["port"].area_um2)


def test_it_is_older_only_when_verilog_that_the_chip_rests_on_has_changed(calibration, unrouted, todays):
    assert not any(map(unrouted.calibration_is_older, (FAST, FHE)))
    todays["chip", calibration.most_like(FHE)[0].chip] = "changed"
    assert not unrouted.calibration_is_older(FAST) and unrouted.calibration_is_older(FHE)
    assert "megamul report --calibrate" in unrouted.cautions(FAST, FHE)[0]
    todays["lane", PRESETS["mini"]] = "changed"
    assert unrouted.calibration_is_older(replace(FAST, lanes=8))


def test_the_routed_lanes_energy_stays_until_its_verilog_changes(calibration, todays, monkeypatch):
    before_routing = calibration.lane.model_copy(update={"routed": False})
    monkeypatch.setattr(calibrate, "synthesise_chip", lambda config: calibration.samples[0])
    monkeypatch.setattr(calibrate, "measure_lane", lambda routed: before_routing)
    assert calibrate.calibrate(calibration.lane, routed=False, note=print).lane.routed
    todays["lane", PRESETS["mini"]] = "changed"
    assert not calibrate.calibrate(calibration.lane, routed=False, note=print).lane.routed
