"""The order in which a pass meets a transform's points, and the banks that this order needs.

A region has four banks, each of which serves one read and one write in a *window* of two cycles. So the four
words of any two cycles that share a window must lie in different banks.
"""

from functools import cache

from megamul_rtl.isa.rows.constants import reverse_bits

BANKS = 4


@cache
def point_order(points: int, *, leaving: bool) -> tuple[tuple[int, int], ...]:
    """The two points that enter the chain in each cycle, or that leave it.

    A factor 3 is taken by Good and Thomas's map, which needs no twiddles: three transforms are interleaved,
    and a point is known by its residues modulo 3 and modulo the power of two.
    """
    power = points & -points
    thirds = points // power
    pairs = []
    for cycle in range(points // 2):
        step, third = divmod(cycle, thirds)
        residue = reverse_bits(step, power.bit_length() - 2) if leaving else step
        point = next(n for n in range(residue, points, power) if n % thirds == third)
        pairs.append((point, (point + points // 2) % points))
    return tuple(pairs)


def bank_of_bit(bit: int) -> int:
    """What one bit of a line's number adds to the bank, by XOR.

    Points that enter in one window differ in the lowest bit and the highest, and those that leave in the two
    highest. With 3 for the lowest bit, and then 1 and 2 in turn, those two always differ, for every length.
    """
    return 3 if bit == 0 else 2 - bit % 2


@cache
def row_banks(rows: int) -> tuple[int, ...]:
    """The bank of each row of line 0: a colouring that suits natural order, and both orders of the chain."""
    orders = [
        [row for pair in point_order(rows, leaving=leaving) for row in pair] for leaving in (False, True)
    ]
    rivals: list[set[int]] = [set() for _ in range(rows)]
    for order in (list(range(rows)), *orders):
        for start in range(0, rows, BANKS):
            for row in order[start : start + BANKS]:
                rivals[row].update(order[start : start + BANKS])
    banks = _colour({}, rivals)
    if banks is None:
        raise ValueError(f"four banks cannot serve a line of {rows} rows")
    return tuple(banks[row] for row in range(rows))


def _colour(banks: dict[int, int], rivals: list[set[int]]) -> dict[int, int] | None:
    """Backtracking, with the row that has the fewest choices first."""
    choices = {
        row: sorted(set(range(BANKS)) - {banks[rival] for rival in others if rival in banks})
        for row, others in enumerate(rivals)
        if row not in banks
    }
    if not choices:
        return banks
    row = min(choices, key=lambda row: len(choices[row]))
    return next(filter(None, (_colour(banks | {row: bank}, rivals) for bank in choices[row])), None)
