"""From cells and macros to a die: each block's share of it, and a floorplan. Lengths are in mm."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from megamul._report.assumptions import Assumptions
from megamul._report.calibration import Cells
from megamul._report.evidence import Evidence
from megamul._report.figure import Basis, Figure, assumed, measured, scaled, total
from megamul_rtl.config import Config
from megamul_sram.area import outline
from megamul_sram.plan import Plan, plan_sub_cache

GATE_UM2 = 3.7536
"""A gate equivalent: sky130_fd_sc_hd__nand2_1."""

HUB = ("control", "port", "routing")


class Rectangle(NamedTuple):
    """From the core's top left corner."""

    block: str
    x: float
    y: float
    width: float
    height: float


class Size(NamedTuple):
    width: float
    height: float

    @property
    def area(self) -> float:
        return self.width * self.height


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
    config: Config, cells: Mapping[str, Cells], basis: Basis, evidence: Evidence, assumptions: Assumptions
) -> Area:
    """``cells`` is by block, and ``basis`` says whether they were synthesised or estimated."""
    plan = plan_sub_cache(config.sub_cache_words)
    macro, macros = outline(plan.macro), plan.count * config.pair_words
    channel = assumptions["macro_channel_um"].value
    pitch = Size((macro.width_um + channel) / 1e3, (macro.height_um + channel) / 1e3)
    cell_mm2 = {block: Figure.exactly(found.area_um2 / 1e6, basis) for block, found in cells.items()}

    density = evidence.density(assumptions)
    if layout := evidence.layout_of(config):  # the logic has whatever the macros leave
        density = scaled(total(cell_mm2.values()).value / (layout.area_mm2 - macros * pitch.area))
    logic = {block: area / density for block, area in cell_mm2.items()}
    floor = logic | {"cache": total([logic["cache"], scaled(macros * pitch.area)])}
    core_mm2 = measured(layout.area_mm2) if layout else total(floor.values())
    core, rectangles = _arrange(config, {block: area.value for block, area in logic.items()}, macros, pitch)

    data_pins = min(2 * config.port_bits, int(assumptions["data_pins"].value) // 2 * 2)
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


def _arrange(
    config: Config, logic: Mapping[str, float], macros: int, pitch: Size
) -> tuple[Size, list[Rectangle]]:
    """Rows of tiles with the hub across their middle, as near to square as whole macros allow.

    A tile is a strip of logic with its macros behind it, and the logic faces the hub.
    """
    tile_macros = macros // config.lanes
    area = sum(logic.values()) + macros * pitch.area
    shapes = [(tiles, each) for tiles in _divisors(config.lanes) for each in _divisors(tile_macros)]
    squareness = {shape: math.log(shape[0] * shape[1] * pitch.width / math.sqrt(area)) for shape in shapes}
    columns, across = min(shapes, key=lambda s: (round(abs(squareness[s]), 6), abs(s[0] ** 2 - config.lanes)))
    rows, tile_width = config.lanes // columns, across * pitch.width
    width = columns * tile_width

    def strip(block: str) -> tuple[str, int, float]:
        return block, columns, logic[block] / rows / width

    tile = [("macro", columns * across, pitch.height)] * (tile_macros // across) + [
        strip("cache"),
        strip("lanes"),
    ]
    hub_height = sum(logic[block] for block in HUB) / width
    rectangles, y = [], 0.0
    for block, count, height in [*tile * -(-rows // 2), ("hub", 1, hub_height), *tile[::-1] * (rows // 2)]:
        if block == "hub":
            x = 0.0
            for name in HUB:
                rectangles.append(Rectangle(name, x, y, logic[name] / height, height))
                x += logic[name] / height
        else:
            rectangles += [
                Rectangle(block, n * width / count, y, width / count, height) for n in range(count)
            ]
        y += height
    return Size(width, y), [rectangle for rectangle in rectangles if rectangle.width * rectangle.height]


def _divisors(number: int) -> list[int]:
    return [divisor for divisor in range(1, number + 1) if number % divisor == 0]
