"""A block as a plain LibreLane project: netlist, constraints, macros and ``config.json``."""

import json
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from megamul_pdk import library

from . import floorplan
from .block import PhysicalBlock
from .synthesis import UNWANTED_CELLS, Synthesis

CONSTRAINTS = Path(__file__).with_name("constraints")
TYPICAL = f"nom_{library.CORNERS['tt']}"

UTILISATION = 0.38
"""The share of the logic's rows that synthesised cells fill. Buffers, clock and taps add a quarter."""

_AIM = 0.85  # layout aims at this share of the period, since real wires are slower than estimated ones

# kΩ and pF per µm, for timing before there are wires. LEF's own capacitances leave out the neighbours.
WIRES = {
    "met1": {"res": 8.9e-4, "cap": 1.7e-4},
    "met2": {"res": 8.9e-4, "cap": 1.7e-4},
    "met3": {"res": 1.6e-4, "cap": 1.9e-4},
    "met4": {"res": 1.6e-4, "cap": 1.9e-4},
    "met5": {"res": 1.8e-5, "cap": 1.9e-4},
}

_TUNING: dict[str, Any] = {
    # The netlist is mapped already.
    "SYNTH_ELABORATE_ONLY": True,
    "RUN_LINTER": False,
    "EXTRA_EXCLUDED_CELLS": UNWANTED_CELLS,
    # Timing is repaired at the corner whose clock is stated.
    "LAYERS_RC": {"*": WIRES},
    "SIGNAL_WIRE_RC_LAYERS": ["met1", "met2"],
    "CLOCK_WIRE_RC_LAYERS": ["met2", "met3"],
    "RSZ_CORNERS": [TYPICAL],
    "CTS_CORNERS": [TYPICAL],
    "PL_RESIZER_SETUP_SLACK_MARGIN": 0,
    "PL_RESIZER_HOLD_SLACK_MARGIN": 0.08,
    "DESIGN_REPAIR_MAX_SLEW_PCT": 40,
    "CTS_APPLY_NDR": "none",
    "CTS_SINK_CLUSTERING_SIZE": 24,
    "CTS_SINK_CLUSTERING_MAX_DIAMETER": 80,
    "PL_ROUTABILITY_DRIVEN": False,
    "IO_PIN_MIN_DISTANCE": 2,
    "DESIGN_REPAIR_MAX_WIRE_LENGTH": 400,
    # The rest is for OpenROAD's router, which an exported project uses too. Spare tracks on the two crowded
    # layers make its work easier.
    "GRT_LAYER_ADJUSTMENTS": [0.99, 0.55, 0.45, 0.25, 0.2, 0.2],
    "RT_MAX_LAYER": "met4",
    # Repairing an antenna after detailed routing costs another whole route, so be generous before it.
    "GRT_ANTENNA_REPAIR_MARGIN": 40,
    "GRT_ANTENNA_REPAIR_ITERS": 1,
    "DRT_ANTENNA_REPAIR_ITERS": 6,
    "STA_MAX_VIOLATOR_COUNT": 1000,
}

_LARGE_UM2 = 135_000  # of cells, a little more than the lane. Past this, routing time grows with crowding.
_LARGE_UTILISATION = 0.28
_LARGE_TUNING: dict[str, Any] = {
    # The deeper the clock tree, the more its skew moves when it is routed.
    "PL_RESIZER_HOLD_SLACK_MARGIN": 0.14,
    "PL_ROUTABILITY_DRIVEN": True,
    # What overflow is left falls to the detailed router.
    "GRT_LAYER_ADJUSTMENTS": [0.99, 0.55, 0.35, 0.1, 0.1, 0.1],
    "GRT_OVERFLOW_ITERS": 15,
    "GRT_ALLOW_CONGESTION": True,
}


def write_project(block: PhysicalBlock, synthesis: Synthesis, folder: Path) -> None:
    """Fill ``folder``. The project names no file outside it, apart from the PDK's."""
    write_sources(block, synthesis, folder, "set input_share 0.3\nset output_share 0.2\n")
    placed = {name: cell for name, cell in synthesis.instances.items() if cell in block.macros}
    sizes = {
        name: (block.macros[cell].width_um, block.macros[cell].height_um) for name, cell in placed.items()
    }
    cell_area = sum(synthesis.areas_um2().values())
    utilisation, tuning = (_LARGE_UTILISATION, _LARGE_TUNING) if cell_area > _LARGE_UM2 else (UTILISATION, {})
    plan = floorplan.plan(cell_area / utilisation, sizes)
    settings = common_settings(block, placed, "vccd1 vssd1") | {
        "DIE_AREA": [0, 0, plan.width, plan.height],
        "CORE_AREA": plan.core,
        "PL_TARGET_DENSITY_PCT": round(100 * utilisation) + 6 + block.denser_pct,
        **tuning,
    }
    if placed:
        settings["MACROS"] = {
            macro: copy_sram_views(block, macro, folder)
            | {
                "instances": {
                    name: {"location": plan.macros[name], "orientation": "N"}
                    for name, cell in placed.items()
                    if cell == macro
                }
            }
            for macro in block.macros
        }
    else:
        settings["PDN_HWIDTH"] = 4.8  # three cuts at each crossing, for a clock that no SRAM holds back
    (folder / "config.json").write_text(json.dumps(settings, indent=2) + "\n")


def write_sources(
    block: PhysicalBlock, synthesis: Synthesis, folder: Path, shares: str, after: str = ""
) -> None:
    """RTL, netlist and constraints. ``shares`` sets the last one's variables, and ``after`` follows it."""
    folder.mkdir(parents=True, exist_ok=True)
    block.rtl.write(folder / "rtl")
    shutil.copyfile(synthesis.netlist, folder / "netlist.v")
    constraints = shares + (CONSTRAINTS / "clock_and_ports.sdc").read_text() + after
    for name, share in (("signoff", 1), ("layout", _AIM)):
        period = f"set period [expr {{{share} * $::env(CLOCK_PERIOD)}}]\n"
        (folder / f"{name}.sdc").write_text(period + constraints)


def common_settings(block: PhysicalBlock, macros: Iterable[str], supply_pins: str) -> dict[str, Any]:
    """``macros`` are instances, and ``supply_pins`` what they call power and ground."""
    connections = [f"{re.sub(r'[^a-zA-Z0-9_]', '.', name)} VPWR VGND {supply_pins}" for name in macros]
    return {
        "meta": {"version": 2, "flow": "Classic"},
        "PDK": "sky130A",
        "DESIGN_NAME": block.rtl.top,
        "VERILOG_FILES": ["dir::netlist.v"],
        "CLOCK_PORT": "clk",
        "CLOCK_PERIOD": block.period_ns,
        "PNR_SDC_FILE": "dir::layout.sdc",
        "SIGNOFF_SDC_FILE": "dir::signoff.sdc",
        "FP_SIZING": "absolute",
        **_TUNING,
        **({"PDN_MACRO_CONNECTIONS": connections} if connections else {}),
    }


def copy_sram_views(block: PhysicalBlock, macro: str, folder: Path) -> dict[str, Any]:
    views = block.macros[macro]
    (folder / "macros").mkdir(exist_ok=True)

    def copy(view: Path, suffix: str) -> list[str]:
        shutil.copyfile(view, folder / "macros" / f"{macro}{suffix}")
        return [f"dir::macros/{macro}{suffix}"]

    return {
        "gds": copy(views.gds, ".gds"),
        "lef": copy(views.lef, ".lef"),
        "vh": copy(views.blackbox, ".vh"),
        "lib": {f"*_{name}": copy(views.liberty[c], f"_{c}.lib") for c, name in library.CORNERS.items()},
    }
