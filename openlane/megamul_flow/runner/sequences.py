"""The order of the steps, for a flat block and for each level of a chip of tiles."""

from collections.abc import Sequence
from typing import Any

from librelane.steps import Odb, OpenROAD

from .caravel.steps import LoadCaravelFrame, WrapperClockTree, WrapperRepeaters
from .checks import steps as checks
from .clock.steps import ClockTree, EarlyMacroClock
from .placement.steps import (
    LoadFrame,
    PlaceCells,
    RepairSetup,
    RepairSpine,
    RepairTile,
    Repeaters,
    SpreadLinks,
)
from .power.supply import SolveSupply
from .repeated import after_repair
from .routing.steps import GridRoute, OpenRoadRoute, ShunFindings
from .timing.estimate import PlacedClock
from .timing.extraction import Extract
from .timing.margins import Margins
from .timing.near_setup import NearSetup
from .timing.repair import RepairRouted
from .timing.signoff import ChipTiming, TileTiming
from .views.picture import Picture
from .views.steps import StreamOut, WriteAbstract, WriteModels

FIRST_GDS_CHECK = checks.MacroGeometry

ROUTERS = {"megamul": GridRoute, "openroad": OpenRoadRoute}

# A repair moves other wires, and so may need another. A round is free once nothing is left to repair.
_QUICK_ROUNDS, _FULL_ROUNDS = 6, 2


# On a wider die, OpenROAD's strings of buffers take longer than a cycle. A tile's trees are used instead.
_WIDE_UM = 1500


def flat(
    *, macros: bool, width_um: float, magic: bool, netgen: bool, place_only: bool, router: str = "megamul"
) -> list[Any]:
    placing = [
        OpenROAD.Floorplan,
        Odb.ManualMacroPlacement,
        OpenROAD.CutRows,
        OpenROAD.TapEndcapInsertion,
        OpenROAD.GeneratePDN,
        OpenROAD.GlobalPlacementSkipIO,
        OpenROAD.IOPlacement,
        OpenROAD.GlobalPlacement,
        Repeaters if width_um > _WIDE_UM and not macros else OpenROAD.RepairDesignPostGPL,
        OpenROAD.CTS,
        *([EarlyMacroClock] if macros else []),
        RepairSetup,
    ]
    if place_only:
        return [*placing, PlacedClock]
    views = [WriteAbstract, WriteModels]
    return placing + _finishing(ChipTiming, route=ROUTERS[router], views=views, magic=magic, netgen=netgen)


def level(*, is_tile: bool, netgen: bool, place_only: bool) -> list[Any]:
    if is_tile:
        placing = [LoadFrame, PlaceCells, Repeaters, ClockTree, RepairTile]
    else:
        placing = [LoadFrame, PlaceCells, SpreadLinks, Repeaters, RepairSpine, ClockTree]
    if place_only:
        return [*placing, PlacedClock]
    timing = TileTiming if is_tile else ChipTiming
    return placing + _finishing(timing, netgen=netgen)


def caravel(*, is_bank: bool, netgen: bool, place_only: bool) -> list[Any]:
    """A bank comes placed. At Caravel's clock no path needs repair for setup."""
    placing = [LoadCaravelFrame, *([] if is_bank else [PlaceCells, WrapperRepeaters, WrapperClockTree])]
    if place_only:
        return [*placing, PlacedClock]
    if is_bank:
        return placing + _finishing(TileTiming, netgen=netgen)
    return placing + _finishing(ChipTiming, views=[WriteAbstract], netgen=netgen)


def _finishing(
    timing: Any,
    *,
    route: Any = GridRoute,
    views: Sequence[Any] = (),
    magic: bool = False,
    netgen: bool,
) -> list[Any]:
    """From a placed design to a checked GDS.

    Timing and slews are repaired on the real wires: until they have a margin at the extreme corners, and
    again while sign-off finds a failure at another. Wires that break a design rule get one more route.
    """
    repair = [NearSetup, RepairRouted, *map(after_repair, (route, Extract, Margins))]
    finishing = [
        checks.Antennas,
        SolveSupply,
        *views,
        StreamOut,
        Picture,
        checks.MacroRules,
        checks.MacroGeometry,
        checks.AllRules if magic else checks.WiringRules,
    ]
    mending = [ShunFindings, *map(after_repair, (route, Extract, Margins, timing, *finishing))]
    return [
        route,
        Extract,
        Margins,
        *repair * _QUICK_ROUNDS,
        timing,
        *[*repair, after_repair(timing)] * _FULL_ROUNDS,
        *finishing,
        *(mending if route is GridRoute else ()),
        checks.LayoutVersusSchematicWithNetgen if netgen else checks.LayoutVersusSchematic,
    ]


def without_mending(kinds: list[Any]) -> list[Any]:
    """For a GDS that is not the flow's own."""
    return kinds[: kinds.index(ShunFindings)] + kinds[-1:] if ShunFindings in kinds else kinds
