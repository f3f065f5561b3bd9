"""Runs ``port_cases`` under cocotb, on the exported Verilog in four-state Icarus."""

import os
from pathlib import Path

import pytest
from cocotb_tools.runner import get_results, get_runner

from megamul_pdk.tools import IVERILOG
from megamul_sim.verilog import chip_design
from small_chips import SMALL_CHIPS

CASES = ["registers", "stalled_streams", "stalled_last_beat", "illegal_commands", "resets"]


@pytest.fixture(scope="module", params=["mini", "4 lanes"])
def simulate(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ports")
    design = chip_design(SMALL_CHIPS[request.param])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(IVERILOG.path().parent), prepend=os.pathsep)
        patch.syspath_prepend(Path(__file__).parent)
        icarus = get_runner("icarus")
        icarus.build(
            sources=design.write(folder), hdl_toplevel=design.top, build_dir=folder, timescale=("1ns", "1ps")
        )
        yield lambda case: icarus.test(
            "port_cases",
            design.top,
            testcase=case,
            seed=1,
            extra_env={"CHIP": request.param, "COCOTB_REWRITE_ASSERTION_FILES": "port_*.py"},
        )


@pytest.mark.parametrize("case", CASES)
def test_ports(simulate, case):
    """Each case is a simulation of its own, so each starts with X in every register."""
    assert get_results(simulate(case)) == (1, 0)
