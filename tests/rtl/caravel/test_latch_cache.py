"""The latches, on a simulator that has their timing, against a dictionary."""

import random

import pytest

from megamul_rtl.export import export_block
from megamul_rtl.latch_cache import LatchSubCache
from megamul_sim.icarus import Icarus, Pins


@pytest.mark.parametrize("depth", [16, 48, 128])
def test_every_read_gives_the_last_word_written_and_no_read_gives_zero(depth, tmp_path):
    design = export_block(LatchSubCache(depth))
    widths = {"enable": 1, "address": (depth - 1).bit_length()}
    inputs = {f"{port}_{name}": width for port in ("read", "write") for name, width in widths.items()}
    pins = Pins(design.top, inputs | {"write_data": 64}, {"read_data": 64})
    numbers, words, read, write, checked = random.Random(depth), {}, 0, 0, 0
    with Icarus(design.write(tmp_path), pins) as icarus:
        icarus.cycle()
        expected = 0
        for _ in range(8 * depth):
            # Often the word that was written a cycle ago is read, or the one that was read is written.
            read, write = (numbers.choice([last, *numbers.sample(range(depth), 2)]) for last in (write, read))
            reads, writes, data = numbers.random() < 0.8, numbers.random() < 0.8, numbers.getrandbits(64)
            found = icarus.cycle(
                read_enable=reads,
                read_address=read,
                write_enable=writes,
                write_address=write,
                write_data=data,
            )
            if expected is not None:
                assert found == {"read_data": expected}
                checked += bool(expected)
            expected = None if reads and writes and read == write else words.get(read) if reads else 0
            if writes:
                words[write] = data
    assert checked > 3 * depth
