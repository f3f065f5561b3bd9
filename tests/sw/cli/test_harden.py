"""The command, with stand-ins for the RTL and the tools. The run folders and their locks are real."""

import dataclasses
import json
import subprocess
import threading
from pathlib import Path
from types import SimpleNamespace

import distributed
import psutil
import pytest

from layouts import layout
from megamul._cli import _harden_job
from megamul._sweep.cluster import run_jobs
from megamul_flow import block, harden, project, result, signoff, synthesis
from megamul_flow.run import FinishedStep, FlowError
from megamul_rtl.export import Design
from megamul_sram import sub_cache


@pytest.fixture
def flow(tmp_path, monkeypatch):
    """``routed`` lists the blocks that were not found done. A block's hook runs in place of its steps."""
    flow = SimpleNamespace(routed=[], hooks={}, violations={}, results=tmp_path / "results")

    def export_unit(name, config):
        return Design(f"megamul_{name}", {f"{sub_cache.MODULE}.v": ""} if name in ("chip", "tile") else {})

    def run_steps(folder, toolset, *, progress, **options):
        name = folder.name.partition("-")[0]
        progress(1, 1, "Routing")
        if not (folder / "gds").exists():
            flow.routed.append(name)
            flow.hooks.get(name, lambda: None)()
            (folder / "gds").write_text(name)
        return [FinishedStep("Megamul.DRC", "DRC", folder, False, 0, 0, 0)]

    def measure(block, synthesis, steps, tools, threads, tile):
        found = flow.violations.get(block.name, {})
        plain = layout(block.name, block.config, area_mm2=3, cells_mm2=1, tt=140, ss=70, **found)
        clocks = {"clock_mhz": 101.0, "slow_clock_mhz": 60.5}
        borders = {"border_slack_ns": {"setup": 0.5, "hold": 0.25}} if tile else {}
        return plain.model_copy(update={"top": block.rtl.top, "tile": tile, **clocks, **borders})

    flow.results.mkdir()
    monkeypatch.setenv("MEGAMUL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(result, "RECORDED", flow.results)
    monkeypatch.setattr(block, "export_unit", export_unit)
    monkeypatch.setattr(sub_cache, "with_macros", lambda files, plan: files)
    monkeypatch.setattr(harden.library, "require_files", lambda: None)
    monkeypatch.setattr(harden.tools, "magic_problem", lambda: None)
    monkeypatch.setattr(harden, "Toolset", lambda native: SimpleNamespace(versions={}))
    monkeypatch.setattr(harden, "synthesise", lambda block: SimpleNamespace(instances={}))
    for step in ("write_project", "write_tile", "write_chip"):
        monkeypatch.setattr(harden, step, lambda *arguments: None)
    monkeypatch.setattr(harden, "run_steps", run_steps)
    monkeypatch.setattr(harden, "checks_of", lambda *arguments, **options: [])
    monkeypatch.setattr(signoff, "measure", measure)
    views = property(lambda self: {f"{self.result.top}.gds": self.steps[0].folder / "gds"})
    monkeypatch.setattr(harden.RoutedLayout, "views", views)
    return flow


@pytest.fixture(scope="module")
def on_workers():
    """Three workers on loopback. They are threads of this process, where stand-ins reach them."""
    here = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    workers = {
        name: {"cls": distributed.Worker, "options": {**here, "nthreads": 1, "memory_limit": 0}}
        for name in "abc"
    }
    scheduler = {"cls": distributed.Scheduler, "options": {**here, "port": 0, "dashboard": False}}
    with distributed.SpecCluster(workers, scheduler) as cluster:
        yield f"harden --scheduler {cluster.scheduler_address}"


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in Path(folder).rglob("*") if path.is_file())


def test_a_chip_of_tiles_shows_both_levels(megamul, flow):
    table = " ".join(megamul("harden --preset shuttle --record").out.split())
    assert "clock 101 MHz typical, 60.5 MHz slow" in table
    assert "each of 2 tiles 1000 × 3000 µm, 3.000 mm²; 140 MHz typical" in table
    assert "slack at their borders 0.50 ns setup, 0.25 ns hold" in table
    assert files("build/shuttle") == [
        *("megamul_chip.gds", "result.json", "tile/megamul_tile.gds", "tile/result.json")
    ]
    assert result.read_result(flow.results / "shuttle.json").tile.block == "tile"


def test_a_tile_is_recorded_under_its_presets_name(megamul, flow):
    printed = megamul("harden --preset fhe --block tile --record --json").json
    assert (printed["gds"], printed["signed_off"], printed["drc"]) == ("build/tile/megamul_tile.gds", True, 0)
    assert files(flow.results) == ["fhe_tile.json"]


def test_blocks_run_side_by_side_and_a_chip_waits_for_its_tile(megamul, flow, on_workers, monkeypatch):
    all_started = threading.Barrier(3, timeout=60)

    def join_then_harden(block, **options):
        if block.tile:
            all_started.wait()
        return harden.harden(block, **options)

    monkeypatch.setattr(_harden_job, "harden", join_then_harden)
    flow.hooks["lane"] = all_started.wait
    flow.hooks["tile"] = lambda: (all_started.wait(), threading.Event().wait(0.3))
    done = megamul(
        f"{on_workers} --preset shuttle --block chip --block tile --block lane --record -o out --json"
    )
    assert done.json["failed"] == {} and "lane [ 1/1] Routing" in done.err
    assert sorted(flow.routed[:2]) == ["lane", "tile"] and flow.routed[2:] == ["chip"]
    assert {name: Path(each["gds"]).read_text() for name, each in done.json["blocks"].items()} == {
        name: name for name in flow.routed
    }
    assert sorted(path.name for path in Path("out").iterdir()) == ["lane", "shuttle", "tile"]
    assert files(flow.results) == ["lane.json", "shuttle.json", "shuttle_tile.json"]


def test_blocks_that_fail_do_not_stop_the_others(megamul, flow, on_workers):
    def crash():
        raise FlowError("Megamul.Route failed")

    flow.hooks["shoup"], flow.violations["barrett"] = crash, {"drc": 4}
    done = megamul(
        f"{on_workers} --block shoup --block barrett --block multiplier --block lane --record --json"
    )
    printed = json.loads(done.raw)
    assert done.status == 1 and "shoup: Megamul.Route failed" in done.err.splitlines()[-1]
    assert sorted(printed["failed"]) == ["barrett", "shoup"]
    assert "found 4 design-rule violations" in printed["failed"]["barrett"]
    signed_off = {name: each["signed_off"] for name, each in printed["blocks"].items()}
    assert signed_off == {"barrett": False, "multiplier": True, "lane": True}
    assert sorted(path.name for path in Path("build").iterdir()) == ["lane", "multiplier"]
    assert files(flow.results) == ["lane.json", "multiplier.json"]


def test_one_block_on_a_worker_prints_what_it_prints_here(megamul, flow, on_workers):
    flow.hooks["lane"] = distributed.get_worker  # which raises anywhere else
    assert megamul(f"{on_workers} --block lane --json").json == megamul("harden --block lane --json").json


def test_a_worker_with_a_cache_of_its_own_is_found_out(megamul, flow, on_workers, monkeypatch):
    megamul("harden --block lane -o earlier")  # which must not pass for the worker's layout

    def elsewhere(block, **options):
        found = harden.harden(block, **options)
        return dataclasses.replace(found, result=found.result.model_copy(update={"area_mm2": 2}))

    monkeypatch.setattr(_harden_job, "harden", elsewhere)
    done = megamul(f"{on_workers} --block lane --record")
    assert done.status == 1 and done.err.endswith("cache; workers must share that folder\n")
    assert files(flow.results) == [] and not Path("build").exists()


def test_several_blocks_start_a_local_cluster(megamul, tmp_path, monkeypatch):
    """Stand-ins do not reach its worker, which gets as far as looking for the PDK."""
    monkeypatch.setattr(block, "export_unit", lambda name, config: Design(name, {}))
    monkeypatch.setenv("PDK_ROOT", str(tmp_path))
    failed = json.loads(megamul("harden --block lane --block shoup --workers 1 --json").raw)["failed"]
    assert list(failed) == ["lane", "shoup"] and all("set PDK_ROOT" in cause for cause in failed.values())


def test_a_local_workers_tools_end_with_it():
    def start_tool(seconds, note):
        return subprocess.Popen(["sleep", seconds]).pid

    for _, pid in run_jobs(start_tool, ["60"], scheduler=None, workers=1, note=print):
        tool = psutil.Process(pid)
    assert not tool.is_running() or tool.status() == psutil.STATUS_ZOMBIE


def test_a_tile_and_a_chip_of_one_lane_export(megamul, flow, monkeypatch):
    monkeypatch.setattr(synthesis, "synthesise", lambda block: None)
    monkeypatch.setattr(project, "write_project", lambda block, _, folder: (folder / "config.json").touch())
    assert megamul("harden --preset mini --export --json").json == {"project": "build/mini/config.json"}
    assert megamul("harden --preset fast --block tile --block lane --export").status == 0
    assert files("build") == ["lane/config.json", "mini/config.json", "tile/config.json"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--preset shuttle --export", "a chip of tiles is no plain LibreLane project"),
        ("--block tile --lanes 32 --record", "for a chip or a tile a preset as it is"),
        ("--block lane --block lame", "there is no block 'lame'"),
        ("--block lane --export --workers 2", "cannot go with --workers"),
        ("--workers 2 --scheduler tcp://127.0.0.1:1", "--workers is for the local cluster"),
        ("--block lane --block shoup -o results/file/out", "Not a directory"),
    ],
)
def test_bad_options(megamul, flow, options, cause):
    (flow.results / "file").touch()
    assert cause in megamul(f"harden {options}").refusal
    assert flow.routed == []
