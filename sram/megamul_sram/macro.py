"""The sizes of macro that are built, how each arranges its bit cells, and its ports."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

MIN_ROWS, MAX_ROWS = 16, 256
MIN_WIDTH, MAX_WIDTH = 8, 128
MAX_COLUMNS = 256
WORDS_PER_ROW = (1, 2, 4)


class MacroPort(NamedTuple):
    name: str
    direction: Literal["input", "output"]
    bits: int
    clock: str


@dataclass(frozen=True)
class Macro:
    """One macro, whose port 0 reads and writes and whose port 1 only reads.

    A row of bit cells holds ``words_per_row`` words, of which a column multiplexer picks one.
    """

    words: int
    width: int
    words_per_row: int

    @property
    def name(self) -> str:
        return f"megamul_sram_{self.words}x{self.width}_m{self.words_per_row}"

    @property
    def rows(self) -> int:
        return self.words // self.words_per_row

    @property
    def columns(self) -> int:
        return self.width * self.words_per_row

    @property
    def address_bits(self) -> int:
        return (self.words - 1).bit_length()

    @property
    def is_crowded(self) -> bool:
        """Whether many columns have data wires of their own. At 16 × 64, that leaves no route for power."""
        return self.words_per_row == 1 and self.width > MIN_WIDTH

    @property
    def ports(self) -> list[MacroPort]:
        """The signal ports. Chip select (``csb``) and write enable (``web``) are active low."""
        return [
            MacroPort("clk0", "input", 1, "clk0"),
            MacroPort("csb0", "input", 1, "clk0"),
            MacroPort("web0", "input", 1, "clk0"),
            MacroPort("addr0", "input", self.address_bits, "clk0"),
            MacroPort("din0", "input", self.width, "clk0"),
            MacroPort("dout0", "output", self.width, "clk0"),
            MacroPort("clk1", "input", 1, "clk1"),
            MacroPort("csb1", "input", 1, "clk1"),
            MacroPort("addr1", "input", self.address_bits, "clk1"),
            MacroPort("dout1", "output", self.width, "clk1"),
        ]


def arrangements(words: int, width: int) -> list[Macro]:
    """Every macro of this size that is within the limits. There may be none."""
    macros = [Macro(words, width, words_per_row) for words_per_row in WORDS_PER_ROW]
    return [
        macro
        for macro in macros
        if words % macro.words_per_row == 0
        and MIN_WIDTH <= width <= MAX_WIDTH
        and MIN_ROWS <= macro.rows <= MAX_ROWS
        and macro.columns <= MAX_COLUMNS
    ]
