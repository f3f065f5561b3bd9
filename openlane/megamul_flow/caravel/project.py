"""A bank or the wrapper as a project for the runner."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

from megamul_pdk import caravel
from megamul_rtl.latch_cache import bank_words

from ..block import PhysicalBlock
from ..hierarchy import frame_text
from ..hierarchy.frame import Frame
from ..hierarchy.mesh import SupplyNet
from ..hierarchy.project import write_tile_load
from ..project import CONSTRAINTS, WIRES, common_settings, write_sources
from ..result import read_result
from ..synthesis import Synthesis
from ..synthesis.latch_bank import BankArray
from . import frames, mesh
from .template import read_template

# A read's address arrives from a register, and its word goes on to one, each across half the wrapper.
_BANK_BORDER = "set input_share 0.5\nset output_share 0.4\n"


def write_bank(block: PhysicalBlock, synthesis: Synthesis, folder: Path) -> None:
    frame = frames.bank_frame(BankArray(bank_words(block.config.sub_cache_words)))
    supplies = mesh.bank_mesh(frame)
    write_sources(block, synthesis, folder, _BANK_BORDER, (CONSTRAINTS / "border.sdc").read_text())
    directions = {port: "output" if port.startswith("read_data") else "input" for port in frame.ports}
    (folder / "abstract.lef").write_text(frame_text.abstract_lef(block.rtl.top, frame, directions, supplies))
    _write_level(block, synthesis, folder, frame, supplies, {})


def write_wrapper(block: PhysicalBlock, synthesis: Synthesis, bank: Path, folder: Path) -> None:
    """``bank`` is the folder of the bank's signed-off views."""
    result, template = read_result(bank / "result.json"), read_template(caravel.template())
    size = round(1000 * result.die_um[0]), round(1000 * result.die_um[1])
    banks = [name for name, cell in synthesis.instances.items() if cell == result.top]
    banks.sort(key=lambda name: int(name.rpartition("_")[2]))
    sub_caches = [[name for name in banks if f"sub_cache_{side}" in name] for side in range(2)]
    cells_um2 = sum(synthesis.areas_um2().values())
    frame, pairs = frames.wrapper_frame(cells_um2, sub_caches, size, template.pins)

    (folder / "macros").mkdir(parents=True, exist_ok=True)
    block.rtl.write(folder / "rtl")
    shutil.copyfile(synthesis.netlist, folder / "netlist.v")
    for name in ("signoff", "layout"):
        shutil.copyfile(CONSTRAINTS / "caravel.sdc", folder / f"{name}.sdc")

    def copy(view: Path) -> list[str]:
        shutil.copyfile(view, folder / "macros" / view.name)
        return [f"dir::macros/{view.name}"]

    views: dict[str, Any] = {kind: copy(bank / f"{result.top}.{kind}") for kind in ("gds", "lef")}
    views["lib"] = {model.name.split(".")[1]: copy(model) for model in sorted(bank.glob("*.*_*_*.lib"))}
    busy = min(1, 2 / len(sub_caches[0]))  # in a cycle, one bank of a sub-cache is read and one is written
    write_tile_load(bank, folder, busy)

    logic = frame.logic
    fill = 1e6 * cells_um2 / (logic.right - logic.left) / (logic.top - logic.bottom)
    supply_pins = f"{mesh.POWER_NETS[0]} {mesh.GROUND_NETS[0]} VPWR VGND"
    settings = {
        "CLOCK_PORT": "wb_clk_i",
        "VDD_NETS": mesh.POWER_NETS,
        "GND_NETS": mesh.GROUND_NETS,
        "MACROS": {result.top: views | {"instances": {name: {} for name in banks}}},
        "PDN_MACRO_CONNECTIONS": [f"{re.sub(r'[^a-zA-Z0-9_]', '.', name)} {supply_pins}" for name in banks],
        "PL_TARGET_DENSITY_PCT": round(100 * fill) + 3,
        "DESIGN_REPAIR_MAX_WIRE_LENGTH": 600,
        "LAYERS_RC": {"*": {layer: {**wire, "cap": 2.3e-4} for layer, wire in WIRES.items()}},
    }
    supplies = mesh.wrapper_mesh(frame, size[0], pairs, template.rings)
    _write_level(block, synthesis, folder, frame, supplies, settings)


def _write_level(
    block: PhysicalBlock,
    synthesis: Synthesis,
    folder: Path,
    frame: Frame,
    supplies: dict[str, SupplyNet],
    settings: dict[str, Any],
) -> None:
    floorplan = frame_text.floorplan_def(block.rtl.top, frame, synthesis.instances, supplies, mesh.VIAS)
    (folder / "floorplan.def").write_text(floorplan)
    outline = {
        "DIE_AREA": [0, 0, frame.width / 1000, frame.height / 1000],
        "CORE_AREA": [edge / 1000 for edge in frame.logic],
        "FP_DEF_TEMPLATE": "dir::floorplan.def",
    }
    text = json.dumps(common_settings(block, (), "") | outline | settings, indent=2)
    (folder / "config.json").write_text(text + "\n")
