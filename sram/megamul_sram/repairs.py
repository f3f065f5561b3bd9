"""Corrections to the LEF and the Verilog model that OpenRAM writes."""

import re
from collections.abc import Callable

from .macro import Macro

# Gate area in µm² behind an input pin, from the macro's netlist. Without it, no antenna check sees the pin.
_FLIP_FLOP_GATE_AREA = 0.6
_CLOCK_GATE_AREA = 0.222

# The model shows when data is unknown, not how fast a macro is. These suit any period from 8 ns.
_MODEL_ACCESS_NS, _MODEL_RETAIN_NS = 3.05, 1.18

PIN_DEPTH_UM = 0.68
"""How far a signal pin reaches in from the border, up to the spacing rule from the obstruction behind it.

OpenRAM shows only a 0.38 µm square of the wire, which breaks the minimum-area rule if left unconnected.
"""


def size_um(lef: str) -> tuple[float, float]:
    """The width and the height of the macro in a LEF."""
    ((width, height),) = re.findall(r"SIZE (\S+) BY (\S+) ;", lef)
    return float(width), float(height)


def repair_lef(lef: str, macro: Macro) -> str:
    # OpenROAD refuses a LEF that is finer than the technology's.
    lef = _replace(r"DATABASE MICRONS 2000", "DATABASE MICRONS 1000", lef)
    lef = _replace(r"( *)CLASS BLOCK ;\n", rf"\g<0>\1FOREIGN {macro.name} 0 0 ;\n\1ORIGIN 0 0 ;\n", lef)
    size = size_um(lef)
    signal_pin = r"(DIRECTION (?:IN|OUT)PUT ;\s+PORT\s+LAYER \w+ ;\s+RECT) ([^;]+);"
    lef = _replace(signal_pin, lambda pin: f"{pin[1]} {_deepen(pin[2], *size)} ;", lef)
    direction = r"\n( *)DIRECTION INPUT ;\n"
    lef = _replace(rf"PIN clk\d{direction}", rf"\g<0>\1ANTENNAGATEAREA {_CLOCK_GATE_AREA} ;\n", lef)
    return _replace(rf"PIN (?!clk)\S+{direction}", rf"\g<0>\1ANTENNAGATEAREA {_FLIP_FLOP_GATE_AREA} ;\n", lef)


def repair_verilog(verilog: str, macro: Macro) -> str:
    """The model, made quiet, and exactly as deep as the macro."""
    for parameter, value in (
        ("VERBOSE", 0),
        ("RAM_DEPTH", macro.words),
        ("DELAY", _MODEL_ACCESS_NS),
        ("T_HOLD", _MODEL_RETAIN_NS),
    ):
        verilog = _replace(rf"parameter {parameter} = .*", f"parameter {parameter} = {value};", verilog)
    return "`timescale 1ns / 1ps\n" + _replace(r" *// FIXME: This delay is arbitrary.\n", "", verilog)


def _deepen(rectangle: str, width: float, height: float) -> str:
    left, bottom, right, top = map(float, rectangle.split())
    if bottom == 0:
        top = PIN_DEPTH_UM
    elif top == height:
        bottom = height - PIN_DEPTH_UM
    elif left == 0:
        right = PIN_DEPTH_UM
    elif right == width:
        left = width - PIN_DEPTH_UM
    else:
        raise RuntimeError(f"OpenRAM left a pin off the macro's border, at {rectangle.strip()}")
    return " ".join(f"{edge:.3f}" for edge in (left, bottom, right, top))


def _replace(pattern: str, replacement: str | Callable[[re.Match[str]], str], text: str) -> str:
    text, count = re.subn(pattern, replacement, text)
    if not count:
        raise RuntimeError(f"cannot repair OpenRAM's output: it has no match for {pattern!r}")
    return text
