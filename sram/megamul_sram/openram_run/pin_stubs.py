"""Checks that each signal wire runs straight in from the border, since the LEF repair relies on that."""

from typing import Any

_ROUNDING_UM = 0.001


def check(macro: Any, depth_um: float) -> None:
    for name in macro.pins:
        if name in macro.ext_supplies:
            continue
        (pin,) = macro.get_pins(name)
        outer = pin.cx(), pin.cy()
        inner = (
            min(max(pin.cx(), depth_um), macro.width - depth_um),
            min(max(pin.cy(), depth_um), macro.height - depth_um),
        )
        wires = (shape for shape in macro.objs if shape.name == "rect" and shape.lpp == pin.lpp)
        if not any(_covers(wire, *outer) and _covers(wire, *inner) for wire in wires):
            raise RuntimeError(f"the wire to {name} bends within {depth_um} um of the border")


def _covers(wire: Any, x: float, y: float) -> bool:
    across, up = x - wire.offset.x, y - wire.offset.y
    return bool(
        -_ROUNDING_UM <= across <= wire.width + _ROUNDING_UM
        and -_ROUNDING_UM <= up <= wire.height + _ROUNDING_UM
    )
