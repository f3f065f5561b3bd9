"""What each legal command on lines does to the cache and the port, after their docstrings."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from megamul_rtl.compiled import kernel
from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.encoding import Command
from megamul_rtl.isa.layout import VectorLayout, Words, bit_reversal
from megamul_rtl.isa.lines import commands as c
from megamul_rtl.isa.lines.command_set import LINE_COMMANDS
from megamul_rtl.isa.lines.geometry import REGIONS, frequencies, geometry_of
from megamul_rtl.solinas import P, root_of_unity
from megamul_sim.model import passes
from megamul_sim.model.field import Field, Word, multiply
from megamul_sim.model.modulus import SOLINAS, UndefinedResult, twiddles
from megamul_sim.model.port import Port

_ZETA = root_of_unity(c.ORDER)
_P_DIGITS = P >> 24
"""p is this many times 2^24, and one."""


class LineMachine:
    """The state that a program can see: the lines, and what a number has carried out so far."""

    def __init__(self, config: ChipConfig) -> None:
        self._geometry = geometry = geometry_of(config)
        self._cache = np.zeros((REGIONS * geometry.region_lines, geometry.line_words(triple=True)), np.uint64)
        self._widths = np.zeros(len(self._cache), np.intp)
        """The words that each line was last written with."""
        self._carried = 0
        self.state = LINE_COMMANDS.state_at_reset

    def execute(self, command: Command, port: Port) -> None:
        self.state = LINE_COMMANDS.state_after(command, self.state)
        match command:
            case c.LoadLines():
                self._write(command, port.take())
            case c.UnloadLines():
                port.send(self._read(command, command.line).ravel())
            case c.CarryLines() | c.JoinLines():
                port.send(self._digits(command))
            case c.TransformColumns():
                self._write(command, self._columns(command))
            case c.TransformLines():
                self._write(command, self._lines(command))

    def _read(self, command: c.LineCommand, line: int) -> Words:
        words = self._geometry.line_words(command.triple)
        if (self._widths[line : line + command.lines] != words).any():
            raise UndefinedResult(f"{command} reads a line that was not written with {words} words")
        return self._cache[line : line + command.lines, :words]

    def _write(self, command: c.LineCommand, words: Words) -> None:
        lines = words.reshape(-1, self._geometry.line_words(command.triple))
        self._cache[command.line : command.line + len(lines), : lines.shape[1]] = lines
        self._widths[command.line : command.line + len(lines)] = lines.shape[1]

    def _digits(self, command: c.CarryLines | c.JoinLines) -> Words:
        words = self._read(command, command.line).ravel()
        digits = np.empty(len(words) + command.last * self._geometry.tail_digits, np.uint64)
        if isinstance(command, c.CarryLines):
            bits, before = 8 * command.format.bytes, 0 if command.first else self._carried
            carried = _carry(digits, words, words[:0], before, bits, 1, 0)
        else:
            bits, before, sign = (24, self._carried, -1) if command.last else (24, 0, 1)
            addends = self._read(command, command.other_line).ravel()
            carried = _carry(digits, words, addends, before, bits, sign, c.RAISE_BITS)
            carried += command.top << c.RAISE_BITS
        digits[len(words) :] = [
            carried >> bits * n & (1 << bits) - 1 for n in range(len(digits) - len(words))
        ]
        self._carried = carried
        return digits

    def _columns(self, command: c.TransformColumns) -> Words:
        points, rows, sign = (
            1 << command.depth,
            self._geometry.rows(command.triple),
            -1 if command.inverse else 1,
        )
        matrix = np.zeros((points, self._geometry.line_words(command.triple)), np.uint64)
        matrix[: command.lines] = self._read(command, command.line)
        scale = pow(points, -1, P) if command.inverse else 1

        def weigh(words: Words) -> None:
            _scale(words.reshape(1, points, -1), sign * command.weight, 0, scale)

        def twist(words: Words) -> None:
            if command.twisted:
                _scale(
                    words.reshape(points, rows, -1),
                    sign * command.twist,
                    sign * c.ORDER // (points * rows),
                    1,
                )

        before, after = (twist, weigh) if command.inverse else (weigh, twist)
        before(matrix)
        matrix = _transform(matrix, inverse=command.inverse)
        after(matrix)
        return matrix

    def _lines(self, command: c.TransformLines) -> Words:
        lanes, words = self._geometry.lanes, self._geometry.line_words(command.triple)
        order, step = frequencies(self._geometry, command.triple), c.ORDER // (words << command.depth)
        lines = self._read(command, command.line)

        def twisted(matrix: Words, sign: int, scale: int) -> Words:
            by_tile = np.ascontiguousarray(matrix.reshape(command.lines, -1, lanes).swapaxes(1, 2))
            _scale(by_tile, sign * command.twist, sign * step, scale)
            return by_tile.swapaxes(1, 2).reshape(command.lines, words)

        if not command.inverse:
            return _transform(twisted(lines.copy(), 1, 1).T, inverse=False)[order].T
        if command.paired:
            factors = self._read(command, command.other_line)
            lines = passes.products(SOLINAS.field, lines.ravel(), factors.ravel()).reshape(lines.shape)
        return twisted(_transform(lines.T[np.argsort(order)], inverse=True).T, -1, pow(words, -1, P))


@kernel
def _carry(
    digits: Words, words: Words, addends: Words, carried: int, bits: int, sign: int, raised: int
) -> int:
    """Fill in the digits of the sum of (addend + ``sign``·word)·2^``raised``, and return what they carry out.

    With addends, words have signs. Each goes in as its lowest digit and the rest, so that 64 bits suffice.
    """
    mask = (1 << bits) - 1
    for i in range(words.size):
        low, rest = np.int64(words[i] & Word(mask)), np.int64(words[i] >> Word(bits))
        if addends.size:
            if np.int64(words[i] >> Word(48)) > i:
                low, rest = low - 1, rest - _P_DIGITS
            low, rest = sign * low + np.int64(addends[i] & Word(mask)), sign * rest
        total = carried + int(low << raised)
        digits[i], carried = total & mask, (total >> bits) + int(rest << raised)
    return carried


@lru_cache(maxsize=64)
def _natural_order(points: int) -> NDArray[np.intp]:
    """Where the radix-2 passes leave each value."""
    layout = VectorLayout(points, lanes=1)
    rest, third = np.divmod(np.arange(points), 3 if layout.triple else 1)
    return np.asarray((third << layout.depths) + bit_reversal(layout.depths)[rest])


def _transform(matrix: Words, *, inverse: bool) -> Words:
    """Row k of the result is the sum of the rows j times ω^(±j·k)."""
    layout, vector = VectorLayout(len(matrix), lanes=1), matrix.flatten()
    if layout.triple:
        passes.radix_3(SOLINAS.field, vector, Word(SOLINAS.root_of(3, inverse=inverse)))
    for depth in range(layout.depths):
        passes.radix_2(SOLINAS.field, vector, twiddles(SOLINAS, depth, layout.triple, False, inverse), False)
    return vector.reshape(matrix.shape)[_natural_order(len(matrix))]


def _scale(cube: Words, exponent: int, step: int, scale: int) -> None:
    """Multiply ``cube[k][j]`` by ``scale`` · ζ^((``exponent`` + k·``step``)·j), in place."""
    base, ratio = (Word(pow(_ZETA, each % c.ORDER, P)) for each in (exponent, step))
    _scale_by_powers(SOLINAS.field, cube, base, ratio, Word(scale))


@kernel
def _scale_by_powers(field: Field, cube: Words, base: Word, ratio: Word, scale: Word) -> None:
    for k in range(cube.shape[0]):
        factor = scale
        for j in range(cube.shape[1]):
            for i in range(cube.shape[2]):
                cube[k, j, i] = multiply(field, cube[k, j, i], factor)
            factor = multiply(field, factor, base)
        base = multiply(field, base, ratio)
