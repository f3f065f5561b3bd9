"""The sub-cache must be no kinder than the macro that replaces it."""

import random

import pytest
from amaranth.sim import Simulator

from megamul_rtl.export import export_block
from megamul_rtl.sub_cache import UNDEFINED, DeepSubCache, SubCache
from megamul_sim.icarus import Icarus, Pins


def traffic(depth):
    """Random inputs, each with the ``read_data`` of the cycle after it, which is None if undefined."""
    numbers, words = random.Random(depth), {}
    for _ in range(300):
        read, write = (numbers.randrange(depth) if numbers.random() < 0.7 else None for _ in range(2))
        data = numbers.getrandbits(64)
        inputs = {"read_enable": read is not None, "read_address": read or 0}
        inputs |= {"write_enable": write is not None, "write_address": write or 0, "write_data": data}
        yield inputs, None if read in (None, write) else words.get(read)
        words[write] = data


@pytest.mark.parametrize("kind", [SubCache, DeepSubCache])
@pytest.mark.parametrize(("depth", "address_bits"), [(1, 1), (8, 3), (12, 4)])
def test_the_verilog_gives_x_wherever_a_macro_would(kind, depth, address_bits, tmp_path):
    design = export_block(kind(depth))
    widths = {"enable": 1, "address": address_bits}
    inputs = {f"{port}_{name}": width for port in ("read", "write") for name, width in widths.items()}
    pins = Pins(design.top, inputs | {"write_data": 64}, {"read_data": 64})
    with Icarus(design.write(tmp_path), pins) as icarus:
        under_way = [None] * kind.latency
        for inputs, expected in traffic(depth):
            assert icarus.cycle(**inputs) == {"read_data": under_way.pop(0)}
            under_way.append(expected)


def test_amaranths_simulator_gives_a_marker_in_place_of_x():
    async def testbench(context):
        for inputs, expected in traffic(12):
            for name, value in inputs.items():
                context.set(getattr(sub_cache, name), value)
            await context.tick()
            assert context.get(sub_cache.read_data) == (UNDEFINED if expected is None else expected)

    simulator = Simulator(sub_cache := SubCache(12))
    simulator.add_clock(1e-6)
    simulator.add_testbench(testbench)
    simulator.run()
