"""What the management core sees on its bus, and which pads the wrapper uses. It needs no Amaranth."""

from megamul_rtl.isa.registers import Documented

WRAPPER = "user_project_wrapper"

BASE = 0x3000_0000
"""Of Caravel's user bus, which is 2^28 bytes long. The chip's own registers start here."""


class BusRegister(Documented):
    """Byte offsets of the slave's registers. Only whole words are written."""

    COMMAND = 0x100, "write: a beat of the command stream"
    INPUT = 0x104, "write: a beat of the input stream"
    OUTPUT = 0x108, "read: takes a beat of the output stream"
    FLAGS = 0x10C, "read: the flags; write: clears those of DONE, HALTED and REFUSED that are 1"
    INTERRUPTS = 0x110, "read and write: which flags raise their interrupts; none after reset"
    RESET = 0x114, "write: resets the chip, the streams and the flags, but not the cache"


class BusFlag(Documented):
    COMMAND_ROOM = 1 << 0, "COMMAND takes a beat"
    INPUT_ROOM = 1 << 1, "INPUT takes a beat"
    OUTPUT_READY = 1 << 2, "OUTPUT has a beat; user_irq[2]"
    OUTPUT_LAST = 1 << 3, "that beat is the last of its command"
    DONE = 1 << 4, "all commands, or the self-test, have finished; new work clears it; user_irq[0]"
    HALTED = 1 << 5, "the chip has halted at an illegal command; user_irq[1]"
    REFUSED = 1 << 6, "an access found no room, no beat or no register, and did nothing; user_irq[1]"


PADS = 38

# All lie along the top edge. Without `scan`, no pad is used.
SCAN_MODE_PAD = 19
SCAN_SHIFT_PAD = 20
SCAN_IN_PADS = (21, 22, 23)
SCAN_OUT_PADS = (18, 17, 16)
