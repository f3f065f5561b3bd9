"""From cells and macros to a die, and each block's share of it. Lengths are in mm."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from megamul._report.basis.assumptions import Assumptions
from megamul._report.basis.calibration import Cells
from megamul._report.basis.evidence import Evidence
from megamul._report.basis.inventory import macros_of
from megamul._report.basis.provenance import config_of
from megamul._report.figure import Basis, Figure, assumed, measured, scaled, total
from megamul._report.model.floorplan import Drawing, Rectangle, Size, chip_floorplan, sketch, tile_floorplan
from megamul_flow.block import check_size
from megamul_flow.hierarchy.frame import style_of
from megamul_flow.result import Result
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths import datapath_of
from megamul_sram.area import outline
from megamul_sram.plan import Plan

GATE_UM2 = 3.7536
"""A gate equivalent: sky130_fd_sc_hd__nand2_1."""


@dataclass(frozen=True)
class Area:
    cells: Mapping[str, Cells]
    cell_mm2: dict[str, Figure]
    """The standard cells of each block."""
    plan: Plan
    macros: int
    macro_mm2: Figure
    floor_mm2: dict[str, Figure]
    """What each block takes of the die, with its wiring space, and the pads."""
    core_mm2: Figure
    die_mm2: Figure
    core: Size
    die: Size
    data_pins: int
    pads: int
    pad_limited: bool
    rectangles: list[Rectangle]


def lay_out(
    config: ChipConfig, cells: Mapping[str, Cells], basis: Basis, evidence: Evidence, assumptions: Assumptions
) -> Area:
    """``cells`` is by block, and ``basis`` says whether they were synthesised or estimated."""
    plan, macros = macros_of(config)
    macro = outline(plan.macro)
    cell_mm2 = {block: Figure.exactly(found.area_um2 / 1e6, basis) for block, found in cells.items()}

    layout = evidence.layout_of(config)
    if is_tiled(config, layout):
        floor, (core, rectangles) = _tiled(config, cell_mm2, evidence)
    else:
        floor, (core, rectangles) = _flat(config, cell_mm2, evidence, assumptions)
    core_mm2 = measured(layout.area_mm2) if layout else total(floor.values())

    data_pins = data_pins_of(config, assumptions)
    pads = data_pins + int(assumptions["other_pads"].value)
    spare = max(0.0, (pads * assumptions["pad_pitch_um"].value / 2e3 - core.width - core.height) / 2)
    margin = spare + 2e-3 * assumptions["pad_ring_um"].value
    die = Size(core.width + margin, core.height + margin)
    floor["pads"] = assumed(max(0.0, die.area - core_mm2.value))
    return Area(
        cells=cells,
        cell_mm2=cell_mm2,
        plan=plan,
        macros=macros,
        macro_mm2=(measured if macro.measured else scaled)(macros * macro.area_mm2),
        floor_mm2=floor,
        core_mm2=core_mm2,
        die_mm2=total([core_mm2, floor["pads"]]),
        core=core,
        die=die,
        data_pins=data_pins,
        pads=pads,
        pad_limited=spare > 0,
        rectangles=rectangles,
    )


def data_pins_of(config: ChipConfig, assumptions: Assumptions) -> int:
    return min(2 * config.port_bits, int(assumptions["data_pins"].value) // 2 * 2)


def is_tiled(config: ChipConfig, layout: Result | None) -> bool:
    """A result of version 1 may be a flat chip of two lanes."""
    return layout.tile is not None if layout else config.lanes > 1


def can_be_laid_out(config: ChipConfig) -> bool:
    try:
        check_size("chip", config)
    except ValueError:
        return False
    return True


def _tiled(
    config: ChipConfig, cell_mm2: Mapping[str, Figure], evidence: Evidence
) -> tuple[dict[str, Figure], Drawing]:
    """The flow's floorplan, at the size of whichever levels are routed."""
    cells = {block: area.value for block, area in cell_mm2.items()}
    (plan, macros), layout = macros_of(config), evidence.layout_of(config)
    macro = outline(plan.macro)
    tile_mm2 = (cells["cache"] + cells["lanes"]) / config.lanes
    style = style_of(datapath_of(config).memories.cycles_per_access > 1, 1e6 * tile_mm2)
    tile = tile_floorplan(macro, macros // config.lanes, tile_mm2, style)
    if routed := evidence.tile_of(config):
        tile = tile.stretched(_size(routed))
    chip = chip_floorplan(config.lanes, tile, cells, _size(layout).width if layout else None, style)
    logic = {block: chip.area_of(block) for block in cells}
    floor = {block: scaled(area) for block, area in (logic | {"cache": chip.area_of("macro")}).items()}

    if not can_be_laid_out(config):  # the same area, folded, since the rule would make a long strip of it
        growth = math.sqrt(floor["cache"].value / macros / macro.area_mm2) / 1e3
        chip = sketch(config, logic, macros, Size(growth * macro.width_um, growth * macro.height_um))
    return floor, chip


def _flat(
    config: ChipConfig, cell_mm2: Mapping[str, Figure], evidence: Evidence, assumptions: Assumptions
) -> tuple[dict[str, Figure], Drawing]:
    """Cells are as dense as on a routed flat chip, where they have whatever the macros leave."""
    macros, pitch = _macros(config, assumptions)
    layout, density = evidence.layout_of(config), evidence.density(assumptions)
    if layout:
        density = scaled(total(cell_mm2.values()).value / (layout.area_mm2 - macros * pitch.area))
    elif other := next((r for r in evidence.routed.values() if r.block == "chip" and not r.tile), None):
        count, each = _macros(config_of(other.config), assumptions)
        density = scaled(sum(other.synthesised_um2.values()) / 1e6 / (other.area_mm2 - count * each.area))
    logic = {block: area / density for block, area in cell_mm2.items()}
    drawn = sketch(config, {block: area.value for block, area in logic.items()}, macros, pitch)
    floor = logic | {"cache": total([logic["cache"], scaled(macros * pitch.area)])}
    return floor, drawn.stretched(_size(layout)) if layout else drawn


def _macros(config: ChipConfig, assumptions: Assumptions) -> tuple[int, Size]:
    """How many a flat chip has, and the room that each takes."""
    (plan, macros), channel = macros_of(config), assumptions["macro_channel_um"].value
    macro = outline(plan.macro)
    pitch = Size((macro.width_um + channel) / 1e3, (macro.height_um + channel) / 1e3)
    return macros, pitch


def _size(layout: Result) -> Size:
    return Size(*(side / 1e3 for side in layout.die_um))
