"""The AXI4-Lite register map, and the reasons that the chip can halt with."""

from enum import IntEnum

ADDRESS_BITS = 8

IDENTITY = 0x4D4D_0001
"""``MM`` and the version of the command set."""

STATUS_BUSY = 1 << 0
STATUS_HALTED = 1 << 1
CONTROL_RESUME = 1 << 0


class Documented(IntEnum):
    """An enumeration whose members carry their line of the reference page."""

    meaning: str

    def __new__(cls, value: int, meaning: str = "") -> "Documented":
        member = int.__new__(cls, value)
        member._value_ = value
        member.meaning = meaning
        return member


class Register(Documented):
    """Byte offsets of the 32-bit registers. Counters start at reset and wrap."""

    IDENTITY = 0x00, "0x4D4D in the upper half, the command set's version in the lower"
    LANES = 0x04, "lanes"
    CACHE_WORDS = 0x08, "words of cache"
    PORT_BITS = 0x0C, "width of the data streams"
    STATUS = 0x10, "bit 0: busy; bit 1: halted by an illegal command, with all earlier work finished"
    ERROR = 0x14, "why the chip halted, or 0"
    CONTROL = 0x18, "the only writable one of these: bit 0 makes a halted chip resume; reads as 0"
    COMMANDS = 0x20, "legal commands accepted"
    CYCLES = 0x24, "busy cycles, from a command's first beat to the last write or output beat"
    TRANSFORM_CYCLES = 0x28, "cycles that issued butterflies"
    POINTWISE_CYCLES = 0x2C, "cycles that issued element-wise arithmetic"
    PORT_CYCLES = 0x30, "cycles that only moved words, or waited for the port"
    BEATS_IN = 0x34, "beats accepted on the input stream"
    BEATS_OUT = 0x38, "beats delivered on the output stream"


SELF_TEST = 0x1C
"""The offset of a register that only a chip with ``self_test`` has."""
SELF_TEST_ADDRESS_SHIFT = 12
"""From this bit up it holds the first cache word that was read wrong."""


class SelfTestFlag(Documented):
    RUNNING = 1 << 0, "the test runs, and commands wait; write it to an idle chip to start one"
    FINISHED = 1 << 1, "the test has run to its end"
    FAILED = 1 << 2, "a word was read wrong"


class Error(Documented):
    """Why a command is illegal. A command that breaks several rules reports the lowest."""

    NONE = 0, "no error"
    OPCODE = 1, "the opcode is not defined"
    RESERVED = 2, "a bit outside the command's fields is set"
    PLACE = 3, "an operand or result is in a place that the command does not allow"
    LENGTH = 4, "the length is zero, too short for the command, or longer than the cache"
    ALIGNMENT = 5, "an address or a word count is not aligned"
    RANGE = 6, "the words do not all lie in the cache"
    OVERLAP = 7, "the result overlaps an operand only in part"
    STAGE = 8, "the transform has no such stage"
    DIGIT_BITS = 9, "digits must have 16 to 31 bits"
    SCALAR = 10, "the scalar is not below p, or with prime below 2^62"
    UNSUPPORTED = 11, "this configuration cannot scale twiddles, or has no other modulus"
    SEQUENCE = 12, "a second 12-point command has no load before it, or no modulus has been set"
