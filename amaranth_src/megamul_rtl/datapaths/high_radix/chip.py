"""The whole chip."""

from typing import Any

from amaranth.hdl import Module
from amaranth.lib.wiring import connect

from megamul_rtl.arithmetic.pipeline import delay
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.high_radix.control.central import Dispatcher
from megamul_rtl.datapaths.high_radix.hub.intake import LineIntake
from megamul_rtl.datapaths.high_radix.hub.outlet import LineOutlet
from megamul_rtl.datapaths.high_radix.routing import Hypercube
from megamul_rtl.export import Block
from megamul_rtl.front_end.ports import host_ports, stream_wires
from megamul_rtl.front_end.register_file import RegisterFile
from megamul_rtl.isa.registers import Register


class HighRadixChip(Block):
    """Control, the hub and the tiles, behind three AXI4-Stream ports and one AXI4-Lite port.

    ::

        s_axil ────── register file
        s_axis_cmd ── dispatcher, pass engine ── operation, factors ──┐
        s_axis_data ─ intake ─────────────────── a piece ──────────── hypercube ── m tiles
        m_axis_data ─ outlet, carries ────────── a piece ─────────────┘

    ``rst`` is synchronous and active high, and one cycle is enough. It abandons all commands and data that
    are under way; cache words that they would have written are undefined, and the others are kept.
    """

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        super().__init__(host_ports(config.port_bits))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.register_file = register_file = RegisterFile(self.config)
        m.submodules.control = control = Dispatcher(self.config)
        m.submodules.intake = intake = LineIntake(self.config)
        m.submodules.outlet = outlet = LineOutlet(self.config)
        m.submodules.routing = routing = Hypercube(self.config)
        connect(m, control.load, intake.control)
        connect(m, control.unload, outlet.control)

        # Commands before an illegal one still need their data, so the input is dropped only after them.
        stopped = control.error.any() & ~control.busy & ~register_file.resume
        halted = delay(m, stopped, 1, name="halted", reset=True)
        m.d.comb += [
            *stream_wires(self, control.beats, intake.beats, outlet.beats),
            routing.operation.eq(control.operation),
            routing.factors.eq(control.factors),
            routing.from_port.eq(intake.spokes),
            outlet.spokes.eq(routing.to_port),
            intake.flush.eq(halted),
            control.resume.eq(register_file.resume),
        ]
        events = {
            Register.COMMANDS: control.accepted,
            Register.CYCLES: control.busy,
            Register.TRANSFORM_CYCLES: control.transforming,
            Register.POINTWISE_CYCLES: 0,  # point-wise products ride on a transform's pass
            Register.PORT_CYCLES: control.only_moving,
            Register.BEATS_IN: intake.beats.valid & intake.beats.ready,
            Register.BEATS_OUT: outlet.beats.valid & outlet.beats.ready,
        }
        status = {"busy": control.busy, "stopped": stopped, "halted": halted, "error": control.error}
        register_file.attach(m, self, events, **status)
        return m
