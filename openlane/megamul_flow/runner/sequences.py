"""The order of the steps, for a flat block and for each level of a chip of tiles."""

from collections.abc import Sequence
from typing import Any

from librelane.steps import Odb, OpenROAD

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
from .routing.steps import GridRoute
from .timing.estimate import PlacedClock
from .timing.extraction import Extract
from .timing.repair import NearHold, NearSetup, RepairRoutedHold
from .timing.signoff import ChipTiming, TileTiming
from .views.picture import Picture
from .views.steps import StreamOut, WriteAbstract, WriteModels

FIRST_GDS_CHECK = checks.MacroGeometry


def flat(*, macros: bool, magic: bool, netgen: bool, place_only: bool) -> list[Any]:
    placing = [
        OpenROAD.Floorplan,
        Odb.ManualMacroPlacement,
        OpenROAD.CutRows,
        OpenROAD.TapEndcapInsertion,
        OpenROAD.GeneratePDN,
        OpenROAD.GlobalPlacementSkipIO,
        OpenROAD.IOPlacement,
        OpenROAD.GlobalPlacement,
        OpenROAD.RepairDesignPostGPL,
        OpenROAD.CTS,
        *([EarlyMacroClock] if macros else []),
        RepairSetup,
    ]
    if place_only:
        return [*placing, PlacedClock]
    return placing + _finishing(ChipTiming, views=[WriteAbstract, WriteModels], magic=magic, netgen=netgen)


def level(*, is_tile: bool, netgen: bool, place_only: bool) -> list[Any]:
    if is_tile:
        placing = [LoadFrame, PlaceCells, Repeaters, ClockTree, RepairTile]
    else:
        placing = [LoadFrame, PlaceCells, SpreadLinks, Repeaters, RepairSpine, ClockTree]
    if place_only:
        return [*placing, PlacedClock]
    timing = TileTiming if is_tile else ChipTiming
    return placing + _finishing(timing, late_clocks=not is_tile, netgen=netgen)


def _finishing(
    timing: Any, *, late_clocks: bool = False, views: Sequence[Any] = (), magic: bool = False, netgen: bool
) -> list[Any]:
    """From a placed design to a checked GDS.

    Hold is repaired on the real wires: once with a margin, and again if sign-off still finds a failure.
    """
    return [
        GridRoute,
        Extract,
        NearHold,
        *([NearSetup] if late_clocks else []),
        RepairRoutedHold,
        after_repair(GridRoute),
        after_repair(Extract),
        timing,
        RepairRoutedHold,
        after_repair(GridRoute),
        after_repair(Extract),
        after_repair(timing),
        OpenROAD.CheckAntennas,
        SolveSupply,
        *views,
        StreamOut,
        Picture,
        checks.MacroRules,
        checks.MacroGeometry,
        checks.AllRules if magic else checks.WiringRules,
        checks.LayoutVersusSchematicWithNetgen if netgen else checks.LayoutVersusSchematic,
    ]
