"""A Wishbone slave in front of the chip's AXI ports."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import delay
from megamul_rtl.caravel.bus_map import BASE, BusFlag, BusRegister
from megamul_rtl.export import Block
from megamul_rtl.front_end.ports import host_ports
from megamul_rtl.isa import registers
from megamul_rtl.isa.registers import Register

_OFFSET_BITS = 9
_SETTLED = 7  # cycles after new work, by which STATUS shows it


class WishboneSlave(Block):
    """Classic cycles, of 32 bits. It never waits for a stream, so every access is answered within 8 cycles.

    ``selected`` is CYC and STB. The chip has no wire for its status, so while it has work the slave reads
    that register in its spare cycles.
    """

    def __init__(self) -> None:
        bus = {"selected": In(1), "we": In(1), "sel": In(4), "adr": In(32), "dat_w": In(32)}
        answers = {"ack": Out(1), "dat_r": Out(32), "irq": Out(3), "reset_chip": Out(1)}
        super().__init__(bus | answers | {name: port.flip() for name, port in host_ports(32).items()})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        request = delay(m, self.selected & (self.adr[28:] == BASE >> 28), 1, name="request", reset=True)
        well_formed = ~self.adr[_OFFSET_BITS:28].any() & (self.sel.all() | ~self.we)
        well_formed = delay(m, well_formed, 1, name="well_formed")
        offset = Cat(0, 0, delay(m, self.adr[2:_OFFSET_BITS], 1, name="word"))
        writes, data = delay(m, self.we, 1, name="writes"), delay(m, self.dat_w, 1, name="data")

        done, halted, refused, working = Signal(), Signal(), Signal(), Signal()
        state = {
            BusFlag.COMMAND_ROOM: ~self.s_axis_cmd_tvalid,
            BusFlag.INPUT_ROOM: ~self.s_axis_data_tvalid,
            BusFlag.OUTPUT_READY: self.m_axis_data_tvalid,
            BusFlag.OUTPUT_LAST: self.m_axis_data_tvalid & self.m_axis_data_tlast,
            BusFlag.DONE: done,
            BusFlag.HALTED: halted,
            BusFlag.REFUSED: refused,
        }
        flags, enabled = Cat(state[flag] for flag in BusFlag), Signal(len(BusFlag))
        causes = BusFlag.DONE, BusFlag.HALTED | BusFlag.REFUSED, BusFlag.OUTPUT_READY
        m.d.sync += self.irq.eq(Cat((flags & enabled & cause).any() for cause in causes))

        quiet = Signal(range(_SETTLED + 1))
        m.d.sync += quiet.eq(Mux(self.s_axis_cmd_tvalid, 0, quiet + (quiet != _SETTLED)))
        new_work = [working.eq(1), done.eq(0), quiet.eq(0)]

        m.d.sync += [self.ack.eq(0), self.reset_chip.eq(0), self.m_axis_data_tready.eq(0)]
        for channel in ("s_axis_cmd_t", "s_axis_data_t", "s_axil_aw", "s_axil_w", "s_axil_ar"):
            with m.If(getattr(self, f"{channel}ready")):
                m.d.sync += getattr(self, f"{channel}valid").eq(0)
        m.d.comb += [
            self.s_axil_awaddr.eq(offset),
            self.s_axil_wdata.eq(data),
            self.s_axil_wstrb.eq(0xF),
            self.s_axil_bready.eq(1),
            self.s_axil_rready.eq(1),
        ]

        def is_write(register: BusRegister) -> Any:
            return well_formed & writes & (offset == register)

        def is_read(register: BusRegister) -> Any:
            return well_formed & ~writes & (offset == register)

        def serve() -> None:
            m.d.sync += [self.ack.eq(1), self.dat_r.eq(0)]
            with m.If(is_write(BusRegister.COMMAND) & ~self.s_axis_cmd_tvalid):
                m.d.sync += [self.s_axis_cmd_tvalid.eq(1), self.s_axis_cmd_tdata.eq(data), *new_work]
            with m.Elif(is_write(BusRegister.INPUT) & ~self.s_axis_data_tvalid):
                m.d.sync += [self.s_axis_data_tvalid.eq(1), self.s_axis_data_tdata.eq(data)]
            with m.Elif(is_read(BusRegister.OUTPUT) & self.m_axis_data_tvalid):
                m.d.sync += [self.m_axis_data_tready.eq(1), self.dat_r.eq(self.m_axis_data_tdata)]
            with m.Elif(is_read(BusRegister.FLAGS)):
                m.d.sync += self.dat_r.eq(flags)
            with m.Elif(is_write(BusRegister.FLAGS)):
                for flag in (BusFlag.DONE, BusFlag.HALTED, BusFlag.REFUSED):
                    m.d.sync += state[flag].eq(state[flag] & ~(data & flag).any())
            with m.Elif(is_read(BusRegister.INTERRUPTS)):
                m.d.sync += self.dat_r.eq(enabled)
            with m.Elif(is_write(BusRegister.INTERRUPTS)):
                m.d.sync += enabled.eq(data)
            with m.Elif(is_write(BusRegister.RESET)):
                cleared = Cat(done, halted, refused, working, self.s_axis_cmd_tvalid, self.s_axis_data_tvalid)
                m.d.sync += [self.reset_chip.eq(1), cleared.eq(0)]
            with m.Else():
                m.d.sync += refused.eq(1)

        with m.FSM():
            with m.State("IDLE"):
                to_chip = request & well_formed & ~offset[registers.ADDRESS_BITS :].any()
                with m.If(to_chip & writes):
                    m.d.sync += [self.s_axil_awvalid.eq(1), self.s_axil_wvalid.eq(1)]
                    m.next = "WRITE"
                with m.Elif(to_chip):
                    m.d.sync += [self.s_axil_arvalid.eq(1), self.s_axil_araddr.eq(offset)]
                    m.next = "READ"
                with m.Elif(request):
                    serve()
                    m.next = "ACKNOWLEDGE"
                with m.Elif(working):
                    m.d.sync += [self.s_axil_arvalid.eq(1), self.s_axil_araddr.eq(Register.STATUS)]
                    m.next = "POLL"

            with m.State("WRITE"), m.If(self.s_axil_bvalid):
                m.d.sync += [self.ack.eq(1), refused.eq(refused | self.s_axil_bresp.any()), quiet.eq(0)]
                with m.If((offset == registers.SELF_TEST) & ~self.s_axil_bresp.any()):
                    m.d.sync += new_work
                m.next = "ACKNOWLEDGE"

            with m.State("READ"), m.If(self.s_axil_rvalid):
                m.d.sync += [self.ack.eq(1), self.dat_r.eq(self.s_axil_rdata)]
                m.d.sync += refused.eq(refused | self.s_axil_rresp.any())
                m.next = "ACKNOWLEDGE"

            with m.State("POLL"), m.If(self.s_axil_rvalid):
                has_halted = (self.s_axil_rdata & registers.STATUS_HALTED).any()
                with m.If((quiet == _SETTLED) & ~(self.s_axil_rdata & registers.STATUS_BUSY).any()):
                    m.d.sync += [working.eq(0), done.eq(~has_halted), halted.eq(halted | has_halted)]
                m.next = "IDLE"

            # `request` shows the access that has just ended for one more cycle, or for two if the master
            # changes its outputs while the wrapper's latches are shut.
            with m.State("ACKNOWLEDGE"):
                m.next = "STALE"
            with m.State("STALE"):
                m.next = "STALE_AGAIN"
            with m.State("STALE_AGAIN"):
                m.next = "IDLE"
        return m
