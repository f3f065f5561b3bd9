"""From a placed design to a checked GDS. Every block and level ends with these steps."""

from collections.abc import Sequence
from typing import Any

from librelane.steps import OpenROAD

from . import checks
from .extraction import Extract
from .picture import Picture
from .repair import NearHold, NearSetup, RepairRoutedHold
from .routing import GridRoute
from .supply import Supply

FIRST_GDS_CHECK = checks.MacroGeometry


def sequence(
    timing: Any, *, late_clocks: bool = False, views: Sequence[Any] = (), magic: bool = False, netgen: bool
) -> list[Any]:
    """Hold is repaired on the real wires: once with a margin, and again if sign-off still finds a failure."""
    return [
        GridRoute,
        Extract,
        NearHold,
        *([NearSetup] if late_clocks else []),
        RepairRoutedHold,
        _after_repair(GridRoute),
        _after_repair(Extract),
        timing,
        RepairRoutedHold,
        _after_repair(GridRoute),
        _after_repair(Extract),
        _after_repair(timing),
        OpenROAD.CheckAntennas,
        Supply,
        *views,
        checks.StreamOut,
        Picture,
        checks.MacroRules,
        checks.MacroGeometry,
        checks.AllRules if magic else checks.WiringRules,
        checks.LayoutVersusSchematicWithNetgen if netgen else checks.LayoutVersusSchematic,
    ]


def _after_repair(kind: Any) -> Any:
    """The same step once more, which does nothing if hold needed no repair."""

    def run(self: Any, state_in: Any, **kwargs: Any) -> Any:
        return (
            kind.run(self, state_in, **kwargs)
            if state_in.metrics["megamul__hold_repair__count"]
            else ({}, {})
        )

    return type(kind.__name__, (kind,), {"run": run, "name": f"{kind.name}, Again"})
