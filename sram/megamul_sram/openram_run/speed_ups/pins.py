"""Shortens what OpenRAM does for each of a macro's many thousand pins."""

import copy
import sys
from functools import cache
from typing import Any

from openram import tech
from openram.base.hierarchy_spice import net_spice
from openram.base.pin_layout import pin_layout
from openram.base.vector import vector


def install() -> None:
    # OpenRAM first searches the net, only to warn of a pin that is connected twice.
    net_spice.connect_pin = lambda net, pin: net.pins.append(pin)
    pin_layout.__deepcopy__ = _copy_pin

    stock_snap = vector.snap_offset_to_grid
    snap = cache(lambda offset: stock_snap(None, offset))
    vector.snap_offset_to_grid = staticmethod(snap)

    # Writing a pin tries to import these settings. If one is absent, Python searches the disk for a module.
    for setting in ("pin_purpose", "label_purpose"):
        if not hasattr(tech, setting):
            sys.modules[f"{tech.__name__}.{setting}"] = None  # type: ignore[assignment]


def _copy_pin(pin: Any, _: object) -> Any:
    twin = copy.copy(pin)
    twin._rect = [copy.copy(corner) for corner in pin.rect]  # all that is ever changed in place
    return twin
