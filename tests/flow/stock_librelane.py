"""An exported lane, through LibreLane's Classic flow to its end. pytest collects this only when it is named.

It needs klayout, ruby and netgen on PATH. With ``-s`` it prints the manual's figures.
"""

import json
import re
import shlex
import subprocess
from pathlib import Path

from megamul._cli import run
from megamul_flow.toolset import Toolset
from megamul_pdk import library, precheck
from megamul_pdk.environment import Wheel
from megamul_pdk.openroad import LAYOUT
from megamul_pdk.tools import YOSYS

_PYOSYS = Wheel("pyosys", "0.69", ("--python-version", "3.12"))

# LibreLane starts `yosys -y SCRIPT ... -- ARGUMENTS`, and conda-forge's Yosys has no Python.
_YOSYS = """#!/bin/sh
script=$2
while [ "$1" != -- ]; do shift; done
shift
PYTHONPATH={module}:$PYTHONPATH exec {python} "$script" "$@"
"""


def librelane(folder, *options):
    variables, python = Toolset(["netgen"]).variables(folder / "bin"), LAYOUT.prefix() / "bin" / "python"
    places = {"module": shlex.quote(str(_PYOSYS.folder())), "python": shlex.quote(str(python))}
    (folder / "bin" / "yosys").write_text(_YOSYS.format(**places))
    (folder / "bin" / "yosys").chmod(0o755)
    pdk = "--manual-pdk", "--pdk-root", library.librelane_root()
    # Our settings for sky130 leave out what only these steps read. These are open_pdks' own.
    YOSYS.run("-f", "liberty -lib", "-p", "write_verilog -blackboxes cells.v", library.liberty(), cwd=folder)
    settings = {
        "CELL_VERILOG_MODELS": folder / "cells.v",
        "KLAYOUT_XOR_IGNORE_LAYERS": "81/14",
        "KLAYOUT_DRC_RUNSET": precheck.PRECHECK.folder() / "cf_precheck/drc_scripts/sky130A_mr.drc",
        "KLAYOUT_DRC_DEFINES": "feol 1 beol 1 offgrid 1 seal 1 floating_metal 0",
    }
    pdk += tuple(f"--override-config={name}={value}" for name, value in settings.items())
    command = [python, "-m", "librelane", *pdk, "--run-tag", "stock", *options, folder / "config.json"]
    subprocess.run(command, env=variables, check=True)


def from_lvs_on(folder):
    """Debian's netgen cannot read a bracket in an instance's name, and needs a net on each unused pin."""
    state = json.loads(max(folder.glob("runs/stock/*-checker-illegaloverlap/state_out.json")).read_text())
    gates, spice = (Path(state[view]).read_text() for view in ("pnl", "spice"))
    pins = dict(re.findall(r"\.subckt (\S+) (.*)", spice.replace("\n+", "")))

    def plain(instance):
        cell, name, joined = instance.groups()
        unused = [pin for pin in pins.get(cell, "").split() if f".{pin}(" not in joined]
        loose = "".join(f".{pin}(loose_{instance.start()}_{pin}), " for pin in unused)
        return f" {cell} {re.sub(r'[][]', '_', name)} ({loose}{joined});"

    (folder / "plain.v").write_text(re.sub(r" (sky130\w+) (\S+) +\(([^;]*)\);", plain, gates))
    (folder / "state.json").write_text(json.dumps(state | {"pnl": str(folder / "plain.v")}))
    librelane(folder, "--from", "Netgen.LVS", "--with-initial-state", folder / "state.json")


def test_the_exported_lane_passes_librelanes_own_checks(sky130, tmp_path):
    assert run(["harden", "--block", "lane", "--export", "-o", str(tmp_path)]) == 0
    librelane(tmp_path, "--to", "Checker.IllegalOverlap")
    from_lvs_on(tmp_path)
    metrics = json.loads((tmp_path / "runs/stock/final/metrics.json").read_text())
    counts = ["route__drc_errors", "magic__drc_error__count", "design__lvs_error__count"]
    counts += ["klayout__drc_error__count", "antenna__violating__nets", "timing__hold_vio__count"]
    counts += ["design__xor_difference__count", "timing__setup_vio__count__corner:max_tt_025C_1v80"]
    assert {name: metrics[name] for name in counts} == dict.fromkeys(counts, 0)
    print(
        {name: metrics[name] for name in ("route__wirelength", "timing__setup__ws__corner:nom_tt_025C_1v80")}
    )
