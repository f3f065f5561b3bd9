"""A tile or a chip as a project for the runner: netlist, floorplan, constraints, macros and settings."""

import json
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..block import PhysicalBlock
from ..project import CONSTRAINTS, WIRES, common_settings, copy_sram_views, write_sources
from ..result import read_result
from ..synthesis import Synthesis
from . import frame, frame_text, mesh
from .frame import Box, Frame

_PORT = re.compile(r"^  (input|output) (?:\[(\d+):0\] )?(\w+);$", re.MULTILINE)

# Shares of the period that lie outside each port. A tile's are registered, and leave most to the spine.
_TILE_BORDER = "set input_share 0.6\nset output_share 0.6\nset reset_share 0.45\n"
# Layout aims at those. But the registers for a bank's inputs lie beyond the logic, so sign-off allows more.
_BANKED_BORDER = "set input_share 0.4\nset output_share 0.6\nset reset_share 0.35\n"
_CHIP_BORDER = "set input_share 0.3\nset output_share 0.2\nset reset_share 0.15\n"

_TUNING: dict[str, Any] = {
    "DESIGN_REPAIR_MAX_WIRE_LENGTH": 600,
    "DESIGN_REPAIR_MAX_SLEW_PCT": 30,
    # Long wires lie side by side, and have a third more capacitance than those of a small block.
    "LAYERS_RC": {"*": {layer: {**wire, "cap": 2.3e-4} for layer, wire in WIRES.items()}},
}

# A spine that is mostly wires gives each cell this many more sites while it is placed. That thins the small
# gates, among which wires crowd, more than the queues.
_SPARSE_FILL, _PADDING_SITES = 0.2, 8


def write_tile(block: PhysicalBlock, synthesis: Synthesis, folder: Path) -> None:
    """Also writes ``abstract.lef``, which depends on nothing that the flow decides."""
    ((name, views),) = block.macros.items()
    masters = {instance: cell for instance, cell in synthesis.instances.items() if cell == name}
    size = round(1000 * views.width_um), round(1000 * views.height_um)
    directions, cells = _directions(block), sum(synthesis.areas_um2().values())
    plan = frame.tile_frame(
        cells, list(masters), size, list(directions), frame.style_of(block.has_banks, cells)
    )
    supplies = mesh.tile_mesh(plan, _rings(views.lef.read_text(), plan, size[1]), _straps(block, plan.height))

    files = ("border.sdc", "banks.sdc") if block.has_banks else ("border.sdc",)
    write_sources(
        block, synthesis, folder, _TILE_BORDER, "".join((CONSTRAINTS / f).read_text() for f in files)
    )
    if block.has_banks:
        signoff = folder / "signoff.sdc"
        signoff.write_text(signoff.read_text().replace(_TILE_BORDER, _BANKED_BORDER))
    (folder / "abstract.lef").write_text(frame_text.abstract_lef(block.rtl.top, plan, directions, supplies))
    macro = copy_sram_views(block, name, folder)
    assert block.plan is not None
    (folder / "supply.json").write_text(
        json.dumps({"sram_duty": 1 / block.plan.deep, "sram_cycles": 1 + block.has_banks})
    )
    _write_level(block, folder, plan, masters, supplies, synthesis, {name: macro}, "vccd1 vssd1")


def write_chip(block: PhysicalBlock, synthesis: Synthesis, tile: Path, folder: Path) -> None:
    """``tile`` is the folder of the tile's signed-off views."""
    result = read_result(tile / "result.json")
    masters = {instance: cell for instance, cell in synthesis.instances.items() if cell == result.top}
    size = round(1000 * result.die_um[0]), round(1000 * result.die_um[1])
    numbered = {int(instance.rpartition("_")[2]): instance for instance in masters}
    cells = sum(synthesis.areas_um2().values())
    style = frame.style_of(block.has_banks, sum(result.synthesised_um2.values()))
    plan = frame.chip_frame(cells, numbered, size, list(_directions(block)), style)
    straps = _straps(block, size[1], plan.height // size[1])
    supplies = (mesh.bumped_mesh if block.has_bumps else mesh.chip_mesh)(plan, straps)

    write_sources(block, synthesis, folder, _CHIP_BORDER, (CONSTRAINTS / "border.sdc").read_text())
    (folder / "macros").mkdir(exist_ok=True)

    def copy(view: str) -> list[str]:
        shutil.copyfile(tile / view, folder / "macros" / view)
        return [f"dir::macros/{view}"]

    models = {path.name.split(".")[1]: path.name for path in sorted(tile.glob(f"{result.top}.*_*.lib"))}
    del models["tt_parasitics"]  # another name for one of the corners
    files = {
        "gds": copy(f"{result.top}.gds"),
        "lef": copy(f"{result.top}.lef"),
        "lib": {corner: copy(model) for corner, model in models.items()},
    }
    write_tile_load(tile, folder)
    _write_level(block, folder, plan, masters, supplies, synthesis, {result.top: files}, "VPWR VGND")


def write_tile_load(tile: Path, folder: Path, busy: float = 1) -> None:
    """What each copy of a signed-off tile draws, and where, if it is ``busy`` for that share of the time."""
    result = read_result(tile / "result.json")
    assert result.power_w is not None
    feeds = {
        net: [(*place, busy * amperes) for *place, amperes in vias]
        for net, vias in json.loads((tile / f"{result.top}.feeds.json").read_text()).items()
    }
    load = {"watts": busy * result.power_w, "drop_v": result.ir_drop_mv / 1000, "feeds": feeds}
    (folder / "supply.json").write_text(json.dumps({"tiles": {result.top: load}}))


def _write_level(
    block: PhysicalBlock,
    folder: Path,
    plan: Frame,
    masters: Mapping[str, str],
    supplies: Mapping[str, mesh.SupplyNet],
    synthesis: Synthesis,
    views: Mapping[str, dict[str, Any]],
    supply_pins: str,
) -> None:
    (folder / "floorplan.def").write_text(frame_text.floorplan_def(block.rtl.top, plan, masters, supplies))
    logic = plan.logic
    room = (logic.right - logic.left) * (logic.top - logic.bottom)
    cells = sum(synthesis.areas_um2().values())
    fill = 1e6 * cells / room
    padding = _PADDING_SITES if fill < _SPARSE_FILL or (block.tile and block.has_banks) else 0
    fill += len(synthesis.instances) * padding * frame.SITE * frame.ROW / room
    settings = common_settings(block, masters, supply_pins) | {
        "DIE_AREA": [0, 0, plan.width / 1000, plan.height / 1000],
        "CORE_AREA": [edge / 1000 for edge in logic],
        "FP_DEF_TEMPLATE": "dir::floorplan.def",
        "PL_TARGET_DENSITY_PCT": round(100 * fill) + 4,
        "GPL_CELL_PADDING": padding,
        "PL_ROUTABILITY_DRIVEN": not block.tile
        and frame.style_of(block.has_banks, cells) is frame.ANY_MODULUS,
        "MACROS": {
            name: files | {"instances": {instance: {} for instance in masters}}
            for name, files in views.items()
        },
        **_TUNING,
    }
    (folder / "config.json").write_text(json.dumps(settings, indent=2) + "\n")


def _straps(block: PhysicalBlock, tile_height: int, tiles: int = 1) -> mesh.LevelStraps:
    if not block.has_bumps:
        return mesh.narrow_straps(tile_height * tiles)
    return (mesh.bump_straps if block.has_banks else mesh.paired_bump_straps)(tile_height, tiles)


def _directions(block: PhysicalBlock) -> dict[str, str]:
    """``input`` or ``output``, for each bit of each port."""
    return {
        f"{name}[{bit}]" if top_bit else name: direction
        for direction, top_bit, name in _PORT.findall(block.rtl.files[f"{block.rtl.top}.v"])
        for bit in range(int(top_bit or 0) + 1)
    }


def _rings(lef: str, plan: Frame, height: int) -> dict[str, list[Box]]:
    """The met4 sides of every macro's supply rings, on the die."""
    rings: dict[str, list[Box]] = {}
    for net, pin in (("VPWR", "vccd1"), ("VGND", "vssd1")):
        shapes = lef[lef.index(f"PIN {pin}") : lef.index(f"END {pin}")]
        sides = [
            Box(*(round(1000 * float(edge)) for edge in rect.split()))
            for rect in re.findall(r"met4 ;\s+RECT ([^;]+)", shapes)
        ]
        rings[net] = [
            Box(x + side.left, y + min(ends), x + side.right, y + max(ends))
            for x, y, orientation in plan.macros.values()
            for side in sides
            for ends in [[height - end if orientation == "FS" else end for end in (side.bottom, side.top)]]
        ]
    return rings
