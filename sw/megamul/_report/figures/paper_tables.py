"""The multiplier paper's tables, computed from its formulas, beside our own runs."""

from collections import Counter
from collections.abc import Callable

import gmpy2

from megamul import Coprocessor
from megamul._chip.configuration import resolve
from megamul._chip.observation import observe
from megamul._report.figure import Basis, Figure, measured, published
from megamul._report.model.estimate import Estimate
from megamul._report.page.document import Cell, Quantity, Section, Table
from megamul._workloads import wall_seconds
from megamul._workloads._software import FLINT, GMP, to_flint
from megamul._workloads.multiply import BITS, paper_cycles
from megamul_rtl.config import ChipConfig
from megamul_rtl.isa.encoding import Command
from megamul_rtl.isa.rows import commands as c

N = 98_304
PAPER_LANES = 4
PAPER_PERIOD = 1.5e-9

# Each phase's commands, with their cycles in N and in N/m.
TABLE_2: dict[tuple[str, type[Command]], tuple[int, int]] = {
    ("NTT(A), NTT(B)", c.ButterflyLoad): (2, 0),
    ("NTT(A), NTT(B)", c.TwelvePoint): (2, 0),
    ("NTT(A), NTT(B)", c.StageReconstruction): (0, 104),
    ("NTT(A), NTT(B)", c.SequentialUnload): (2, 0),
    ("A × B", c.SequentialLoad): (2, 0),
    ("A × B", c.InnerMultiplication): (0, 2),
    ("A × B", c.SequentialUnload): (2, 0),
    ("INTT", c.ButterflyLoad): (1, 0),
    ("INTT", c.TwelvePoint): (1, 0),
    ("INTT", c.StageReconstruction): (0, 52),
    ("INTT", c.ScaleUnload): (1, 0),
}
TABLE_3_LANES = (4, 8, 16, 32, 64)
# Each operation's products, of which a modular product is three, and its seconds in Gentry and Halevi's code.
TABLE_5 = {
    "product": (1, 6.67e-3),
    "Barrett reduction": (2, 13.3e-3),
    "decrypt": (3, 20e-3),
    "encrypt": (3 * 90, 1.8),
    "recrypt": (3 * 1354, 32.0),
}

Multiply = Callable[[ChipConfig], Estimate]
"""Prices the paper's product on a chip."""


def paper_section(multiply: Multiply) -> Section:
    chips = {lanes: multiply(resolve("fast", lanes=lanes)) for lanes in TABLE_3_LANES}
    lead = (
        f"Doröz, Öztürk and Sunar multiply two {BITS:,}-bit numbers with N = {N:,} digits and m multipliers, "
        "at 666 MHz in 90 nm. Their columns are computed here from their formulas. Ours are the same product "
        "with m lanes, on a 512-bit port; theirs moves one digit a cycle."
    )
    return Section(
        "The multiplier paper's tables",
        [[lead], [_table_2(chips[PAPER_LANES])], [_table_3(chips)], [_table_5(chips)]],
    )


def _table_2(fast: Estimate) -> Table:
    with observe(lambda own: own) as opened, Coprocessor(fast.config) as chip:
        chip.multiply((1 << BITS) - 1, (1 << BITS) - 3, schedule="paper")
    ours: Counter[tuple[str, type[Command]]] = Counter()
    phase = "NTT(A), NTT(B)"
    for command, _, counters, _ in opened[0].trace:
        if isinstance(command, c.SequentialLoad):
            phase = "A × B"
        elif isinstance(command, c.ButterflyLoad) and phase == "A × B":
            phase = "INTT"
        ours[phase, type(command)] += counters.cycles

    def row(name: str, serial: int, parallel: int, cycles: int) -> list[Cell]:
        formula = " + ".join(f"{count} {unit}" for count, unit in ((parallel, "N/m"), (serial, "N")) if count)
        theirs = published(serial * N + parallel * N // PAPER_LANES)
        return [
            name,
            formula,
            Quantity(theirs),
            Quantity(measured(cycles)),
            Quantity(theirs / cycles, "saving"),
        ]

    serial, parallel = map(sum, zip(*TABLE_2.values(), strict=True))
    totals = {"total, with the paper's commands": ours.total(), "total, with our own schedule": fast.cycles}
    return Table(
        f"Table 2: cycles of each step, m = {PAPER_LANES}",
        ("Step", "Formula", "The paper", "Ours", "Ours against it"),
        [
            *(row(f"{key[0]}: {key[1].__name__}", *terms, ours[key]) for key, terms in TABLE_2.items()),
            *(row(name, serial, parallel, cycles) for name, cycles in totals.items()),
        ],
        stressed=list(totals),
    )


def _table_3(chips: dict[int, Estimate]) -> Table:
    def cells(lanes: int, cycles: Figure) -> list[Cell]:
        return [Quantity(cycles), Quantity(cycles / N, "N"), Quantity(cycles * lanes / N, "N")]

    return Table(
        "Table 3: cycles and time–area product (the paper truncates its figures, and these are rounded)",
        ("m", "The paper", "per N", "m × cycles", "Ours", "ours per N", "our m × cycles", "Ours against it"),
        [
            [
                str(lanes),
                *cells(lanes, published(paper_cycles(lanes))),
                *cells(lanes, measured(chip.cycles)),
                Quantity(published(paper_cycles(lanes)) / chip.cycles, "saving"),
            ]
            for lanes, chip in chips.items()
        ],
    )


def _table_5(chips: dict[int, Estimate]) -> Table:
    a, b = (gmpy2.mpz_urandomb(gmpy2.random_state(seed), BITS) for seed in (1, 2))
    x, y = to_flint(a, b)
    products = {
        f"{GMP}, one core here": measured(wall_seconds(lambda: a * b, budget=0.05)),
        f"{FLINT}, one core here": measured(wall_seconds(lambda: x * y, budget=0.05)),
        **{f"ours, m = {lanes}, core only": chips[lanes].seconds for lanes in (PAPER_LANES, 16)},
        "ours, m = 16, in its package": chips[16].packaged_seconds,
    }
    counts = [count for count, _ in TABLE_5.values()]

    def times(product: Figure) -> list[Cell]:
        return [Quantity((product * n).at_best(Basis.SCALED) if n > 1 else product, "s") for n in counts]

    return Table(
        "Table 5: Gentry–Halevi, as the paper's count of products times the time of one, with no host",
        ("", *TABLE_5),
        [
            ["products", *(Quantity(published(count)) for count in counts)],
            [
                "the paper, m = 4",
                *(Quantity(published(n * paper_cycles(4) * PAPER_PERIOD), "s") for n in counts),
            ],
            [
                "Gentry and Halevi's software",
                *(Quantity(published(time), "s") for _, time in TABLE_5.values()),
            ],
            *([name, *times(product)] for name, product in products.items()),
        ],
    )
