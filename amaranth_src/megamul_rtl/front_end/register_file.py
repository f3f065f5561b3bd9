"""The AXI4-Lite port: identity, status, the error and the counters."""

from collections.abc import Mapping
from typing import Any

from amaranth.hdl import Cat, Module, Mux, ResetSignal, Signal
from amaranth.lib.wiring import In, Out

from megamul_rtl.arithmetic.pipeline import delay
from megamul_rtl.config import ChipConfig
from megamul_rtl.datapaths import datapath_of
from megamul_rtl.export import Block
from megamul_rtl.isa import registers
from megamul_rtl.isa.registers import Error, Register

OKAY, SLVERR = 0b00, 0b10

COUNTERS = [register for register in Register if register >= Register.COMMANDS]

AXI_LITE = {
    "awvalid": In(1),
    "awready": Out(1),
    "awaddr": In(registers.ADDRESS_BITS),
    "wvalid": In(1),
    "wready": Out(1),
    "wdata": In(32),
    "wstrb": In(4),
    "bvalid": Out(1),
    "bready": In(1),
    "bresp": Out(2),
    "arvalid": In(1),
    "arready": Out(1),
    "araddr": In(registers.ADDRESS_BITS),
    "rvalid": Out(1),
    "rready": In(1),
    "rdata": Out(32),
    "rresp": Out(2),
}


def outside_reset(valid: Any) -> Any:
    """AXI wants every VALID low all through a reset, and a register is unknown until the first edge."""
    return valid & ~ResetSignal()


class RegisterFile(Block):
    """A slave with one access under way in each direction, and no path from an input to an output.

    Bit n of ``events`` counts in ``COUNTERS[n]``. An address that is no register, or a write to one that is
    read-only, is answered with SLVERR and changes nothing. The low two address bits are ignored.
    """

    def __init__(self, config: ChipConfig) -> None:
        self.config = config
        state = {"busy": In(1), "halted": In(1), "error": In(Error), "events": In(len(COUNTERS))}
        test = {"test_state": In(32), "test_request": Out(1)} if config.self_test else {}
        super().__init__({**AXI_LITE, **state, "resume": Out(1), **test})

    def attach(
        self,
        m: Module,
        chip: Block,
        events: Mapping[Register, Any],
        *,
        busy: Any,
        stopped: Any,
        halted: Any,
        error: Any,
    ) -> None:
        """Wire it, in the chip's module ``m``, to the chip's ``s_axil`` ports and to what it reports.

        ``halted`` follows ``stopped`` by a cycle, in which the chip must not read as idle.
        """
        for name, member in AXI_LITE.items():
            outer, inner = getattr(chip, f"s_axil_{name}"), getattr(self, name)
            if member.flow == In:
                m.d.comb += inner.eq(outer)
            else:
                m.d.comb += outer.eq(outside_reset(inner) if name.endswith("valid") else inner)
        m.d.comb += [
            self.busy.eq(busy | stopped & ~halted),
            self.halted.eq(halted),
            self.error.eq(error),
            self.events.eq(Cat(events[counter] for counter in COUNTERS)),
        ]

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        # Status and events take one register alike, so the counters are final once the chip reads as idle.
        events = delay(m, self.events, 1, name="events", reset=True)
        status = delay(m, Cat(self.busy, self.halted), 1, name="status", reset=True)
        contents: dict[int, Any] = {
            Register.IDENTITY: datapath_of(self.config).commands.identity,
            Register.LANES: self.config.lanes,
            Register.CACHE_WORDS: self.config.cache_words,
            Register.PORT_BITS: self.config.port_bits,
            Register.STATUS: status,
            Register.ERROR: self.error,
            Register.CONTROL: 0,
        }
        if self.config.self_test:
            contents[registers.SELF_TEST] = self.test_state
        for register, event in zip(COUNTERS, events, strict=True):
            contents[register] = counter = Signal(32, name=register.name.lower())
            m.d.sync += counter.eq(counter + event)

        m.d.comb += self.arready.eq(~self.rvalid)
        with m.If(self.rvalid):
            m.d.sync += self.rvalid.eq(~self.rready)
        with m.Elif(self.arvalid):
            m.d.sync += [self.rvalid.eq(1), self.rresp.eq(OKAY)]
            with m.Switch(self.araddr[2:]):
                for offset, content in contents.items():
                    with m.Case(offset >> 2):
                        m.d.sync += self.rdata.eq(content)
                with m.Default():
                    m.d.sync += [self.rdata.eq(0), self.rresp.eq(SLVERR)]

        to_control = self.awaddr[2:] == Register.CONTROL >> 2
        resumes = self.wstrb[0] & (self.wdata & registers.CONTROL_RESUME).any()
        m.d.comb += self.wready.eq(self.awready)
        m.d.sync += [
            self.awready.eq(self.awvalid & self.wvalid & ~self.awready & ~self.bvalid),
            self.resume.eq(self.awready & to_control & resumes & self.halted),
        ]
        writable = to_control
        if self.config.self_test:
            to_test = self.awaddr[2:] == registers.SELF_TEST >> 2
            starts = self.wstrb[0] & (self.wdata & registers.SelfTestFlag.RUNNING).any()
            m.d.sync += self.test_request.eq(self.awready & to_test & starts)
            writable |= to_test
        with m.If(self.awready):
            m.d.sync += [self.bvalid.eq(1), self.bresp.eq(Mux(writable, OKAY, SLVERR))]
        with m.Elif(self.bready):
            m.d.sync += self.bvalid.eq(0)
        return m
