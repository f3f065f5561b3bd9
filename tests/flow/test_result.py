import json
from pathlib import Path

import pytest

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


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    copy = tmp_path / "result.json"
    copy.write_text(SAMPLE.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert read_result(copy) == read_result(SAMPLE)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "has version 3, which needs a later megamul"),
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
