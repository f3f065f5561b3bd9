"""The twins of ``known_programs``, for the commands on lines."""

import numpy as np

from known_programs import Program
from megamul_rtl.isa.encoding import field_offsets
from megamul_rtl.isa.lines import commands as c
from megamul_rtl.isa.lines.geometry import REGIONS, geometry_of
from megamul_rtl.isa.registers import Error


def _slots(number, size):
    return np.frombuffer(number.to_bytes(size, "little"), np.uint32).tolist()


def _halves(words):
    return np.array(words, np.uint64).view(np.uint32).tolist()


def few_words(config):
    return geometry_of(config).line_words(triple=False)


def load(config, words, line=0):
    return Program(
        [c.LoadLines(line=line, lines=len(words) // few_words(config)).encode()], _halves(words), []
    )


def unload(config, words, line=0):
    return Program(
        [c.UnloadLines(line=line, lines=len(words) // few_words(config)).encode()], [], [_halves(words)]
    )


def visit_macros(config, random):
    """A line has words in every bank of every tile. Write both ends of each region, then read them."""
    lines = geometry_of(config).region_lines
    writes = reads = Program([], [], [])
    for line in (region * lines + last * (lines - 1) for region in range(REGIONS) for last in (0, 1)):
        words = [random.getrandbits(63) for _ in range(few_words(config))]
        writes, reads = writes + load(config, words, line), reads + unload(config, words, line)
    return writes + reads


def tour(config, random):
    """A square, and a join of it with a loaded number: every unit has work, and the engines overlap."""
    geometry = geometry_of(config)
    other, digits = geometry.region_lines, geometry.line_words(triple=True)
    number, addend = random.getrandbits(24 * digits), random.getrandbits(24 * digits)
    shape = {"triple": True, "depth": 2}
    commands = [
        c.LoadLines(triple=True, lines=1, format=c.Format.DIGITS_24),
        c.TransformColumns(**shape, lines=1, twisted=True),
        c.LoadLines(triple=True, line=other, lines=1, format=c.Format.DIGITS_24),
        c.TransformLines(**shape, lines=4),
        c.TransformLines(**shape, lines=4, inverse=True, paired=True),
        c.TransformColumns(**shape, lines=4, twisted=True, inverse=True),
        c.CarryLines(triple=True, lines=2),
        *(
            c.JoinLines(triple=True, line=other, other_line=3, lines=1, top=5, last=last)
            for last in (False, True)
        ),
    ]
    top = 5 << 24 * digits  # line 3 of the square is zero
    joined = _slots(
        top + addend + (top - addend << 24 * digits) << 7, 3 * (2 * digits + geometry.tail_digits)
    )
    half = 3 * digits // 4
    return Program(
        [command.encode() for command in commands],
        _slots(number, 3 * digits) + _slots(addend, 3 * digits),
        [_slots(number**2, 3 * (2 * digits + geometry.tail_digits)), joined[:half], joined[half:]],
    )


def illegal_commands(config):
    """An encoded command for each error. Most would write line 0."""
    lines = geometry_of(config).region_lines
    commands = {
        Error.PLACE: c.TransformLines(lines=1, depth=0, paired=True),
        Error.LENGTH: c.TransformColumns(lines=5, depth=2),
        Error.ALIGNMENT: c.TransformColumns(line=1, lines=4, depth=2),
        Error.RANGE: c.LoadLines(lines=lines + 1),
        Error.OVERLAP: c.TransformLines(lines=1, depth=0, inverse=True, paired=True, other_line=1),
        Error.STAGE: c.TransformColumns(lines=2, depth=1),
        Error.SCALAR: c.TransformLines(lines=1, depth=0, twist=c.ORDER),
        Error.SEQUENCE: c.CarryLines(lines=1, first=False),
    }
    reserved = c.LoadLines(lines=1).encode() | 1 << field_offsets(c.FIELD_BITS)["reserved"]
    return {
        Error.OPCODE: 0,
        Error.RESERVED: reserved,
        **{error: each.encode() for error, each in commands.items()},
    }
