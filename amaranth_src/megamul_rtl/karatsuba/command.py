"""The accelerator's one command, *frame*, which takes one beat of the command stream.

A frame of S steps takes S input beats and gives a packet of S output beats. Beat t holds bit t of every
coefficient. The frame multiplies the key by the weights that the frame before it loaded, modulo 2^S::

    step     0                        S - tail_steps     S - load_steps                        S
    key      | its bits, lowest first | ignored          | ignored                             |
    weights  | ignored                | ignored          | host_levels + 1 bits, then ignored  |

A weight is a sum of binary coefficients, and must not exceed 2^host_levels. After a reset the weights are
undefined, so the first frame has only a tail.
"""

from megamul_rtl.isa.registers import Error

from .config import KaratsubaConfig

IDENTITY = 0x4D4B_0001
"""``MK`` and the version of the command set."""

OPCODE = 1
OPCODE_BITS = 8
STEP_BITS = 12


def encode_frame(steps: int) -> int:
    return OPCODE | steps << OPCODE_BITS


def frame_steps(command: int) -> int:
    return command >> OPCODE_BITS


def first_error(command: int, config: KaratsubaConfig) -> Error:
    if command % (1 << OPCODE_BITS) != OPCODE:
        return Error.OPCODE
    if frame_steps(command) >> STEP_BITS:
        return Error.RESERVED
    return Error.LENGTH if frame_steps(command) < config.tail_steps else Error.NONE
