"""The accelerator under ``bench``, ``report``, ``generate`` and ``harden``."""

import json
import re
from pathlib import Path

import pytest

from megamul import _workloads
from megamul._report.basis.accelerator_cells import count_cells
from megamul._workloads import karatsuba_encrypt
from megamul.karatsuba import Accelerator
from megamul.karatsuba._netlist import synthesised
from megamul_flow.result import recorded
from megamul_rtl.karatsuba.config import KaratsubaConfig

pytestmark = pytest.mark.xdist_group("karatsuba")


def test_bench_beats_the_paper_and_runs_the_lanes_too(megamul):
    result = megamul("bench karatsuba-encrypt --json").json["karatsuba-encrypt"]
    assert (result["correct"], result["cycles"], result["on_lanes"]["cycles"]) == (True, 109_371, 57_602)
    assert result["cycles"] < result["published"][0]["cycles"] == 145_800
    assert result["accelerator"] == {"hardware_levels": 3, "host_levels": 6, "leaf": 5}


def test_bench_checks_both_results_with_a_small_cache_too(megamul, monkeypatch):
    monkeypatch.setattr(karatsuba_encrypt, "LENGTH", 80)
    assert "the NTT lanes, cycles" in megamul("bench karatsuba-encrypt --preset shuttle").out
    for owner, name in ((Accelerator, "multiply"), (karatsuba_encrypt, "_on_lanes")):
        with monkeypatch.context() as patch:
            right = getattr(owner, name)
            patch.setattr(owner, name, lambda *operands, right=right: right(*operands)[::-1])
            assert (
                megamul("bench karatsuba-encrypt").err == "megamul: wrong result: karatsuba-encrypt on fast\n"
            )


def test_a_bench_of_all_leaves_out_what_the_chip_has_no_moduli_for(megamul, monkeypatch):
    monkeypatch.setattr(_workloads, "names", lambda: ["multiply", "yashe-16384"])
    result = megamul("bench --preset fast --json")
    assert list(result.json) == ["multiply"]
    assert 'Leaving out yashe-16384, which needs moduli = "any"' in result.err


def test_the_report_prices_it_beside_the_lanes(megamul):
    report = megamul("report --workload karatsuba-encrypt -o a.html -o a.csv --json").json
    lanes = report["on_lanes"]
    assert (report["cycles"], lanes["cycles"], lanes["chip"]) == (109_371, 57_602, "fast")
    assert report["time_ms"] == pytest.approx(109_371 / report["clock_mhz"] / 1e3)
    assert report["pin_limited_time_ms"] > lanes["pin_limited_time_ms"] > lanes["time_ms"]
    assert report["core_mm2"] < report["die_mm2"] < lanes["die_mm2"] / 5
    assert report["energy_mj"] > 0 and 0 < report["unit_cost_usd"] < lanes["unit_cost_usd"]
    assert report["total_time_ms"] == pytest.approx(report["time_ms"] + report["host_time_ms"])
    assert report["warnings"][0].startswith("No chip has been made")
    assert "Accelerator or lanes" in Path("a.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("port_bits", "is_routed"), [(512, True), (256, False)])
def test_only_the_routed_size_has_the_layouts_clock_and_area(megamul, port_bits, is_routed):
    Path("chip.toml").write_text(f'version = 1\npreset = "fast"\nport_bits = {port_bits}\n')
    report = megamul("report --workload karatsuba-encrypt --config chip.toml --json").json
    layout = recorded()["karatsuba"]
    assert (report["clock_mhz"] == layout.clock_mhz) == is_routed
    assert (report["core_mm2"] == pytest.approx(layout.area_mm2, rel=0.001)) == is_routed
    assert any("has not been routed" in warning for warning in report["warnings"]) != is_routed


def test_the_port_chooses_the_split(megamul):
    splits = [KaratsubaConfig.for_port(64 << levels) for levels in range(5)]
    assert [(each.hardware_levels, each.port_bits, each.max_length) for each in splits] == [
        (levels, 64 << levels, 2560) for levels in range(5)
    ]
    assert megamul("generate --unit karatsuba --preset mini -o v --json").json["top"] == "megamul_karatsuba"
    assert "output [31:0] m_axis_data_tdata;" in Path("v/megamul_karatsuba.v").read_text()


def test_harden_writes_its_project(megamul, sky130):
    assert megamul("harden --block karatsuba --preset mini --export -o project").status == 0
    assert json.loads(Path("project/config.json").read_text())["DESIGN_NAME"] == "megamul_karatsuba"


def test_the_calibration_puts_each_cell_in_one_part(sky130):
    sizes = KaratsubaConfig.for_port(32)
    areas = {part: cells.area_um2 for part, cells in count_cells(sizes).items()}
    assert len(areas) == 6 and min(areas.values()) > 0
    assert sum(areas.values()) == pytest.approx(sum(synthesised(sizes).areas_um2().values()), abs=3)


def test_the_manuals_examples_run():
    page = (Path(__file__).parents[3] / "docs" / "reference" / "karatsuba.md").read_text(encoding="utf-8")
    encrypting, multiplying = re.findall(r"^```python\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    exec(encrypting + multiplying, {})
