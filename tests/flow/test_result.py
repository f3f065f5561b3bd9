import json
from pathlib import Path

import pytest

from megamul._report.basis.provenance import config_of, rtl_digest_today
from megamul_flow.result import read_result, recorded

SAMPLE = Path(__file__).with_name("samples") / "result_v1.json"


def test_version_1_still_opens():
    result = read_result(SAMPLE)
    assert (result.block, result.clock_mhz, result.signed_off) == ("sub_cache", 110, True)
    assert result.cpu_seconds > 0


def test_version_2_still_opens():
    result = read_result(SAMPLE.with_name("result_v2.json"))
    assert (result.version, result.signed_off) == (2, True)
    assert result.power_w > 0


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_version_keeps_its_clock_and_claims_no_check_that_it_lacked(version):
    result = read_result(SAMPLE.with_name(f"result_v{version}.json"))
    assert (result.target_mhz, result.slow_clock_mhz) == (result.clock_mhz, None)
    assert result.violations.foundry_drc is result.violations.equivalence is None


def test_version_3_opens_and_is_written_again_as_it_was():
    sample = SAMPLE.with_name("result_v3.json")
    result = read_result(sample)
    assert result.slow_clock_mhz < result.clock_mhz == result.target_mhz
    assert json.loads(result.model_dump_json(exclude_unset=True)) == json.loads(sample.read_text())
    assert result.violations.current is result.bumps is None


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    copy = tmp_path / "result.json"
    copy.write_text(SAMPLE.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert read_result(copy) == read_result(SAMPLE)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 4}, "has version 4, which needs a later megamul"),
        ({"area_mm2": "large"}, "is not a result file: area_mm2: Input should be a valid number"),
        ({"violations": {}}, "is not a result file: violations.routing: Field required"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, change, message):
    path = tmp_path / "result.json"
    path.write_text(json.dumps(json.loads(SAMPLE.read_text()) | change))
    with pytest.raises(ValueError, match=f"result.json {message}"):
        read_result(path)


def test_only_signed_off_results_are_shipped():
    results = recorded()
    assert "sub_cache" in results
    for result in results.values():
        assert result.signed_off
        assert result.fmax_mhz["tt"] >= result.clock_mhz


@pytest.mark.slow
@pytest.mark.parametrize("name", recorded())
def test_each_shipped_result_is_of_todays_rtl(name):
    result = recorded()[name]
    assert result.rtl_digest == rtl_digest_today(result.block, config_of(result.config))
