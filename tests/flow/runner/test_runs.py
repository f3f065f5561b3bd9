"""A run is interrupted, changed and killed."""

import dataclasses
import json
import subprocess
import sys
import time

import psutil
import pytest

from megamul_flow.block import build_block
from megamul_flow.project import write_project
from megamul_flow.run import FlowError, run_steps
from megamul_flow.synthesis import synthesise
from megamul_flow.toolset import Toolset
from megamul_rtl.config import PRESETS

CALLER = """
import pathlib, sys
from megamul_flow.run import run_steps
from megamul_flow.toolset import Toolset
run_steps(pathlib.Path(sys.argv[1]), Toolset(["openroad"]), threads=1, progress=print, place_only=True)
"""

pytestmark = pytest.mark.xdist_group("layout")


@pytest.fixture
def folder(sky130, tmp_path):
    block = build_block("sub_cache", dataclasses.replace(PRESETS["mini"], cache_words=64))
    write_project(block, synthesise(block), tmp_path / "a run" / "project")
    return tmp_path / "a run"


def test_a_run_resumes_and_redoes_only_what_a_change_touches(folder):
    def reused(until, progress=lambda *step: None):
        return [
            step.reused for step in run_steps(folder, Toolset(), threads=1, progress=progress, until=until)
        ]

    def interrupt(number, total, title):
        if number == 3:
            raise KeyboardInterrupt

    def change(**settings):
        config = folder / "project" / "config.json"
        config.write_text(json.dumps(json.loads(config.read_text()) | settings))

    with pytest.raises(KeyboardInterrupt):
        reused("OpenROAD.CutRows", interrupt)
    assert reused("OpenROAD.CutRows") == [True, True, False]
    change(FP_MACRO_VERTICAL_HALO=12)
    assert reused("OpenROAD.CutRows") == [True, True, False]
    change(CORE_AREA=[0, 0, 1, 1])
    with pytest.raises(FlowError, match=r"OpenROAD.Floorplan failed: .+ \(see .+floorplan.log\)"):
        reused("OpenROAD.CutRows")


def test_the_runner_and_its_tool_end_when_their_caller_is_killed(folder, tmp_path, monkeypatch):
    started = tmp_path / "started"
    tool = tmp_path / "openroad"
    tool.write_text(f'#!/bin/sh\n[ "$1" = -version ] && exec echo 1\ntouch "{started}"\nexec sleep 600\n')
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")

    with subprocess.Popen([sys.executable, "-c", CALLER, folder]) as caller:
        while not started.exists():
            assert caller.poll() is None
            time.sleep(0.1)
        descendants = psutil.Process(caller.pid).children(recursive=True)
        caller.kill()
    _, left = psutil.wait_procs(descendants, timeout=30)
    survivors = [process for process in left if process.status() != psutil.STATUS_ZOMBIE]
    for process in survivors:
        process.kill()
    assert len(descendants) >= 2
    assert not survivors
