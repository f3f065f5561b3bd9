"""What the high-radix datapath relies on: its banks, its assertions, and Verilog that any tool takes."""

import random
import re
from itertools import product

import numpy as np
import pytest

import known_line_programs as known
from megamul_pdk.tools import YOSYS
from megamul_rtl.config import PRESETS
from megamul_rtl.datapaths.high_radix.orders import BANKS, bank_of_bit, point_order, row_banks
from megamul_sim.backend import SimulatorError
from megamul_sim.gates import GatesBackend
from megamul_sim.verilog import chip_design
from random_programs import command_stream

SMALL = PRESETS["mini_turbo"]


def windows(points, leaving):
    return np.reshape(point_order(points, leaving=leaving), (-1, BANKS)).tolist()


@pytest.mark.parametrize(("rows", "leaving"), list(product([8, 12, 16, 24, 32, 48], [False, True])))
def test_a_window_of_a_line_meets_four_banks(rows, leaving):
    assert sorted(np.ravel(windows(rows, leaving))) == list(range(rows))
    for window in [*windows(rows, leaving), *np.arange(rows).reshape(-1, BANKS)]:
        assert len({row_banks(rows)[row] for row in window}) == BANKS


@pytest.mark.parametrize(("depth", "leaving"), list(product(range(2, 7), [False, True])))
def test_a_window_of_a_column_meets_four_banks(depth, leaving):
    def bank(line):
        return np.bitwise_xor.reduce([bank_of_bit(bit) * (line >> bit & 1) for bit in range(depth)])

    assert {len(set(map(bank, window))) for window in windows(1 << depth, leaving)} == {BANKS}


def run_on_icarus(folder, program, fault=None, **options):
    """The RTL with X in every register at first. A ``fault`` is a module, a pattern and its replacement."""
    files = chip_design(SMALL).write(folder)
    if fault:
        module, pattern, replacement = fault
        file = folder / f"megamul_{module}.v"
        text, count = re.subn(pattern, replacement, file.read_text())
        assert count, f"{module} has nothing like {pattern}"
        file.write_text(text)
    with GatesBackend(SMALL, files=files, **options) as chip:
        return [
            packet.tolist()
            for packet in chip.run(command_stream(program.encoded), np.array(program.data, np.uint32))
        ]


def test_no_unknown_bit_reaches_a_result(tmp_path):
    program = known.tour(SMALL, random.Random(1))
    assert run_on_icarus(tmp_path, program) == program.packets


WORDS = list(range(8 * known.few_words(SMALL)))
LOAD_AND_UNLOAD = known.load(SMALL, WORDS) + known.unload(SMALL, WORDS)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (("tile", r"\.tick\(.*\)", ".tick(1'b0)"), "two accesses meet in a bank"),
        (
            ("dispatcher", r"\bblocked(\[2:0\])? <= .*;", "blocked <= 3'b0;"),
            "a word is read while another command is writing",
        ),
        (("outlet", r"\bpromised <= .*;", "promised <= 1'b0;"), "the outlet's ring overflows"),
        (("intake", r"assign listening = .*;", "assign listening = 1'b1;"), "the intake"),
    ],
)
def test_an_assertion_stops_a_broken_chip(fault, message, tmp_path):
    with pytest.raises(SimulatorError, match=f"assertion failed: {message}"):
        run_on_icarus(tmp_path, LOAD_AND_UNLOAD, fault, stall_seed=1)


def test_it_synthesises_for_an_fpga_with_no_cell_of_ours(tmp_path):
    """As far as the memories, which must become the FPGA's own. The rest is plain logic."""
    design = chip_design(SMALL)
    synth = f"synth_ecp5 -top {design.top} -noflatten -run"
    script = f"{synth} :coarse; proc; check -assert; {synth} coarse:map_ffram; stat"
    printed = YOSYS.run("-p", script, *(path.name for path in design.write(tmp_path)), cwd=tmp_path)
    assert re.search("TRELLIS_DPR16X4|DP16KD", printed.rpartition("design hierarchy")[2])
