"""Every cluster here is on loopback."""

import csv
import os
import socket
from ipaddress import ip_address
from pathlib import Path

import distributed
import psutil
import pytest

from layouts import layout
from megamul._report.basis import calibrate
from megamul._report.basis.calibration import read_calibration
from megamul._report.basis.inventory import inventory_of
from megamul._report.work.workload import find_workload
from megamul._sweep import cluster, point
from megamul._sweep.grid import default_grid
from megamul._sweep.limit import Limits, parse_limits
from megamul_rtl.config import PRESETS

PROGRAM = """\
import os, pathlib, signal
from megamul import Coprocessor
here = pathlib.Path(__file__).parent
with Coprocessor() as chip:
    lanes = chip.config.lanes
    with open(here / "runs", "a") as runs:
        print(lanes, os.getpid(), file=runs)
    {}
    chip.multiply(3**20_000, 5**15_000)
"""
SWEEP = "sweep --workload p.py --preset shuttle --json"


def write_program(*lines):
    Path("p.py").write_text(PROGRAM.format("\n    ".join(lines)))


def runs():
    """The lanes and the process of each run of the program."""
    return [tuple(map(int, line.split())) for line in Path("runs").read_text().splitlines()]


@pytest.fixture(autouse=True)
def own_points(tmp_path, monkeypatch):
    """Finished points go to the test's folder, while tools still come from the cache."""
    plain = point.Point._file
    monkeypatch.setattr(point.Point, "_file", property(lambda self: tmp_path / plain.fget(self).name))


@pytest.fixture
def no_cluster(monkeypatch):
    """Measures the points in this process, where stand-ins reach them."""

    def run_jobs(work, points, **options):
        return ((each, cluster._attempt(work, each, point.code_digest(), "")) for each in points)

    monkeypatch.setattr(cluster, "run_jobs", run_jobs)


def test_two_workers_of_which_one_is_killed(megamul):
    write_program(
        "if lanes == 2 and not (here / 'killed').exists():",
        "    (here / 'killed').touch(); os.kill(os.getpid(), signal.SIGKILL)",
        "assert lanes != 4, 'not four'",
    )
    here = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    workers = {
        name: {"cls": distributed.Nanny, "options": {**here, "nthreads": 1, "memory_limit": 0}}
        for name in "ab"
    }
    scheduler = {"cls": distributed.Scheduler, "options": {**here, "port": 0, "dashboard": False}}
    with distributed.SpecCluster(workers, scheduler) as own, distributed.Client(own) as client:
        client.wait_for_workers(2)
        result = megamul(f"{SWEEP} --lanes 1,2,4,8 --scheduler {own.scheduler_address}").json
    assert [each["config"]["lanes"] for each in result["points"]] == [1, 2, 8]
    (failure,) = result["failed"]
    assert (
        failure["chip"].startswith("4 lanes")
        and failure["cause"] == "p.py, line 10: AssertionError: not four"
    )
    killed, survivor = (process for lanes, process in runs() if lanes == 2)
    assert killed != survivor and os.getpid() not in (killed, survivor)


def test_the_local_cluster_listens_on_loopback_alone(megamul, monkeypatch):
    listening = []
    keep = point.Point.keep

    def look(self, measurement):
        for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
            listening.extend(c.laddr.ip for c in process.net_connections() if c.status == psutil.CONN_LISTEN)
        keep(self, measurement)

    monkeypatch.setattr(point.Point, "keep", look)
    write_program()
    assert len(megamul(f"{SWEEP} --lanes 1").json["points"]) == 1
    assert listening and all(ip_address(address).is_loopback for address in listening)


def test_finished_points_survive_an_interruption(megamul, no_cluster):
    write_program("if lanes == 4 and (here / 'interrupt').exists(): raise KeyboardInterrupt")
    Path("interrupt").touch()
    assert megamul(f"{SWEEP} --lanes 1,2,4,8").refusal == "interrupted"
    Path("interrupt").unlink()
    resumed = megamul(f"{SWEEP} --lanes 1,2,4,8").json
    assert [lanes for lanes, _ in runs()] == [1, 2, 4, 4, 8]
    fresh = megamul(f"{SWEEP} --lanes 1,2,4,8 --fresh").json
    assert (resumed["reused"], fresh["reused"]) == (2, 0)
    for each in (*resumed["points"], *fresh["points"]):
        assert each.pop("total_time_ms") == pytest.approx(each["time_ms"] + each.pop("host_time_ms"))
    assert resumed["points"] == fresh["points"]
    write_program("'changed'")
    assert megamul(f"{SWEEP} --lanes 1").json["reused"] == 0


def test_the_front_and_the_best_under_a_limit(megamul, no_cluster):
    write_program()
    line = f"{SWEEP} --lanes 1,4,16 --cache-words 1024,4096,1048576 --port-bits 32,256"
    result = megamul(f"{line} -o s.csv -o s.html").json
    points = [each for each in result["points"] if each["fits_reticle"]]
    assert (len(result["points"]), len(points)) == (18, 12)
    for each in points:
        beaten = any(o["die_mm2"] < each["die_mm2"] and o["time_ms"] <= each["time_ms"] for o in points)
        assert each["on_front"] != beaten
    assert Path("s.html").read_text(encoding="utf-8").count("<circle") == 18 + 1
    with Path("s.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [int(row["cycles"]) for row in csv.DictReader(file)] == [p["cycles"] for p in result["points"]]

    def best(*limits):
        return megamul(line, *(f"--limit={limit}" for limit in limits)).json["best"]

    small = [each for each in points if each["die_mm2"] <= 15]
    assert best("≤ 15 mm²") == min(small, key=lambda each: each["time_ms"])
    quick = [each for each in points if each["time_ms"] <= 0.2]
    assert best("≤ 0.2 ms") == min(quick, key=lambda each: each["die_mm2"])
    assert 0 < len(small) < 12 and 0 < len(quick) < 12
    assert best("15 mm2", "1 us") is None


def test_the_summary_has_the_host_and_the_software(megamul, no_cluster):
    summary = megamul("sweep --lanes 32").out  # not routed, so its bumps are not laid out
    rows = (
        "Time, core only",
        "Host ",
        "Chip and host ",
        "Software ",
        "Caution: No chip",
        "Caution: A wire-bond",
    )
    assert [row for row in rows if f"\n{row}" not in summary] == []


def test_narrow_chips_against_a_wide_one(megamul, no_cluster):
    write_program()
    result = megamul(f"{SWEEP} --lanes 2,8").json
    narrow, wide = result["points"]
    assert result["narrow_against_wide"] == [
        {"chips": 1, "lanes": 8, "die_mm2": wide["die_mm2"], "time_ms": pytest.approx(wide["time_ms"])},
        {
            "chips": 4,
            "lanes": 2,
            "die_mm2": 4 * narrow["die_mm2"],
            "time_ms": pytest.approx(narrow["time_ms"] / 4),
        },
    ]


def test_moduli_and_combinations_that_are_no_chip(megamul, no_cluster):
    write_program()
    result = megamul(f"{SWEEP} --moduli solinas,any --cache-words 512,1024").json
    _, plain, general = result["points"]
    assert general["config"]["moduli"] == "any" and general["die_mm2"] > plain["die_mm2"]
    assert [each["chip"] for each in result["failed"]] == ["cache_words = 512, moduli = any"]


@pytest.mark.slow
def test_both_datapaths_in_one_sweep(megamul, no_cluster):
    write_program()
    result = megamul(f"{SWEEP} --datapath radix2,high_radix --cache-words 4096,6144").json
    *_, radix2, high_radix = result["points"]
    assert high_radix["config"] == radix2["config"] | {"datapath": "high_radix"}
    assert high_radix["cycles"] < radix2["cycles"] and high_radix["die_mm2"] > radix2["die_mm2"]
    assert [each["chip"] for each in result["failed"]] == ["cache_words = 4096, datapath = high_radix"]


@pytest.mark.parametrize(("preset", "points"), [("fast", 105), ("turbo", 33)])
def test_the_default_points_suit_the_datapath(preset, points):
    grid = default_grid(PRESETS[preset])
    assert (len(grid.configs), grid.impossible) == (points, {}) and PRESETS[preset] in grid.configs


def test_synthesis_agrees_with_the_estimate_within_a_tenth(sky130):
    """On today's RTL, so this fails when the calibration has fallen too far behind."""
    mini = PRESETS["mini"]
    synthesised = point.Point(find_workload("multiply"), mini, "synth").measure().synthesised
    estimated = read_calibration().estimate(mini, inventory_of(mini).bits)
    areas = [sum(cells.area_um2 for cells in parts.values()) for parts in (estimated, synthesised)]
    assert areas[0] == pytest.approx(areas[1], rel=0.1)


def test_harden_with_a_stand_in_for_the_flow(megamul, no_cluster, monkeypatch):
    class Layout:
        def __init__(self, config, threads):
            self.result = layout("chip", config, area_mm2=7.5, cells_mm2=0.5, tt=97, ss=49, macros=8)

        def require_signed_off(self):
            if self.result.config["lanes"] == 2:
                raise RuntimeError("chip is not signed off")

    monkeypatch.setattr(calibrate, "synthesise_chip", lambda config: read_calibration().held_out[0])
    monkeypatch.setattr(point, "build_block", lambda name, config: config)
    monkeypatch.setattr(point.harden, "harden", Layout)
    write_program()
    result = megamul(f"{SWEEP} --lanes 1,2,32 --fidelity harden").json
    (only,) = result["points"]
    assert (only["core_mm2"], only["clock_mhz"], only["slow_clock_mhz"]) == (7.5, 97, 49)
    assert only["basis"]["core_mm2"] == only["basis"]["time_ms"] == "measured"
    unsigned, too_large = (each["cause"] for each in result["failed"])
    assert unsigned == "chip is not signed off" and "at most 16 lanes" in too_large


def test_a_sweep_in_which_every_point_fails(megamul, no_cluster):
    write_program("1 / 0")
    assert (
        "every point failed; the first: p.py, line 8: ZeroDivisionError"
        in megamul(f"{SWEEP} --lanes 1,2").refusal
    )


def test_a_scheduler_that_does_not_answer(megamul, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        assert (
            f"cannot reach a Dask scheduler at {address}" in megamul(f"sweep --scheduler {address}").refusal
        )


@pytest.mark.parametrize(
    ("text", "limits"),
    [
        ("≤ 10 mm²", Limits(mm2=10)),
        ("<=10mm^2", Limits(mm2=10)),
        ("1.5\N{NO-BREAK SPACE}cm2", Limits(mm2=150)),
        ("< 1 ms", Limits(seconds=1e-3)),
        ("500 \N{MICRO SIGN}s", Limits(seconds=5e-4)),
        (".5s", Limits(seconds=0.5)),
    ],
)
def test_limits_as_people_write_them(text, limits):
    assert parse_limits([text]) == limits


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--limit 10", "'10' is not a limit such as"),
        ("--limit 1,5ms", "'1,5ms' is not a limit such as"),
        ("--limit >=1ms", "is not a limit such as"),
        ("--limit 0ms", "must be above zero"),
        ("--lanes 4,5", "lanes must be a power of two from 1 to 64, not 5"),
        ("--lanes 4;8", "is not a list such as 4,16,64"),
        ("--datapath radix4", "datapath must be"),
        ("--moduli prime", "moduli must be"),
        ("--lanes 64 --cache-words 64", "no point of the sweep is a chip"),
        ("--fidelity synth", "takes long for each point"),
        ("--workers 2 --scheduler tcp://127.0.0.1:1", "--workers is for the local cluster"),
    ],
)
def test_bad_options(megamul, options, cause):
    assert cause in megamul(f"sweep {options}").refusal
