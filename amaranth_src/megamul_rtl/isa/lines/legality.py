"""Which commands on lines are legal, and which lines they touch. See ``rules`` for what this code may use."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

from megamul_rtl.isa.encoding import Command, field_names
from megamul_rtl.isa.lines import commands as c
from megamul_rtl.isa.lines.geometry import MIN_DEPTH, REGIONS, Geometry
from megamul_rtl.isa.registers import Error
from megamul_rtl.isa.rules import Term, any_of

_USERS = {
    name: [kind for kind in c.COMMANDS.values() if name in field_names(kind)]
    for name in c.FIELD_BITS
    if name != "opcode"
}

MEANINGS = {
    Error.OPCODE: Error.OPCODE.meaning,
    Error.RESERVED: Error.RESERVED.meaning,
    Error.PLACE: "the format is undefined, or is WORDS for digits; or a forward pass is `paired`",
    Error.LENGTH: "`lines` is zero, or more than a pass's 2^`depth`",
    Error.ALIGNMENT: "the columns do not start at a multiple of their length",
    Error.RANGE: "the lines do not all lie in one region",
    Error.OVERLAP: "the other lines are in the same region, and are not a pass's own",
    Error.STAGE: "2^`depth` is more than a region's lines, or for columns less than 4",
    Error.SCALAR: "an exponent is not below 3·2^22",
    Error.SEQUENCE: "the command continues a number that was not begun, or was begun in another way",
}


class OpenNumber(IntEnum):
    """What the carry unit is in the middle of. The two kinds of digit have the values of their formats."""

    NONE = 0
    DIGITS_24 = 1
    DIGITS_16 = 2
    JOIN = 3


class Span(NamedTuple):
    """What a command does with one region: whether it reads or writes lines ``start`` to ``stop`` − 1."""

    reads: Term
    writes: Term
    start: Term
    stop: Term

    def clashes_with(self, other: "Span") -> Term:
        """Whether they need the same port, or the order of their accesses matters."""
        ordered = self.reads & other.writes | self.writes & other.reads
        overlap = (self.start < other.stop) & (other.start < self.stop)
        return self.reads & other.reads | self.writes & other.writes | ordered & overlap


def _is(f: Any, *kinds: type[Command]) -> Term:
    return any_of(f.opcode == kind.opcode for kind in kinds)


def _has_other(f: Any) -> Term:
    return _is(f, c.JoinLines) | f.paired


def spans(f: Any, geometry: Geometry, choose: Callable[[Term, Term, Term], Term]) -> list[Span]:
    """One for each region, for the legal command with the fields ``f``."""
    depth, last = geometry.depth, geometry.region_lines - 1
    lines = choose(_is(f, c.TransformColumns), 1 << f.depth, f.lines)
    reads, writes = _is(f, c.LoadLines) == 0, _is(f, c.LoadLines, c.TransformColumns, c.TransformLines)
    found = []
    for region in range(REGIONS):
        own = f.line >> depth == region
        start = choose(own, f.line, f.other_line) & last
        other = _has_other(f) & (f.other_line >> depth == region)
        found.append(Span(own & reads | other, own & writes, start, start + lines))
    return found


def open_after(f: Any, before: Term, choose: Callable[[Term, Term, Term], Term]) -> Term:
    opened = choose(f.last, OpenNumber.NONE, choose(_is(f, c.JoinLines), OpenNumber.JOIN, f.format))
    return choose(_is(f, c.CarryLines, c.JoinLines), opened, before)


def judge(
    f: Any, open_number: Term, geometry: Geometry, hold: Callable[[Term, int], Term]
) -> dict[Error, Term]:
    """Whether the command with the fields ``f`` breaks each rule."""
    depth, region = geometry.depth, geometry.region_lines
    columns, lines = hold(_is(f, c.TransformColumns), 1), hold(_is(f, c.TransformLines), 1)
    carry, join = hold(_is(f, c.CarryLines), 1), hold(_is(f, c.JoinLines), 1)
    has_other, points = hold(_has_other(f), 1), hold(1 << f.depth, 8)
    same_region = hold(f.line >> depth == f.other_line >> depth, 1)

    def outside(line: Term) -> Term:
        return hold((line >= REGIONS * region) | ((line & region - 1) + f.lines > region), 1)

    broken = {
        Error.OPCODE: _is(f, *c.COMMANDS.values()) == 0,
        Error.RESERVED: any_of(
            hold(getattr(f, name) != 0, 1) & (_is(f, *kinds) == 0) for name, kinds in _USERS.items()
        ),
        Error.PLACE: (f.format > max(c.Format))
        | carry & (f.format == c.Format.WORDS)
        | f.paired & (f.inverse == 0),
        Error.LENGTH: (f.lines == 0) | (columns | lines) & (f.lines > points),
        Error.ALIGNMENT: columns & (f.line & points - 1 != 0),
        Error.RANGE: outside(f.line) | has_other & outside(f.other_line),
        Error.OVERLAP: has_other & same_region & (join | (f.other_line != f.line)),
        Error.STAGE: (f.depth > depth) | columns & (f.depth < MIN_DEPTH),
        Error.SCALAR: (f.weight >= c.ORDER) | (f.twist >= c.ORDER),
        Error.SEQUENCE: (
            carry & (f.first == 0) & (open_number != f.format)
            | join & f.last & (open_number != OpenNumber.JOIN)
        ),
    }
    return {error: hold(term, 1) for error, term in broken.items()}
