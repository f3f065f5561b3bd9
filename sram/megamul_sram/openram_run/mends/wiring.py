"""Moves the wires and vias that OpenRAM puts too near others."""

from typing import Any

from openram.base.vector import vector
from openram.modules.dff_array import dff_array
from openram.modules.sram_1bank import sram_1bank

_CLEAR = 0.7  # between two met3 wires' centres, with a via on each
_JOG_BEFORE_BUS = 2.5  # from a control line's landing, so that it is beyond the bus's three wires
_FLIP_FLOP_VIA_SHIFT = 0.2

_stock_to_bus = sram_1bank.connect_vbus
_stock_power_pin = dff_array.add_power_pin


def install() -> None:
    sram_1bank.connect_vbus = _to_bus
    dff_array.add_power_pin = _power_pin


def _to_bus(macro: Any, source: Any, line: Any) -> None:
    """A control wire lands on the bank's bus at its own height, even where a tap leaves it. Step aside."""
    bank = macro.bank_inst
    taps = [
        bank.offset.y + port.get_pin(name).cy()
        for port in bank.mod.port_data_inst
        for name in ("p_en_bar", "s_en", "w_en")
        if name in port.mod.pin_map
    ]
    tap = min(taps, key=lambda y: abs(y - source.cy()))
    if abs(tap - source.cy()) >= _CLEAR:
        _stock_to_bus(macro, source, line)
        return
    rightwards = source.cx() < line.cx()
    start = source.rc() if rightwards else source.lc()
    landing = vector(line.cx(), tap + (_CLEAR if start.y > tap else -_CLEAR))
    jog = landing.x + (-_JOG_BEFORE_BUS if rightwards else _JOG_BEFORE_BUS)
    macro.add_via_stack_center(start, source.layer, "m3")
    macro.add_path("m3", [start, vector(jog, start.y), vector(jog, landing.y), landing])
    macro.add_via_stack_center(landing, "m3", "m2")
    macro.add_path("m2", [landing, line.bc() if landing.y < line.cy() else line.uc()])


def _power_pin(array: Any, name: str, place: Any, **options: Any) -> None:
    """The first via of a row of flip-flops overhangs its end, where the clock's wire passes."""
    _stock_power_pin(array, name, vector(max(place.x, _FLIP_FLOP_VIA_SHIFT), place.y), **options)
