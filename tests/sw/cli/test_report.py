import csv
import json
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pytest

from megamul import Coprocessor
from megamul._cli import run
from megamul._report.basis.evidence import gather_evidence
from megamul._report.page.document import spell
from megamul._report.work.workload import find_workload
from megamul_rtl.config import PRESETS

EXAMPLES = Path(__file__).parents[3] / "examples"
KEYS = ("die_mm2", "clock_mhz", "cycles", "time_ms", "energy_mj", "unit_cost_usd")
MARKUP = "=1+1<img src=x>&amp;|*"

PROGRAM = """\
import sys
from megamul import Coprocessor
if __name__ == "__main__":
    for _ in range(2):
        with Coprocessor("mini") as chip:
            print(chip.multiply(3**900, 5**700) == 3**900 * 5**700, sys.argv)
"""


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    """The default report in each format, made with no PDK."""
    folder = tmp_path_factory.mktemp("report")
    files = {suffix: folder / f"report.{suffix}" for suffix in ("html", "json", "md", "csv")}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PDK_ROOT", str(folder))
        assert run(["report", *(f"--output={file}" for file in files.values())]) == 0
    return files


@pytest.fixture(scope="module")
def data(default):
    return json.loads(default["json"].read_text())


def cells(data, table, column):
    found = (f for f in data["figures"] if f["table"].startswith(table) and f["column"] == column)
    return {figure["row"]: figure["value"] for figure in found}


def test_the_headline_is_consistent(data):
    assert all(
        data[key] > 0 and data["ranges"][key][0] <= data[key] <= data["ranges"][key][1] for key in KEYS
    )
    assert (data["chip"], data["backend"], data["basis"]["cycles"]) == ("fast", "model", "measured")
    routed = gather_evidence().layout_of(PRESETS["fast"])
    assert data["basis"]["core_mm2"] == ("measured" if routed else "scaled")
    assert data["time_ms"] == pytest.approx(data["cycles"] / data["clock_mhz"] / 1e3)
    assert data["pin_limited_time_ms"] > data["time_ms"]
    *blocks, die = cells(data, "Area by block", "On the die").items()
    assert [name for name, _ in blocks] == ["cache", "lanes", "routing", "control", "port", "pads"]
    assert sum(area for _, area in blocks) == pytest.approx(die[1]) == data["die_mm2"]
    *parts, whole = cells(data, "Cycles", "Cycles").values()
    assert sum(parts) == whole == data["cycles"]


def test_the_host_and_the_fastest_software_stand_beside_the_chip(data):
    assert data["total_time_ms"] == pytest.approx(data["time_ms"] + data["host_time_ms"])
    (gmp, gmp_ms), (flint, _) = data["software_time_ms"].items()
    leads = cells(data, "Where we win", "Ours, core and host")
    assert leads[f"{gmp}, one core here"] == pytest.approx(gmp_ms / data["total_time_ms"])
    assert leads["FLINT 3.5's fft_small, on another machine"] == pytest.approx(1.7 / data["total_time_ms"])
    assert flint.startswith("FLINT") and f"{flint}, one core here" in cells(data, "Table 5", "product")


def test_every_format_says_that_no_chip_exists_and_what_its_clock_needs(default, data):
    assert (data["package"], data["basis"]["clock_mhz"]) == ("flip-chip", "measured")
    assert data["wire_bond_clock_mhz"] <= data["slow_clock_mhz"]
    for file in default.values():
        assert "No chip has been made" in file.read_text(encoding="utf-8")
    assert "needs supply bumps" in default["html"].read_text(encoding="utf-8")


def test_a_chip_whose_bumps_have_no_layout_gets_a_warning_and_a_scaled_clock(megamul):
    files = [f"report.{suffix}" for suffix in ("html", "json", "md", "csv")]
    report = megamul(f"report --preset fhe --json -o {' -o '.join(files)}").json
    assert (report["package"], report["basis"]["clock_mhz"]) == ("flip-chip", "scaled")
    for file in files:
        assert "A wire-bonded package cannot feed" in Path(file).read_text(encoding="utf-8")


def test_the_papers_tables_follow_from_its_formulas(data):
    *steps, whole, _ = cells(data, "Table 2", "The paper").values()
    assert sum(steps) == whole == 5_160_960
    *steps, whole, fast = cells(data, "Table 2", "Ours").values()
    assert all(steps) and sum(steps) == whole > fast == cells(data, "Table 3", "Ours")["4"]
    assert [int(10 * n) for n in cells(data, "Table 3", "per N").values()] == [525, 327, 228, 179, 154]
    assert [int(n) for n in cells(data, "Table 3", "m × cycles").values()] == [210, 262, 366, 574, 990]
    printed = {
        "product": 7.74e-3,
        "Barrett reduction": 15.4e-3,
        "decrypt": 23.2e-3,
        "encrypt": 2.09,
        "recrypt": 31.4,
    }
    for column, seconds in printed.items():
        assert cells(data, "Table 5", column)["the paper, m = 4"] == pytest.approx(seconds, rel=0.006)


@pytest.mark.slow
def test_the_second_datapath_rests_on_its_own_layout(megamul, data):
    turbo = megamul("report --preset turbo --json").json
    assert turbo["cycles"] == megamul("bench multiply --preset turbo --json").json["multiply"]["cycles"]
    measured = {key for key, basis in turbo["basis"].items() if basis == "measured"}
    assert measured == {"core_mm2", "clock_mhz", "slow_clock_mhz", "cycles", "time_ms"}
    assert turbo["package"] == "flip-chip"
    assert turbo["time_ms"] < data["time_ms"] / 5 and turbo["die_mm2"] > data["die_mm2"]
    assert cells(data, "The same work on other chips", "Cycles")["turbo"] == turbo["cycles"]


def test_a_loss_is_shown(default, data):
    assert cells(data, "Where we win", "Ours, in its package")["low-complexity ASIC"] < 1
    assert re.search(r'loses">[\d.]+× slower', default["html"].read_text(encoding="utf-8"))


def test_the_other_formats_hold_the_same_figures(default, data):
    with default["csv"].open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["value"]]
    assert [float(row["value"]) for row in rows] == [f["value"] for f in data["figures"] if "value" in f]
    assert {row["basis"] for row in rows} == {"measured", "scaled", "assumed", "published"}
    assert f"| all | {data['cycles']:,} (measured) |" in default["md"].read_text(encoding="utf-8")


def test_the_page_stands_alone(default):
    assert not re.search(r"src=|href=|url\(|@import|<script", default["html"].read_text(encoding="utf-8"))


def test_the_page_opens_in_chromium(default, data, tmp_path):
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("needs chromium on PATH")
    # The page forbids scripts, so a copy carries one that asks the browser how it was laid out.
    probe = """<script>
    const clipped = [...document.querySelectorAll("svg text")].filter(text => {
        const inner = text.getBoundingClientRect(), outer = text.closest("svg").getBoundingClientRect();
        return inner.left < outer.left - 2 || inner.right > outer.right + 2;
    });
    document.body.textContent = "LAYOUT" + JSON.stringify({
        charts: [...document.querySelectorAll("svg")].map(svg => svg.getBBox().height),
        overflow: [document.documentElement, ...document.querySelectorAll(".table")]
            .filter(box => box.scrollWidth > box.clientWidth).length,
        clipped: clipped.map(text => text.textContent),
        die: document.querySelector(".highlights strong").innerText,
        banner: getComputedStyle(document.querySelector("header")).backgroundColor,
    }) + "LAYOUT";
    </script></body>"""
    page = re.sub(r"<meta http-equiv.*", "", default["html"].read_text(encoding="utf-8"))
    (tmp_path / "page.html").write_text(page.replace("</body>", probe), encoding="utf-8")
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--window-size=1280,900", "--dump-dom"]
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command = [chromium, *flags, *offline, f"--user-data-dir={tmp_path}/profile", tmp_path / "page.html"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True, timeout=600).stdout
    layout = json.loads(shown.split("LAYOUT")[1])
    assert len(layout["charts"]) == 4 and min(layout["charts"]) > 100
    assert (layout["overflow"], layout["clipped"]) == (0, [])
    assert (layout["die"], layout["banner"]) == (spell(data["die_mm2"], "mm²"), "rgb(20, 40, 75)")


def test_a_program_is_priced_as_it_stands_and_its_name_stays_text(megamul):
    name = f"{MARKUP}.py"
    Path(name).write_text(PROGRAM.replace("\n", "\r\n"), encoding="utf-8-sig")
    Path("a.toml").write_text(
        f'[slots."{MARKUP}"]\nwidth_um = 1\nheight_um = 1\nprice = 1\nsource = "{MARKUP}"'
    )
    result = megamul("report --json -o r.html -o r.csv -o r.md --assumptions a.toml --workload", name)
    with Coprocessor("mini", backend="model") as chip:
        chip.multiply(3**900, 5**700)
    assert (result.json["chip"], result.json["cycles"]) == ("mini", 2 * chip.cycles)
    assert result.err == f"True {[name]}\n" * 2

    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, attributes: tags.append(tag), texts.append
    parser.feed(Path("r.html").read_text(encoding="utf-8"))
    assert "img" not in tags and f"{name} on mini" in texts and MARKUP in texts
    with Path("r.csv").open(encoding="utf-8-sig", newline="") as file:
        fields = [field for row in csv.reader(file) for field in row if MARKUP in field]
    assert fields and all(field.startswith("'=") for field in fields)
    assert not re.search(r"(?<!\\)<img", Path("r.md").read_text(encoding="utf-8"))


def test_options_change_the_programs_chip_and_a_huge_die_is_flagged(megamul):
    Path("p.py").write_text(PROGRAM)
    Path("huge.toml").write_text("cache_words = 1048576")
    summary = megamul("report --workload p.py --lanes 2 --config huge.toml").out
    assert all(f"\n{row}" in summary for row in ("Host ", "Chip and host ", "Caution: No chip has been made"))
    assert "2 lanes, 1,048,576 words, 32-bit port" in summary
    assert "is larger than the 26 × 33 mm reticle" in summary
    assert "is larger than the 26 × 33 mm reticle" in Path("build/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["factorial.py", "repeated_squaring.py", "ring_product.py"])
def test_the_examples_run(name):
    assert find_workload(str(EXAMPLES / name)).run(lambda own: own).activity.compute_cycles > 1000


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("def f():\n    return 1 / 0\nf()", "p.py, line 2: ZeroDivisionError: division by zero"),
        ("\nif", "p.py, line 2: SyntaxError: invalid syntax"),
        ("import sys; sys.exit(3)", "p.py, line 1: exited with 3"),
        ("import megamul; megamul.Coprocessor('mni')", "p.py, line 1: ConfigError: unknown preset 'mni'"),
        ("", "p.py: the program gave no work to a megamul.Coprocessor"),
        (
            "import megamul\nfor name in 'mini', 'fast': megamul.Coprocessor(name).multiply(3, 5)",
            "p.py: the program uses both mini and fast",
        ),
    ],
)
def test_a_failing_program_is_named_and_the_last_report_stays(megamul, program, cause):
    Path("p.py").write_text(program)
    Path("r.html").write_text("the last report")
    assert megamul("report --workload p.py -o r.html").refusal.startswith(cause)
    assert Path("r.html").read_text() == "the last report"
    assert sorted(path.name for path in Path().iterdir()) == ["p.py", "r.html"]
    assert Coprocessor("mini").backend == "rtl"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--workload multipy", "unknown workload 'multipy'; did you mean 'multiply'?"),
        ("--workload absent.py", "absent.py: No such file or directory"),
        ("-o r.pdf", "r.pdf: the name must end in one of .html, .md, .csv, .json"),
        ("-o absent/r.html", "absent/r.html: No such file or directory"),
        ("--volume -1", "volume must not be negative"),
        ("--pin-rate 0", "pin_mbps must be from"),
        ("--lanes 3", "lanes must be a power of two"),
    ],
)
def test_bad_options(megamul, options, cause):
    assert megamul(f"report {options}").refusal.startswith(cause)


def test_the_shown_assumptions_are_a_file_to_edit(megamul):
    Path("mine.toml").write_text(
        megamul("report --show-assumptions").out.replace("[1200, 1600]", "-1"), "utf-8"
    )
    assert (
        megamul("report --assumptions mine.toml").refusal
        == "mine.toml: wafer_usd must not be negative, and is -1"
    )
