"""Precharges the sense amplifiers' inputs.

OpenRAM precharges only the bit lines. The column multiplexer is NMOS, so behind it an input that the last
read pulled low recovers only to a threshold below the supply. When slow and cold, the amplifier then repeats
its last answer. Here each amplifier gets a precharge cell, in the free part of its own well.
"""

from typing import Any

from openram import OPTS
from openram.base.vector import vector
from openram.modules.port_data import port_data
from openram.modules.sense_amp_array import sense_amp_array
from openram.sram_factory import factory

_ENABLE = "p_en_bar"
_BESIDE = 2.8  # from an amplifier's origin to its precharge cell's
# Each strap on met2: where it leaves the amplifier's bit line, and its height in the precharge cell.
_STRAPS = {"bl": (1.065, 1.66), "br": (1.49, 0.965)}

_stock_amplifiers = sense_amp_array.create_netlist
_stock_amplifier_pins = sense_amp_array.add_layout_pins
_stock_amplifier_instance = port_data.create_sense_amp_array
_stock_control_pins = port_data.route_control_pins


def install() -> None:
    """Only for a macro with a column multiplexer."""
    sense_amp_array.create_netlist = _add_cells
    sense_amp_array.add_layout_pins = _draw_cells
    port_data.create_sense_amp_array = _connect_enable
    port_data.route_control_pins = _draw_enable


def _add_cells(array: Any) -> None:
    _stock_amplifiers(array)
    array.add_pin(_ENABLE, "INPUT")
    bit_cell = array.bitcell
    cell = factory.create(
        module_type=OPTS.precharge, bitcell_bl=bit_cell.get_bl_name(), bitcell_br=bit_cell.get_br_name()
    )
    array.prechargers = []
    for bit in range(array.word_size):
        array.prechargers.append(array.add_inst(name=f"precharge_{bit}", mod=cell))
        array.connect_inst([f"bl_{bit}", f"br_{bit}", _ENABLE, "vdd"])


def _draw_cells(array: Any) -> None:
    _stock_amplifier_pins(array)
    rail = max(pin.cy() for pin in array.amp.get_pins("vdd"))
    for amplifier, cell in zip(array.local_insts, array.prechargers, strict=True):
        cell.place(vector(amplifier.lx() + _BESIDE, rail - cell.mod.get_pin("vdd").cy()))
        for name in ("vdd", "en_bar"):
            pin = cell.get_pin(name)
            array.add_via_stack_center(pin.center(), pin.layer, "m3", min_area=True)
        for name, (x, height) in _STRAPS.items():
            ends = [vector(at, cell.by() + height) for at in (amplifier.lx() + x, cell.get_pin(name).cx())]
            array.add_path("m2", ends)
            for end in ends:
                array.add_via_center(array.m1_stack, end, directions=("V", "H"))
    array.width = cell.rx()  # the supply rails are drawn to here
    y = cell.get_pin("en_bar").cy()
    array.add_layout_pin_segment_center(_ENABLE, "m3", vector(0, y), vector(array.width, y))


def _connect_enable(port: Any) -> None:
    connect = port.connect_inst
    port.connect_inst = lambda nets: connect([*nets, _ENABLE])
    _stock_amplifier_instance(port)
    del port.connect_inst


def _draw_enable(port: Any) -> None:
    """On met2 down the replica column, which has neither multiplexer nor amplifier."""
    _stock_control_pins(port)
    x = port.precharge_array.local_insts[-1 if port.port else 0].get_pin("en_bar").cx()
    source, rail = port.precharge_array_inst.get_pin("en_bar"), port.sense_amp_array_inst.get_pin(_ENABLE)
    corner = vector(x, rail.cy())
    port.add_path("m2", [vector(x, source.cy()), corner])
    port.add_via_center(port.m2_stack, corner)
    port.add_path("m3", [corner, rail.center()])
