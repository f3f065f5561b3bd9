"""Sign-off of real blocks, with other people's tools beside ours. pytest collects this only when it is named.

Each test takes from minutes to half an hour, and reuses what ``megamul harden`` has left in the cache.
"""

import dataclasses
import re
import subprocess
from pathlib import Path

import pytest

from megamul import Coprocessor
from megamul_flow import netlist
from megamul_flow.block import build_block
from megamul_flow.harden import harden
from megamul_flow.verification import foundry, transistors
from megamul_pdk import library
from megamul_pdk.openroad import LAYOUT
from megamul_pdk.tools import OPENROAD
from megamul_rtl.config import PRESETS
from megamul_sim.backend import SimulatorError
from megamul_sim.delays import timed
from megamul_sim.gates import GatesBackend

HERE = Path(__file__).parent
MINI = PRESETS["mini"]

pytestmark = pytest.mark.usefixtures("sky130")


def not_run(layout):
    layout.require_signed_off()
    return {check for check, count in layout.result.violations if count is None}


def test_mini_passes_the_foundrys_checks():
    assert not_run(harden(build_block("chip", MINI), foundry=True)) == {"transistor_lvs"}


@pytest.mark.parametrize("denser_pct", [0, 1, 2])
def test_mini_signs_off_from_each_placement(denser_pct):
    block = dataclasses.replace(build_block("chip", MINI), denser_pct=denser_pct)
    layout = harden(block)
    layout.require_signed_off()
    assert layout.result.clock_mhz == block.clock_mhz


def test_a_chip_of_two_real_tiles_signs_off():
    layout = harden(build_block("chip", PRESETS["shuttle"]))
    layout.require_signed_off()
    assert layout.result.tile.signed_off


@pytest.mark.parametrize(("overclock", "works"), [(1, True), (1.4, False)])
def test_with_its_delays_mini_multiplies_at_its_clock_and_not_well_above(overclock, works):
    routed = netlist.routed(MINI)
    (gates,) = routed.files
    files = timed(gates, gates.with_suffix(".tt.sdf"), routed.macro_models)
    period_ns = 1000 / harden(build_block("chip", MINI)).result.clock_mhz / overclock
    a, b = 3**60, 7**34
    try:
        with Coprocessor._on(GatesBackend(MINI, files=files, period_ns=period_ns)) as chip:
            is_right = chip.multiply(a, b) == a * b
    except SimulatorError as error:
        assert str(error).startswith("X on "), error
        is_right = False
    assert is_right == works


def test_the_decks_find_planted_faults_in_the_open_and_at_a_macros_border(tmp_path):
    block = build_block("sub_cache", dataclasses.replace(MINI, cache_words=64))
    good, spoiled = harden(block).views[f"{block.rtl.top}.gds"], tmp_path / "spoiled.gds"
    plant = [LAYOUT.prefix() / "bin" / "python", HERE / "plant_faults.py", good, spoiled, *block.macros]
    subprocess.run(plant, env=LAYOUT.variables(), check=True)
    assert {"m4.2", "m3.2"} <= {each.rule for each in foundry.findings(spoiled, block.rtl.top, tmp_path)}


def test_the_lane_passes_every_check_down_to_its_transistors_unless_two_pins_are_swapped(tmp_path):
    layout = harden(build_block("lane", MINI), foundry=True)
    assert not not_run(layout)
    extracted = next(step.folder for step in layout.steps if step.id == "Megamul.Transistors")
    gates = layout.views["megamul_lane.powered.v"].read_text()
    swapped = re.sub(r"(__nand2_1 [^;]*)\.A\(([^;]*)\.B\(", r"\1.B(\2.A(", gates, count=1)
    assert transistors.compare((extracted / "extracted.spice").read_text(), swapped, tmp_path)


def test_the_lane_signs_off_with_openroads_router():
    harden(dataclasses.replace(build_block("lane", MINI), router="openroad")).require_signed_off()


def test_the_lanes_ir_drop_is_openroads(tmp_path):
    layout = harden(build_block("lane", MINI))
    state, views = layout.steps[-1].state, layout.views
    links = {"lane.odb": state["odb"], "cells.lib": library.liberty()}
    links |= {f"lane.{view}": views[f"megamul_lane.{view}"] for view in ("sdc", "nom.spef")}
    for name, target in links.items():
        (tmp_path / name).symlink_to(target)
    log = OPENROAD.run("-exit", HERE / "ir_drop.tcl", cwd=tmp_path)
    theirs = [float(volts) for volts in re.findall(r"Worstcase IR drop *: (\S+)", log)]
    ours = [state["metrics"][f"ir__drop__worst__net:{net}"] for net in ("VPWR", "VGND")]
    assert ours == pytest.approx(theirs, rel=0.01)
