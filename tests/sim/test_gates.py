"""Real netlists on the PDK's cell models. ``pytest --backend gates`` runs the longer tests of the chip."""

import random
import re
from dataclasses import replace

import pytest

from megamul import Coprocessor
from megamul_flow import netlist
from megamul_flow.registered_sub_cache import RegisteredSubCache
from megamul_flow.result import read_result
from megamul_pdk import cells, library
from megamul_pdk.tools import STA
from megamul_rtl.config import PRESETS, ChipConfig
from megamul_sim.delays import timed
from megamul_sim.gates import GatesBackend
from megamul_sim.icarus import ACTIVITY_SCOPE, Icarus, Pins

MINI = PRESETS["mini"]
TWO_LEVELS = ChipConfig(lanes=2, cache_words=64, port_bits=32, link_stages=0, twiddle_factor=False)
A, B = 3**60, -(5**40)
DEPTH = 32

POWER = """
foreach lef {technology.lef cells.lef} { read_lef $lef }
read_liberty cells.lib
read_verilog netlist.v
link_design $::env(TOP)
create_clock -period 10 clk
read_vcd -scope $::env(SCOPE) activity.vcd
report_power -digits 6
"""


def swap(source, target, pattern, replacement):
    """Copy a netlist with one gate changed."""
    text, count = re.subn(pattern, replacement, source.read_text(), count=1)
    assert count == 1, f"the netlist has no gate like {pattern}"
    target.write_text(text)
    return target


def test_the_netlist_of_mini_multiplies_in_the_cycles_of_its_rtl(sky130):
    with Coprocessor("mini", backend="gates") as gates, Coprocessor("mini", backend="rtl") as rtl:
        assert gates.multiply(A, B) == rtl.multiply(A, B) == A * B
        assert gates.counters == rtl.counters


def test_the_netlist_of_the_small_high_radix_chip_squares_behind_the_librarys_clock_gates(sky130):
    config = PRESETS["mini_turbo"]
    assert all("__dlclkp_" in file.read_text() for file in netlist.synthesised(config).files)
    with Coprocessor(config, backend="gates") as gates, Coprocessor(config, backend="model") as model:
        assert gates.multiply(A, A) == model.multiply(A, A) == A * A
        assert gates.counters == model.counters


@pytest.mark.xdist_group("levels")
def test_a_chip_and_its_tile_multiply_unless_a_gate_of_the_tile_is_swapped(sky130, tmp_path):
    levels = netlist.synthesised(TWO_LEVELS)
    spine, tile = levels.files
    a, b = 3**60, 7**34

    def product(tile):
        files = [spine, tile, *levels.macro_models, *cells.verilog()]
        with Coprocessor._on(GatesBackend(TWO_LEVELS, files=files)) as chip:
            return chip.multiply(a, b)

    assert product(tile) == a * b
    in_multiplier = r"__xnor2_(\d \\lane\.multiplier\.[^;]*)\.Y\("
    assert product(swap(tile, tmp_path / "tile.v", in_multiplier, r"__xor2_\1.X(")) != a * b


def test_a_large_chip_is_refused_before_it_is_synthesised():
    with pytest.raises(ValueError, match="only a chip small enough to harden, such as mini"):
        Coprocessor("paper", backend="gates").multiply(A, B)


@pytest.fixture(scope="module")
def routed(sky130):
    """The block that the flow's own tests harden."""
    return netlist.routed(replace(MINI, cache_words=2 * DEPTH), "sub_cache")


def write_and_read(block, gates, words, models=(), **options):
    """What the block returns from each address, when each is read as the next is written."""
    widths = {"enable": 1, "address": (DEPTH - 1).bit_length()}
    inputs = {f"{port}_{name}": width for port in ("read", "write") for name, width in widths.items()}
    pins = Pins(block.top, inputs | {"write_data": 64}, {"read_data": 64})
    with Icarus(models or [gates, *block.macro_models, *cells.verilog()], pins, **options) as icarus:
        outputs = [
            icarus.cycle(
                write_enable=cycle < DEPTH,
                write_address=cycle % DEPTH,
                write_data=words[cycle % DEPTH],
                read_enable=cycle > 0,
                read_address=(cycle - 1) % DEPTH,
            )["read_data"]
            for cycle in range(DEPTH + 1 + RegisteredSubCache.latency)
        ]
    return outputs[-DEPTH:]


WORDS = [random.Random(address).getrandbits(64) for address in range(DEPTH)]


@pytest.mark.xdist_group("layout")
def test_the_routed_block_keeps_its_words(routed):
    assert write_and_read(routed, routed.files[0], WORDS) == WORDS


@pytest.mark.xdist_group("layout")
@pytest.mark.parametrize(("overclock", "works"), [(1, True), (1.5, False)])
def test_with_its_delays_the_routed_block_works_at_its_clock_and_not_well_above(routed, overclock, works):
    gates = routed.files[0]
    files = timed(gates, gates.with_suffix(".tt.sdf"), routed.macro_models)
    period_ns = 1000 / read_result(gates.with_name("result.json")).clock_mhz / overclock
    assert (write_and_read(routed, gates, WORDS, files, period_ns=period_ns) == WORDS) == works


@pytest.mark.xdist_group("layout")
def test_a_swapped_gate_fails_the_routed_block(routed, tmp_path):
    inverted = r"sky130_fd_sc_hd__\w*buf_\d+ (\S+ +\([^;]*)\.X\((read_data\[17\])\)"
    spoiled = swap(routed.files[0], tmp_path / "spoiled.v", inverted, r"sky130_fd_sc_hd__inv_1 \1.Y(\2)")
    assert write_and_read(routed, spoiled, WORDS) == [word ^ 1 << 17 for word in WORDS]


@pytest.mark.xdist_group("layout")
def test_opensta_reads_the_switching_activity(routed, tmp_path):
    """Were no pin found in the waveform, OpenSTA would guess, and give one power for both runs."""
    links = ["technology.lef", "cells.lef", "cells.lib", "netlist.v"]
    for name, target in zip(links, [*library.lefs(), library.liberty(), routed.files[0]], strict=True):
        (tmp_path / name).symlink_to(target)
    (tmp_path / "power.tcl").write_text(POWER)

    def watts(words):
        write_and_read(routed, routed.files[0], words, waveform=tmp_path / "activity.vcd")
        report = STA.run("power.tcl", cwd=tmp_path, variables={"TOP": routed.top, "SCOPE": ACTIVITY_SCOPE})
        return float(re.search(r"^Total +\S+ +\S+ +\S+ +(\S+)", report, re.MULTILINE)[1])

    assert watts(WORDS) > watts([0] * DEPTH) > 0
