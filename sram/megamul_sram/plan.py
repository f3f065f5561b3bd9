"""Chooses the macros for a memory, at the least area. Needs neither OpenRAM nor the PDK."""

from dataclasses import dataclass

from .area import outline
from .macro import MAX_COLUMNS, MAX_ROWS, MAX_WIDTH, MIN_ROWS, MIN_WIDTH, WORDS_PER_ROW, Macro, arrangements
from .timing import CHARACTERISED_ROWS

WORD_BITS = 64
_QUICK_ROWS = 128
_LEAST_WORDS = 2 * MIN_ROWS  # of a whole-word macro that is not crowded


@dataclass(frozen=True)
class Plan:
    """A sub-cache of ``depth`` words from copies of one macro: ``wide`` side by side, stacked ``deep``."""

    depth: int
    macro: Macro

    @property
    def deep(self) -> int:
        return -(-self.depth // self.macro.words)

    @property
    def wide(self) -> int:
        return WORD_BITS // self.macro.width

    @property
    def count(self) -> int:
        return self.deep * self.wide

    @property
    def instances(self) -> list[str]:
        """The macros' names in the sub-cache's Verilog. Those that share a word are next to each other."""
        return [f"macro_{number}" for number in range(self.count)]

    @property
    def address_bits(self) -> int:
        return max(1, (self.depth - 1).bit_length())

    @property
    def area_mm2(self) -> float:
        """The macros alone, without the channels between them."""
        return self.count * outline(self.macro).area_mm2


def plan_sub_cache(depth: int, *, cycles_per_access: int = 1, max_rows: int | None = None) -> Plan:
    """The smallest plan for ``depth`` words, which is 2^k or 3·2^k.

    A larger ``max_rows`` saves area but slows a read, which sets the clock if it has only one cycle.
    """
    if max_rows is None:
        max_rows = _QUICK_ROWS if cycles_per_access == 1 else CHARACTERISED_ROWS
    if depth < 1 or depth // (depth & -depth) not in (1, 3):
        raise ValueError(f"a sub-cache's depth must be 2^k or 3*2^k, not {depth}")
    if not MIN_ROWS <= max_rows <= MAX_ROWS:
        raise ValueError(f"max_rows must be from {MIN_ROWS} to {MAX_ROWS}, not {max_rows}")
    # Either a macro's words or the stack of macros is a power of two, so an address splits with no divider.
    stacks = [odd << shift for odd in (1, 3) for shift in range(depth.bit_length())]
    sizes = {depth // deep for deep in stacks if depth % deep == 0} | {max(depth, _LEAST_WORDS)}
    plans = [
        Plan(depth, macro)
        for words in sorted(sizes)
        for width in (64, 32, 16, 8)
        for macro in arrangements(words, width)
        if macro.rows <= max_rows and not macro.is_crowded
    ]
    return min(plans, key=lambda plan: plan.area_mm2)


def choose_macro(words: int, width: int) -> Macro:
    """The smallest macro of this size, if possible one that is not crowded and that the timing covers."""
    if not MIN_WIDTH <= width <= MAX_WIDTH:
        raise ValueError(f"a macro's width must be from {MIN_WIDTH} to {MAX_WIDTH} bits, not {width}")
    ways = [count for count in WORDS_PER_ROW if count * width <= MAX_COLUMNS]
    most = MAX_ROWS * ways[-1]
    if not MIN_ROWS <= words <= most:
        raise ValueError(f"a macro of {width} bits holds from {MIN_ROWS} to {most} words, not {words}")
    macros = arrangements(words, width)
    if not macros:
        step = next(count for count in ways if words <= MAX_ROWS * count)
        raise ValueError(f"above {MAX_ROWS * step // 2}, words must be a multiple of {step}, not {words}")
    return min(
        macros, key=lambda macro: (macro.is_crowded, macro.rows > CHARACTERISED_ROWS, outline(macro).area_mm2)
    )
