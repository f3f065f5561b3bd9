"""Reduction modulo p = 2^64 - 2^32 + 1.

With phi = 2^32, p is phi^2 - phi + 1. So phi^2 = phi - 1 and phi^3 = -1, and any sum of shifted numbers is
H*phi + L, where H and L are short signed sums of their 32-bit pieces. ``reduce_sum`` builds that, and every
unit that multiplies ends in it.
"""

from collections.abc import Iterable

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib.wiring import In, Out

from megamul_rtl.export import Block
from megamul_rtl.solinas import P

from .carry_save import Row, compress, compress_rows
from .pipeline import delay, wire
from .prefix import add_with_carry, prefix_all

REDUCE_LATENCY = 3

_POWERS_OF_PHI = ((1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1))
"""phi^i as its coefficients in (L, H)."""

_STUB_WIDTH = 8
"""Pieces that end within so many bits are added to each other, and then share one row."""


def add_epsilon(m: Module, word: Value, enable: Value, *, or_if_unreduced: bool = False) -> Value:
    """``word + 2^32 - 1`` modulo 2^64 if ``enable``, else ``word``. Combinational.

    That subtracts p. With ``or_if_unreduced`` it also happens when ``word >= p``.
    """
    low, high = word[:32], word[32:]
    zeros, ones = prefix_all(m, ~low), prefix_all(m, high)
    if or_if_unreduced:
        enable = wire(m, enable | ones[-1] & ~zeros[-1], "too_large")
    # The low half counts down. The high half counts up, unless the low half borrows that one.
    return word ^ Mux(enable, Cat(1, zeros[:-1], Mux(zeros[-1], 0, Cat(1, ones[:-1]))), 0)


def canonical(m: Module, word: Value) -> Value:
    """Any 64-bit ``word`` modulo p, in ``[0, p)``. Combinational."""
    word = wire(m, word, "unreduced")
    low, high = word[:32], word[32:]
    zeros = prefix_all(m, ~low)
    # A word from p up has a high half of all ones, and its residue is its low half less one.
    return wire(m, Mux(high.all() & ~zeros[-1], low ^ Cat(1, zeros[:-1]), word), "canonical")


def add_and_reduce(m: Module, a: Value, b: Value) -> Value:
    """``a + b`` modulo p, two cycles later, for 64-bit words whose sum is below 2p."""
    total, carry = add_with_carry(m, a, b)
    total, carry = delay(m, total, 1, name="total"), delay(m, carry, 1, name="carry")
    return delay(m, add_epsilon(m, total, carry, or_if_unreduced=True), 1, name="residue")


def _fold(terms: Iterable[Row]) -> tuple[list[list[Row]], int]:
    """The pieces of L and of H, all unsigned, and the constant that makes up for the negative ones."""
    halves: list[list[Row]] = [[], []]
    constant = 0
    for term in terms:
        for power in range(term.start // 32, (term.stop + 31) // 32):
            part = term.within(32 * power, 32 * power + 32)
            for half, sign in enumerate(_POWERS_OF_PHI[power % 6]):
                piece = Row(part.bits if sign > 0 else ~part.bits, part.start % 32)
                if sign:
                    halves[half].append(piece)
                if sign < 0:
                    constant -= piece.maximum << 32 * half  # -x = ~x - maximum
    return halves, constant


def _side_by_side(low: list[Row], high: list[Row]) -> list[Row]:
    """Pieces of L and H paired into 64-bit rows, so that L's carries run on into H."""
    rows = [
        Row(Cat(lo.columns(lo.start, 32), hi.columns(0, hi.stop)), lo.start)
        for lo, hi in zip(low, high, strict=False)
    ]
    return rows + low[len(rows) :] + [Row(hi.bits, hi.start + 32) for hi in high[len(rows) :]]


def _sum_of_stubs(pieces: list[Row]) -> list[Row]:
    if not pieces:
        return []
    total = sum((piece.columns(0, piece.stop) for piece in pieces), Const(0, 0))
    return [Row(total[: sum(piece.maximum for piece in pieces).bit_length()])]


def _two_rows(m: Module, halves: list[list[Row]], extra: Row) -> tuple[Value, Value]:
    """H*phi + L + ``extra`` in carry-save form, exactly, and so a few bits wider than a word."""
    wide = [[piece for piece in half if piece.stop > _STUB_WIDTH] for half in halves]
    narrow = [[piece for piece in half if piece.stop <= _STUB_WIDTH] for half in halves]
    rows = [*_side_by_side(*wide), extra]
    stubs = _side_by_side(*map(_sum_of_stubs, narrow))
    width = max(65, sum(row.maximum for row in rows + stubs).bit_length())
    # The stubs join last, which leaves time to add them.
    return compress(m, compress_rows(m, rows, width) + stubs, width)


def reduce_sum(m: Module, terms: Iterable[Row], constant: int = 0) -> Value:
    """The sum of ``terms`` and ``constant`` modulo p, in ``[0, p)``, ``REDUCE_LATENCY`` cycles later.

    A term may start at any column. Since 2^96 = -1, starting 96 columns higher negates it.
    """
    halves, bias = _fold(terms)
    constant_top, constant_rest = divmod((constant + bias) % P, 1 << 61)
    u, v = _two_rows(m, halves, Row(Const(constant_top, constant_top.bit_length()), 61))

    # Adding just the tops of the rows tells how many times 2^64 = 2^32 - 1 must wrap around. That goes in a
    # third row with the rest of the constant. The three are below 2^62 + 2^62 + 2^64, and so below 2p.
    top = delay(m, (u[62:] + v[62:])[: len(u) - 62], 1, name="top")
    u, v = delay(m, u[:62], 1, name="u"), delay(m, v[:62], 1, name="v")
    wraps = top[2:]
    wrapped = Signal(62)
    with m.Switch(wraps):
        for count in range(1 << len(wraps)):
            with m.Case(count):
                m.d.comb += wrapped.eq(constant_rest + count * (2**32 - 1))
    return add_and_reduce(m, *compress(m, [u, v, Cat(wrapped, top[:2])], 64))


class Reducer(Block):
    """Any 128-bit ``value`` modulo p, in ``[0, p)``."""

    latency = REDUCE_LATENCY

    def __init__(self) -> None:
        super().__init__({"value": In(128), "result": Out(64)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.d.comb += self.result.eq(reduce_sum(m, [Row(self.value)]))
        return m
