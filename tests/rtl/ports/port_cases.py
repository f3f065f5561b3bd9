"""What a host may do to the ports. ``test_ports`` runs these inside the simulator."""

import random

import cocotb
from cocotb.triggers import ClockCycles, FallingEdge
from cocotbext.axi import AxiResp
from port_masters import CONFIG, Chip

from known_programs import illegal_commands as illegal_examples
from known_programs import load, tour, unload
from megamul_rtl.isa.registers import (
    ADDRESS_BITS,
    CONTROL_RESUME,
    IDENTITY,
    STATUS_BUSY,
    STATUS_HALTED,
    Error,
    Register,
)
from megamul_rtl.isa.rows import commands as c

case = cocotb.test(timeout_time=100, timeout_unit="us")


async def run(chip, program):
    chip.offer(program.encoded, program.data)
    assert await chip.finish() == program.packets


@case
async def registers(dut):
    chip = await Chip.power_up(dut, stalls=True)
    expected = dict.fromkeys(Register, 0) | {
        Register.IDENTITY: IDENTITY,
        Register.LANES: CONFIG.lanes,
        Register.CACHE_WORDS: CONFIG.cache_words,
        Register.PORT_BITS: CONFIG.port_bits,
    }
    # All at once, so that reads overlap writes and each request waits behind the last response.
    addresses = range(0, 1 << ADDRESS_BITS, 4)
    writes = [cocotb.start_soon(chip.write(address, 0xFFFF_FFFF)) for address in addresses]
    reads = [cocotb.start_soon(chip.lite.read(address, 4)) for address in addresses]
    for address, write, read in zip(addresses, writes, reads, strict=True):
        assert await write == (AxiResp.OKAY if address == Register.CONTROL else AxiResp.SLVERR)
        assert (await read).resp == (AxiResp.OKAY if address in expected else AxiResp.SLVERR)
    assert {register: await chip.read(register) for register in Register} == expected


@case
async def stalled_streams(dut):
    chip = await Chip.power_up(dut, stalls=True)
    program = tour(CONFIG, random) + tour(CONFIG, random)
    await run(chip, program)
    assert await chip.read(Register.COMMANDS) == len(program.encoded)
    assert await chip.read(Register.BEATS_IN) == len(program.data) // CONFIG.beat_slots
    assert await chip.read(Register.BEATS_OUT) == sum(map(len, program.packets)) // CONFIG.beat_slots


@case
async def stalled_last_beat(dut):
    """The chip stays busy while one beat is owed in either direction, and does not lose it."""
    chip = await Chip.power_up(dut, stalls=False)
    words = [random.getrandbits(63) for _ in range(10 * CONFIG.pair_words)]
    program = load(CONFIG, words) + unload(CONFIG, words)

    chip.offer(program.encoded, program.data[: -CONFIG.beat_slots])
    await ClockCycles(dut.clk, 150)
    assert await chip.read(Register.STATUS) == STATUS_BUSY
    assert not dut.m_axis_data_tvalid.value

    chip.offer([], program.data[-CONFIG.beat_slots :])
    while not (dut.m_axis_data_tvalid.value and dut.m_axis_data_tlast.value):
        await FallingEdge(dut.clk)
    for cycle in range(60):
        dut.m_axis_data_tready.value = 0  # The sink's own pause would come a beat too late.
        if cycle == 40:
            status = cocotb.start_soon(chip.read(Register.STATUS))
        await FallingEdge(dut.clk)
    assert await status == STATUS_BUSY
    assert chip.output.empty()
    assert await chip.finish() == program.packets


@case
async def illegal_commands(dut):
    """Work before the command finishes, nothing after it starts, and no word of the cache changes."""
    chip = await Chip.power_up(dut, stalls=True)
    words = [random.getrandbits(63) for _ in range(2 * CONFIG.pair_words)]
    await run(chip, load(CONFIG, words))
    before, after = unload(CONFIG, words), load(CONFIG, [0] * len(words))
    for count, (error, bits) in enumerate(illegal_examples(CONFIG).items(), start=2):
        chip.offer([*before.encoded, bits, *after.encoded], after.data)
        assert await chip.finish() == before.packets
        assert await chip.read(Register.STATUS) == STATUS_HALTED
        assert await chip.read(Register.ERROR) == error
        assert await chip.read(Register.COMMANDS) == count
        if error == Error.OPCODE:  # Only the right bit, in the right byte of the right register, resumes.
            await chip.write(Register.CONTROL, 0xFFFF_FFFF ^ CONTROL_RESUME)
            await chip.write(Register.STATUS, CONTROL_RESUME)
            await chip.lite.write(Register.CONTROL + 1, b"\xff")
            await ClockCycles(dut.clk, 4)
            assert await chip.read(Register.STATUS) == STATUS_HALTED
        assert await chip.write(Register.CONTROL, CONTROL_RESUME) == AxiResp.OKAY
        await ClockCycles(dut.clk, 4)
        assert [await chip.read(Register.STATUS), await chip.read(Register.ERROR)] == [0, Error.NONE]
    await run(chip, before + tour(CONFIG, random))


@case
async def resets(dut):
    """A sample of cycles, with X in play. ``test_chip`` tries every cycle on the faster simulator."""
    chip = await Chip.power_up(dut, stalls=False)
    await run(chip, tour(CONFIG, random))
    cycles = await chip.read(Register.CYCLES)
    # Arithmetic on words that were never written fills the data path with X, which must stay there.
    spare = CONFIG.cache_words - CONFIG.pair_words
    undefined = c.MultiplyAdd(address=spare, source_address=spare, words=CONFIG.pair_words)
    for start in range(0, cycles, cycles // 6):
        program = tour(CONFIG, random)
        chip.offer([undefined.encode(), *program.encoded], program.data)
        await ClockCycles(dut.clk, start + random.randrange(cycles // 6))
        await FallingEdge(dut.clk)
        await chip.reset()
        assert [await chip.read(register) for register in (Register.STATUS, Register.CYCLES)] == [0, 0]
        await run(chip, tour(CONFIG, random))
