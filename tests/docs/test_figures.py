"""The README's figures, and those that one page quotes from another, agree with where they come from."""

import json
import re
from decimal import Decimal
from pathlib import Path

import pytest

from megamul import MAX_OPERAND_BITS
from megamul._cli import run

ROOT = Path(__file__).parents[2]
BENCHMARKS = "docs/reference/benchmarks.md"


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def result(name):
    return json.loads(text(f"openlane/megamul_flow/results/{name}.json"))


def after(page, words):
    """The numbers that follow ``words``, up to the end of their line."""
    (rest,) = re.findall(rf"{re.escape(words)}(.*)", text(page))
    return [Decimal(number.replace(",", "")) for number in re.findall(r"\d[\d,]*(?:\.\d+)?", rest)]


def rounded(printed):
    """Equal to the values that round to those printed."""
    return [pytest.approx(float(number), abs=0.5001 * 10 ** number.as_tuple().exponent) for number in printed]


@pytest.fixture
def megamul(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def invoke(line):
        assert run([*line.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return invoke


def test_cycles_by_lanes(megamul):
    by_lanes = megamul("bench multiply --compare-lanes 4,16,64")["multiply"]["by_lanes"]
    for lanes, row in {
        "4": "| `paper`: 4 lanes |",
        "16": "| `fast`: 16 lanes |",
        "64": "with 64 lanes |",
    }.items():
        ours = by_lanes[lanes]
        assert after("README.md", row) == [ours["cycles"], ours["published"][0]["cycles"]]


def test_turbo(megamul):
    """The host's time varies from run to run, so it is held only against the page that gives its method."""
    bench = megamul("bench multiply --preset turbo")["multiply"]
    assert after("README.md", "which `make` runs |") == [bench["cycles"]]
    chip, host, both, gmp = after("README.md", "| `turbo`, end to end |")
    assert rounded([chip]) == [1000 * bench["chip_seconds"]]
    assert rounded([both]) == [float(chip + host)]
    assert [host, gmp] == after(BENCHMARKS, "| the product above, on `turbo` |")[2:4]


@pytest.mark.parametrize("preset", ["turbo", "fast", "shuttle"])
def test_the_routed_chips(megamul, preset):
    report = megamul(f"report --preset {preset}")
    keys = ("time_ms", "clock_mhz", "slow_clock_mhz", "core_mm2", "energy_mj", "million_operations_usd")
    assert rounded(after("README.md", f"`{preset}`, signed off whole")) == [report[key] for key in keys]
    assert report["core_mm2"] == pytest.approx(result(preset)["area_mm2"], rel=0.001)
    if words := {"turbo": "through 128 data pins |", "fast": "through 128 pins, `fast` takes"}.get(preset):
        assert rounded(after("README.md", words)) == [report["pin_limited_time_ms"]]
    clocks = ("clock_mhz", "slow_clock_mhz")
    assert [report[key] for key in clocks] == [result(preset)[key] for key in clocks]


def test_the_routed_accelerator(megamul):
    report, layout = megamul("report --workload karatsuba-encrypt"), result("karatsuba")
    assert rounded(after("docs/reference/karatsuba.md", "**the job takes")[:2]) == [
        1000 * report["time_ms"],
        layout["clock_mhz"],
    ]


def test_the_examples_use_the_clocks_of_the_reports(megamul):
    (hertz,) = re.findall(r"CLOCK_HZ = (\S+)", text("examples/encrypted_inference.py"))
    (megahertz,) = re.findall(r'"--clock-mhz".*default=(\d+)', text("examples/pi.py"))
    assert float(hertz) == 1e6 * megamul("report --preset fhe")["clock_mhz"]
    assert int(megahertz) == round(megamul("report --preset turbo")["clock_mhz"])


def test_the_peers_and_the_limit():
    for ours, theirs in {
        "on one core of an AMD EPYC |": "| GMP 6.3.0 |",
        "on that core |": "| FLINT 3.5's `fft_small` |",
        "| Doröz et al., in 90 nm |": "4 multipliers:",
        "that we found, in 90 nm |": "a peer in 90 nm:",
    }.items():
        assert after("README.md", ours) == after(BENCHMARKS, theirs)[:1]
    assert after("README.md", "Operands have at most") == [MAX_OPERAND_BITS]


def test_figures_that_pages_quote_from_the_layouts():
    fast, lane = result("fast"), result("lane")["fmax_mhz"]["tt"]
    quoted = {
        ("design/architecture.md", "most of the die, which is"): [side / 1000 for side in fast["die_um"]],
        ("design/arithmetic.md", "The routed lane reaches"): [lane],
        ("design/modular-multipliers.md", "| 0.091 |"): [lane],
        ("design/modular-multipliers.md", "placed;"): [result("lightweight_barrett")["fmax_mhz"]["tt"]],
        ("guides/tape-out.md", "it draws"): [fast["power_w"]],
    }
    for (page, words), values in quoted.items():
        assert rounded(after(f"docs/{page}", words)[: len(values)]) == values, page


def test_the_comparison_repeats_the_pages_that_it_links_to():
    rows = re.findall(r"^\|.*\*\*[\d,]+\*\*.*$", text(BENCHMARKS), re.MULTILINE)
    assert len(rows) > 3
    for row in rows:
        theirs, ours, ratio = re.search(r"([\d,]+) \| \*\*([\d,]+)\*\* \| ([\d.]+)×", row).groups()
        assert rounded([Decimal(ratio)]) == [int(theirs.replace(",", "")) / int(ours.replace(",", ""))], row
        link = re.search(r"\]\(([^)#]+)", row)
        assert f" {ours} " in text(Path(BENCHMARKS).parent / link[1] if link else "README.md"), row
