"""The Wishbone slave, in front of a small chip, on a simulator that shows X."""

import dataclasses
import struct

import pytest

from megamul_rtl.caravel.bus_map import BASE, BusFlag, BusRegister
from megamul_rtl.caravel.wrapper import export_wrapper
from megamul_rtl.config import PRESETS
from megamul_rtl.isa.encoding import encode
from megamul_rtl.isa.registers import CONTROL_RESUME, IDENTITY, SELF_TEST, Error, Register, SelfTestFlag
from megamul_rtl.isa.rows.commands import Load, Unload
from megamul_sim.icarus import Icarus, Pins

INPUTS = {"reset": 1, "cyc": 1, "stb": 1, "we": 1, "sel": 4, "adr": 32, "dat_w": 32}
PINS = Pins("megamul_bus_chip", INPUTS, {"ack": 1, "dat_r": 32, "irq": 3})
IDLE = BusFlag.COMMAND_ROOM | BusFlag.INPUT_ROOM
DONE_IRQ, ERROR_IRQ, OUTPUT_IRQ = 1, 2, 4


class Master:
    """Its accesses follow each other with no gap, and each must end within 10 cycles."""

    def __init__(self, icarus):
        self.icarus = icarus

    def access(self, offset, **wires):
        for _ in range(10):
            outputs = self.icarus.cycle(cyc=1, stb=1, adr=BASE + offset, **wires)
            assert outputs["ack"] is not None
            if outputs["ack"]:
                return outputs["dat_r"]
        pytest.fail("the bus hangs")

    def read(self, offset):
        return self.access(offset, we=0, sel=15)

    def write(self, offset, value, sel=15):
        self.access(offset, we=1, sel=sel, dat_w=value)

    def send(self, *commands):
        for (beat,) in struct.iter_unpack("<I", encode(commands)):
            while not self.read(BusRegister.FLAGS) & BusFlag.COMMAND_ROOM:
                pass
            self.write(BusRegister.COMMAND, beat)

    def rest(self, cycles=5, **wires):
        """Returns the interrupts."""
        for _ in range(cycles):
            outputs = self.icarus.cycle(**{"cyc": 0, "stb": 0} | wires)
            assert outputs["ack"] == 0
        return outputs["irq"]


@pytest.fixture(scope="module")
def icarus(tmp_path_factory):
    design = export_wrapper(dataclasses.replace(PRESETS["caravel"], cache_words=64))
    with Icarus(design.write(tmp_path_factory.mktemp("wrapper")), PINS) as icarus:
        yield icarus


@pytest.fixture
def bus(icarus):
    master = Master(icarus)
    master.rest(1, reset=1)
    assert master.rest(reset=0) == 0
    return master


def test_the_chips_registers_are_at_the_base(bus):
    assert [bus.read(Register.IDENTITY), bus.read(Register.CACHE_WORDS)] == [IDENTITY, 64]
    assert bus.read(BusRegister.FLAGS) == IDLE


@pytest.mark.parametrize("wires", [{"cyc": 1}, {"stb": 1}, {"cyc": 1, "stb": 1, "adr": 0x2000_0100}], ids=str)
def test_another_slaves_access_gets_no_acknowledge(bus, wires):
    bus.rest(20, **{"adr": BASE + BusRegister.COMMAND, "we": 1, "sel": 15} | wires)
    assert bus.read(BusRegister.FLAGS) == IDLE
    assert bus.read(Register.STATUS) == 0


@pytest.mark.parametrize(
    "mistake",
    [
        lambda bus: bus.read(BusRegister.OUTPUT),
        lambda bus: bus.read(BusRegister.COMMAND),
        lambda bus: bus.read(0xFC),
        lambda bus: bus.read(0x0FFF_FFFC),
        lambda bus: bus.write(Register.IDENTITY, 1),
        lambda bus: bus.write(0x200 + BusRegister.COMMAND, 1),
        lambda bus: bus.write(BusRegister.COMMAND, 1, sel=1),
    ],
)
def test_a_mistake_is_answered_flagged_and_changes_nothing(bus, mistake):
    bus.write(BusRegister.INTERRUPTS, BusFlag.REFUSED)
    assert not mistake(bus)
    assert bus.read(BusRegister.FLAGS) == IDLE | BusFlag.REFUSED
    assert bus.rest() == ERROR_IRQ
    bus.write(BusRegister.FLAGS, BusFlag.REFUSED)
    assert (bus.read(BusRegister.FLAGS), bus.read(Register.STATUS), bus.rest()) == (IDLE, 0, 0)


def test_a_beat_that_finds_no_room_is_refused_and_reset_drops_the_others(bus):
    for _ in range(40):
        bus.write(BusRegister.INPUT, 7)
    assert bus.read(BusRegister.FLAGS) == BusFlag.COMMAND_ROOM | BusFlag.REFUSED
    bus.write(BusRegister.RESET, 0)
    assert (bus.read(BusRegister.FLAGS), bus.read(Register.BEATS_IN)) == (IDLE, 0)


def test_words_go_through_the_cache_and_done_comes_after_the_last(bus):
    bus.write(BusRegister.INTERRUPTS, BusFlag.DONE | BusFlag.OUTPUT_READY)
    bus.send(Load(address=32, words=4))
    assert bus.rest(60) == 0
    for beat in range(8):
        bus.write(BusRegister.INPUT, 100 + beat)
    assert bus.rest(90) == DONE_IRQ
    bus.send(Unload(address=32, words=4))
    assert bus.rest(90) == OUTPUT_IRQ
    for beat in range(8):
        last = BusFlag.OUTPUT_LAST * (beat == 7)
        assert bus.read(BusRegister.FLAGS) == IDLE | BusFlag.OUTPUT_READY | last
        assert bus.read(BusRegister.OUTPUT) == 100 + beat
    assert bus.rest(20) == DONE_IRQ


def test_an_illegal_command_interrupts_until_it_is_cleared(bus):
    bus.write(BusRegister.INTERRUPTS, BusFlag.DONE | BusFlag.HALTED)
    bus.send(Unload(address=64, words=2))
    assert bus.rest(40) == ERROR_IRQ
    assert bus.read(Register.ERROR) == Error.RANGE
    bus.write(Register.CONTROL, CONTROL_RESUME)
    bus.write(BusRegister.FLAGS, BusFlag.HALTED)
    assert (bus.rest(40), bus.read(Register.STATUS)) == (0, 0)


def test_the_latches_themselves_pass_the_self_test(bus):
    bus.write(BusRegister.INTERRUPTS, BusFlag.DONE)
    bus.write(SELF_TEST, SelfTestFlag.RUNNING)
    assert bus.rest(70 * 32) == 0
    assert bus.rest(60) == DONE_IRQ
    assert bus.read(SELF_TEST) == SelfTestFlag.FINISHED
