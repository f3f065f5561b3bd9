"""The whole chip."""

from typing import Any

from amaranth.hdl import Module
from amaranth.lib import stream
from amaranth.lib.wiring import connect

from megamul_rtl.arithmetic.pipeline import delay
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths.radix2.control.central import CentralControl
from megamul_rtl.datapaths.radix2.control.planner import Work
from megamul_rtl.datapaths.radix2.control.self_test import SelfTest
from megamul_rtl.datapaths.radix2.hub.intake import Intake
from megamul_rtl.datapaths.radix2.hub.outlet import Outlet
from megamul_rtl.datapaths.radix2.routing import Routing
from megamul_rtl.export import Block
from megamul_rtl.front_end.ports import host_ports, stream_wires
from megamul_rtl.front_end.register_file import RegisterFile
from megamul_rtl.isa.registers import Register


class Radix2Chip(Block):
    """Central control, the hub and the tiles, behind three AXI4-Stream ports and one AXI4-Lite port.

    ::

        s_axil ────── register file
        s_axis_cmd ── central control ── operation, twiddle ──┐
        s_axis_data ─ intake ─────────── a pair ───────────── routing ── m tiles
        m_axis_data ─ outlet, carries ── a pair ──────────────┘

    ``rst`` is synchronous and active high, and one cycle is enough. It abandons all commands and data that
    are under way; cache words that they would have written are undefined, and the others are kept.
    """

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        super().__init__(host_ports(config.port_bits))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.register_file = register_file = RegisterFile(self.config)
        m.submodules.control = control = CentralControl(self.config)
        m.submodules.intake = intake = Intake(self.config)
        m.submodules.outlet = outlet = Outlet(self.config)
        m.submodules.routing = routing = Routing(self.config)
        connect(m, control.take, intake.take)
        connect(m, control.give, outlet.give)

        commands = stream.Signature(32).create(path=("commands",)) if self.config.self_test else control.beats
        m.d.comb += [
            *stream_wires(self, commands, intake.beats, outlet.beats),
            routing.operation.eq(control.operation),
            routing.twiddle.eq(control.twiddle),
            routing.from_port.eq(intake.pair),
            outlet.results.eq(routing.results),
        ]

        if self.config.any_modulus:
            m.d.comb += control.from_port.eq(intake.pair[0])

        # Commands before an illegal one still need their data, so the input is dropped only after them.
        busy = control.busy | outlet.busy
        stopped = control.error.any() & ~busy & ~register_file.resume
        halted = delay(m, stopped, 1, name="halted", reset=True)
        events = {
            Register.COMMANDS: control.accepted,
            Register.CYCLES: busy,
            Register.TRANSFORM_CYCLES: control.work[Work.TRANSFORM],
            Register.POINTWISE_CYCLES: control.work[Work.POINTWISE],
            Register.PORT_CYCLES: control.work[Work.PORT],
            Register.BEATS_IN: intake.beats.valid & intake.beats.ready,
            Register.BEATS_OUT: outlet.beats.valid & outlet.beats.ready,
        }
        m.d.comb += [intake.flush.eq(halted), control.resume.eq(register_file.resume)]
        if self.config.self_test:
            m.submodules.self_test = test = SelfTest(self.config)
            m.d.comb += [
                test.request.eq(register_file.test_request),
                test.busy.eq(busy),
                register_file.test_state.eq(test.state),
                routing.test_start.eq(test.start),
                test.reports.eq(routing.test_reports),
                control.beats.payload.eq(commands.payload),
                control.beats.valid.eq(commands.valid & ~test.running),
                commands.ready.eq(control.beats.ready & ~test.running),
            ]
            busy |= test.running
        register_file.attach(m, self, events, busy=busy, stopped=stopped, halted=halted, error=control.error)
        return m
