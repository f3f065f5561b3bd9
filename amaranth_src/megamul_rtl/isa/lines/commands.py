"""The commands on lines. The decoder, the encoder, the model and the reference page all derive from them."""

from dataclasses import dataclass

from megamul_rtl.isa.encoding import Command
from megamul_rtl.isa.registers import Documented

ORDER = 3 << 22
"""Of the root ζ, whose exponents the commands hold."""

RAISE_BITS = 7
"""A join sends its sum, which is twice the product, this much higher: the product then starts at byte 1."""

FIELD_BITS = {
    "opcode": 5,
    "format": 2,
    "triple": 1,
    "line": 8,
    "lines": 8,
    "other_line": 8,
    "depth": 3,
    "inverse": 1,
    "twisted": 1,
    "paired": 1,
    "first": 1,
    "last": 1,
    "weight": 24,
    "twist": 24,
    "top": 48,
    "reserved": 88,
}


class Format(Documented):
    """How values lie on the port: packed, the lowest byte first. A line always fills whole beats."""

    WORDS = 0, "8 bytes each; words at or above p are reduced on the way in"
    DIGITS_24 = 1, "3 bytes each"
    DIGITS_16 = 2, "2 bytes each"

    @property
    def bytes(self) -> int:
        return (8, 3, 2)[self]


@dataclass(frozen=True, kw_only=True)
class LineCommand(Command):
    """The cache is two *regions* of L *lines*. A line has W *rows* of m words, one in each tile.

    W is 2·2^b, or with ``triple`` 3·2^b. A line must be read with the ``triple`` that it was written with.
    A command works on ``lines`` lines of one region, from number ``line`` on; the second region starts at L.
    Below, x[j][r][t] is word t of row r of the command's line j. ω(n) is the root of order n, and ζ is
    ω(3·2^22).

    Commands start in order, and the result is as if each ended before the next began. But a load, a pass and
    a command with output run side by side, unless two of them would read one region, or write one region,
    or one writes a line that the other reads.
    """

    field_bits = FIELD_BITS
    triple: bool = False
    line: int = 0
    lines: int


@dataclass(frozen=True, kw_only=True)
class LoadLines(LineCommand):
    """Write values from the port to the lines, one to a word."""

    opcode = 8
    format: Format = Format.WORDS


@dataclass(frozen=True, kw_only=True)
class UnloadLines(LineCommand):
    """Send the lines' words to the port."""

    opcode = 9


@dataclass(frozen=True, kw_only=True)
class CarryLines(LineCommand):
    """Send the digits of the number in which word i counts 2^(24·i), or with DIGITS_16 2^(16·i).

    Unless ``first``, the words continue the number of the last ``CarryLines``, in the same ``format``. With
    ``last`` the number ends, and 4m more digits follow, which hold all that its words carry out.
    """

    opcode = 10
    format: Format = Format.DIGITS_24
    first: bool = True
    last: bool = True


@dataclass(frozen=True, kw_only=True)
class JoinLines(LineCommand):
    """Send one half of a product, from its residues modulo x^n + 1 and x^n − 1, in digits of 24 bits.

    The n words of the lines are the coefficients of S⁻. Word i stands for itself less p if its top 16 bits
    exceed i. S⁺ has the low 24 bits of each word from ``other_line`` on, in the other region, as its digits,
    and ``top`` above them.

    The first command starts a number with S⁺ + S⁻. The second, with ``last``, adds S⁺ − S⁻ at the next digit
    and sends 4m more digits. That is twice the product. It is sent times 2^7, so the product starts at byte
    1.
    """

    opcode = 11
    other_line: int
    top: int = 0
    last: bool = False


@dataclass(frozen=True, kw_only=True)
class TransformColumns(LineCommand):
    """One pass that transforms each column of R = 2^``depth`` lines in place. ``line`` is a multiple of R.

    Only the first ``lines`` lines are read, and the others count as zero. Then

        y[k][r][t] = Σ_j x[j][r][t] · (ζ^weight · ω(R)^k)^j

    and with ``twisted`` that is multiplied by (ζ^twist · ω(R·W)^k)^r. ``inverse`` undoes all this exactly.
    """

    opcode = 12
    depth: int
    weight: int = 0
    twisted: bool = False
    twist: int = 0
    inverse: bool = False


@dataclass(frozen=True, kw_only=True)
class TransformLines(LineCommand):
    """One pass that transforms each line in place. With R = 2^``depth`` >= ``lines``, line k becomes

        y[k][K] = Σ_r Σ_t x[k][r][t] · (ζ^twist · ω(R·W·m)^k)^t · ω(W·m)^((m·r + t)·K)

    in a fixed order of K. ``inverse`` undoes this exactly. With ``paired``, it first multiplies each word by
    that of the lines from ``other_line`` on, which are the same lines or lie in the other region.

    So for a root φ, ``TransformColumns`` with ζ^weight = φ^(W·m) and ζ^twist = φ^m, and then this with
    ζ^twist = φ, evaluate a polynomial of n = R·W·m words at all φ · ω(n)^(k + R·K).
    """

    opcode = 13
    depth: int
    twist: int = 0
    inverse: bool = False
    paired: bool = False
    other_line: int = 0


COMMANDS: dict[int, type[Command]] = {
    kind.opcode: kind
    for kind in (LoadLines, UnloadLines, CarryLines, JoinLines, TransformColumns, TransformLines)
}
