"""Scan chains and their patterns, on a small design, replayed at the pads with the cells' own models."""

import random
import re

import pytest

from megamul_flow.block import PhysicalBlock
from megamul_flow.caravel.proofs import provable
from megamul_flow.synthesis import synthesise
from megamul_flow.verification.against_rtl import differences
from megamul_pdk import cells
from megamul_rtl.config import PRESETS
from megamul_rtl.export import Design
from megamul_sim.caravel.circuit import ScanCircuit
from megamul_sim.caravel.faults import choose_patterns
from megamul_sim.icarus import Icarus, Pins

SMALL = """module user_project_wrapper(
  input wb_clk_i, input [3:0] wbs_dat_i, output [3:0] wbs_dat_o, input [37:0] io_in, output [37:0] io_out
);
  reg [3:0] taken, count;
  reg [4:0] sum;
  always @(posedge wb_clk_i) begin
    taken <= wbs_dat_i;
    sum <= taken + count;
    if (sum[4]) count <= count ^ sum[3:0] >> 1 ^ taken;
  end
  assign wbs_dat_o = count;
  assign io_out = 0;
endmodule
"""
BENCH = """module tester(input clk, input [37:0] io_in, {ports});
  wire [37:0] io_out;
  user_project_wrapper wrapper(.wb_clk_i(clk), .wbs_dat_i(4'bx), .io_in(io_in), .io_out(io_out));
  {joins}
endmodule
"""
RTL = Design("user_project_wrapper", {"user_project_wrapper.v": SMALL})


@pytest.fixture(scope="module")
def netlist(sky130):
    return synthesise(PhysicalBlock("wrapper", RTL, 40, None, PRESETS["caravel"])).netlist


@pytest.fixture(scope="module")
def patterns(netlist):
    return choose_patterns(ScanCircuit(netlist), batches=8)


def mismatches(netlist, text, folder):
    """Does what the manual tells a tester to do with the file, and counts the unexpected bits."""
    _, controls, ends, shifts, *rows = (line.split() for line in text.splitlines())
    mode, shift, heads, tails = int(controls[2]), int(controls[4]), ends[2:5], ends[6:]
    # A bit for each pad, since an X on one would hide the others.
    ports = ", ".join(f"output tail_{pad}" for pad in tails)
    joins = " ".join(f"assign tail_{pad} = io_out[{pad}];" for pad in tails)
    bench = BENCH.format(ports=ports, joins=joins)
    (folder / "tester.v").write_text(bench)
    (folder / "netlist.v").write_text(netlist)
    length = int(shifts[1])
    loads = [row[1:] for row in rows[::2]] + [["0" * length] * 3]
    expected = [["X" * length] * 3] + [row[1:] for row in rows[1::2]]
    pins, wrong = Pins("tester", {"io_in": 38}, {f"tail_{pad}": 1 for pad in tails}), 0
    with Icarus([folder / "tester.v", folder / "netlist.v", *cells.verilog()], pins) as icarus:
        for load, expect in zip(loads, expected, strict=True):
            for bit in range(length):
                driven = sum(int(chain[bit]) << int(pad) for chain, pad in zip(load, heads, strict=True))
                found = icarus.cycle(io_in=1 << mode | 1 << shift | driven).values()
                wrong += sum(
                    chain[bit] != "X" and value != "LH".index(chain[bit])
                    for chain, value in zip(expect, found, strict=True)
                )
            icarus.cycle(io_in=1 << mode)
    return wrong


def test_out_of_scan_mode_the_netlist_is_the_rtl(netlist, tmp_path):
    (tmp_path / "held.v").write_text(provable(netlist.read_text()))
    assert differences(RTL, tmp_path / "held.v", {}, tmp_path) == []


def test_a_sound_netlist_gives_every_expected_bit(netlist, patterns, tmp_path):
    assert [len(chain) for chain in patterns.circuit.chains] == [4, 4, 4]  # nothing reads sum[0]
    assert len(re.findall("[HL]", patterns.text())) == 8 * len(patterns.loads) > 0
    assert mismatches(netlist.read_text(), patterns.text(), tmp_path) == 0


def test_a_planted_fault_shows_exactly_if_the_simulation_says_so(netlist, patterns, tmp_path):
    inputs = [pin for pin in patterns.circuit.pins if not re.search("/(X|Y|Q|LO|HI)$", pin)]
    faults = [(pin, value) for pin in inputs if not pin.startswith("scan_") for value in range(2)]
    faults = [(pin, value) for pin, value in faults if not re.search("^taken.*/SCE|/DE$", pin)]  # they give X
    missed = [fault for fault in faults if fault in patterns.undetected]
    for pin, value in [*random.Random(0).sample(faults, 12), *missed[:3]]:
        name, _, port = pin.rpartition("/")
        pattern = rf"( {re.escape(name)} +\([^;]*?\.{port}\()[^()]*"
        faulty, count = re.subn(pattern, rf"\g<1>1'b{value}", netlist.read_text())
        assert count == 1
        assert bool(mismatches(faulty, patterns.text(), tmp_path)) == ((pin, value) not in missed), pin


def test_a_register_off_the_chains_is_refused(netlist, tmp_path):
    text = netlist.read_text()
    first, second = re.findall(r"\.SCD\(([^()]*)\)", text)[:2]
    (tmp_path / "cut.v").write_text(text.replace(f".SCD({second})", f".SCD({first})"))
    with pytest.raises(ValueError, match="chain"):
        ScanCircuit(tmp_path / "cut.v")
