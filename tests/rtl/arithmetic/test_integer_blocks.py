"""The combinational building blocks, at the widths and shapes that other units ask for."""

import random

import pytest
from amaranth import Module, Signal, signed
from amaranth.lib import data, enum
from amaranth.sim import Simulator

from megamul_rtl.arithmetic.carry_save import Row, compress
from megamul_rtl.arithmetic.pipeline import delay
from megamul_rtl.arithmetic.prefix import prefix_add, prefix_carries


def run(m, bench, *, clocked=False):
    simulator = Simulator(m)
    if clocked:
        simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()


@pytest.mark.parametrize("width", [1, 2, 3, 4, 5, 7, 8, 9, 16, 23, 35])
def test_prefix_adder_carries_from_every_column_to_every_other(width):
    m, a, b, carry_in = Module(), Signal(width), Signal(width), Signal()
    total = prefix_add(m, a, b, carry_in)
    _, propagates = prefix_carries(m, a & b, a)
    runs = [((1 << stop) - (1 << start), 1 << start) for stop in range(width + 1) for start in range(stop)]

    async def bench(ctx):
        for x, y, c in [(x, y, 0) for x, y in runs] + [(x, 0, 1) for x, y in runs if y == 1]:
            for signal, value in ((a, x), (b, y), (carry_in, c)):
                ctx.set(signal, value)
            assert ctx.get(total) == x + y + c
            assert ctx.get(propagates) == x & ~(x + 1)

    assert len(total) == width + 1
    run(m, bench)


@pytest.mark.parametrize("count", range(12))
def test_compress_keeps_the_sum_of_ragged_signed_and_constant_rows(count):
    rng, m, width = random.Random(count), Module(), 20
    ragged = [Row(Signal(rng.randint(1, 12)), rng.randrange(width)) for _ in range(count)]
    negative = Signal(signed(5))
    extra = [negative, -3][: count % 3]
    u, v = compress(m, ragged + extra, width)

    async def bench(ctx):
        for trial in range(20):
            for signal in (negative, *(row.bits for row in ragged)):
                ctx.set(signal.as_unsigned(), rng.getrandbits(12) if trial else -1)
            wanted = sum(ctx.get(row.bits) << row.start for row in ragged)
            wanted += sum([ctx.get(negative), -3][: len(extra)])
            assert (ctx.get(u) + ctx.get(v) - wanted) % 2**width == 0

    assert len(u) == len(v) == width
    run(m, bench)


class Colour(enum.Enum, shape=2):
    RED = 0
    BLUE = 2


def test_delay_keeps_the_shape_and_counts_cycles():
    m, pair = Module(), Signal(data.StructLayout({"colour": Colour, "level": signed(4)}))
    late, colour = delay(m, pair, 3), delay(m, pair.colour, 1, reset=True)
    assert delay(m, pair, 0) is pair
    assert late.as_value().reset_less and not colour.as_value().reset_less

    async def bench(ctx):
        ctx.set(pair, {"colour": Colour.BLUE, "level": -5})
        seen = []
        for _ in range(4):
            seen.append((ctx.get(colour), ctx.get(late.level)))
            await ctx.tick()
        assert seen == [(Colour.RED, 0), (Colour.BLUE, 0), (Colour.BLUE, 0), (Colour.BLUE, -5)]

    run(m, bench, clocked=True)
