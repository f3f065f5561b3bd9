"""The chip under cocotbext-axi's masters and slaves, which share no code with our own benches."""

import logging
import os
import random
import warnings

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, FallingEdge, RisingEdge
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiResp, AxiStreamBus, AxiStreamSink, AxiStreamSource

from megamul_rtl.isa.encoding import COMMAND_BEATS
from megamul_rtl.isa.registers import STATUS_BUSY, Register
from small_chips import SMALL_CHIPS

warnings.filterwarnings("ignore", category=DeprecationWarning, module="cocotbext")

CONFIG = SMALL_CHIPS[os.environ["CHIP"]]

READY = ["s_axis_cmd_tready", "s_axis_data_tready", "s_axil_awready", "s_axil_wready", "s_axil_arready"]
# Each channel that the chip drives, with its payload.
CHANNELS = {"m_axis_data_t": ["data", "last"], "s_axil_b": ["resp"], "s_axil_r": ["data", "resp"]}


def pauses():
    while True:
        rate = random.choice([0, 0.3, 0.8])
        yield from (random.random() < rate for _ in range(random.randrange(20)))


class Chip:
    @classmethod
    async def power_up(cls, dut, *, stalls):
        chip = cls(dut)
        if stalls:
            write, read = chip.lite.write_if, chip.lite.read_if
            lite = write.aw_channel, write.w_channel, write.b_channel, read.ar_channel, read.r_channel
            for channel in (chip.commands, chip.data, chip.output, *lite):
                channel.set_pause_generator(pauses())
        cocotb.start_soon(chip._watch_outputs())
        await chip.reset()
        return chip

    def __init__(self, dut):
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)
        self.dut = dut
        dut.rst.value = 1
        Clock(dut.clk, 10, "ns").start(start_high=False)

        def stream(kind, prefix):
            return kind(AxiStreamBus.from_prefix(dut, prefix), dut.clk, dut.rst, byte_size=32)

        self.commands = stream(AxiStreamSource, "s_axis_cmd")
        self.data = stream(AxiStreamSource, "s_axis_data")
        self.output = stream(AxiStreamSink, "m_axis_data")
        self.lite = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), dut.clk, dut.rst)

    async def reset(self):
        """One cycle, which must be enough."""
        self.dut.rst.value = 1
        await RisingEdge(self.dut.clk)
        await FallingEdge(self.dut.clk)
        for stream in (self.commands, self.data, self.output):
            stream.clear()
        self.dut.rst.value = 0

    def offer(self, encoded, slots):
        for bits in encoded:
            self.commands.send_nowait([bits >> 32 * beat & 0xFFFF_FFFF for beat in range(COMMAND_BEATS)])
        if slots:
            self.data.send_nowait(slots)

    async def finish(self):
        """Wait until the chip has taken every beat and is not busy. Returns the packets that it sent."""
        await self.commands.wait()
        await self.data.wait()
        await ClockCycles(self.dut.clk, 4)
        while await self.read(Register.STATUS) & STATUS_BUSY:
            pass
        return [self.output.recv_nowait().tdata for _ in range(self.output.count())]

    async def read(self, register):
        answer = await self.lite.read(register, 4)
        assert answer.resp == AxiResp.OKAY
        return int.from_bytes(answer.data, "little")

    async def write(self, address, value):
        return (await self.lite.write(address, value.to_bytes(4, "little"))).resp

    async def _watch_outputs(self):
        """No X on a handshake or a valid payload, and no change to a payload before it is taken."""

        def known(name):
            value = getattr(self.dut, name).value
            assert value.is_resolvable, f"{name} is {value}"
            return int(value)

        stalled = {}
        while True:
            await RisingEdge(self.dut.clk)
            if self.dut.rst.value:
                assert not any(known(f"{channel}valid") for channel in CHANNELS), "VALID during reset"
                stalled = {}
                continue
            for name in READY:
                known(name)
            for channel, fields in CHANNELS.items():
                payload = [known(channel + field) for field in fields] if known(f"{channel}valid") else None
                assert stalled.get(channel) in (None, payload), f"{channel} changed while it was stalled"
                stalled[channel] = None if known(f"{channel}ready") else payload
