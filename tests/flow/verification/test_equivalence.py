"""A small netlist against itself after what layout does to it, and after one fault at a time."""

import pytest

from megamul_flow.verification.equivalence import differences
from megamul_pdk import library

MACROS = {"memory.v": "module memory(input clk, input [1:0] word, output [1:0] data); endmodule"}
SYNTHESISED = """
module top(input clk, input a, input b, output y);
  wire sum, carry, q, zero, n; wire [1:0] data;
  @conb_1 tie(.LO(zero));
  @fa_1 adder(.A(a), .B(b), .CIN(q), .SUM(sum), .COUT(carry));
  @dfxtp_1 \\lane.q_reg (.CLK(clk), .D(sum), .Q(q));
  memory cache(.clk(clk), .word({zero, carry}), .data(data));
  @nand2_1 gate(.A(data[0]), .B(data[1]), .Y(y));
endmodule
"""
LAID_OUT = {
    "@dfxtp_1 \\lane.q_reg (.CLK(clk)": "@clkbuf_4 tree(.A(clk), .X(n)); @dfxtp_2 \\lane.q_reg (.CLK(n)",
    ".A(a), .B(b)": ".A(b), .B(a)",
    "endmodule": "@diode_2 diode(.DIODE(a)); @tapvpwrvgnd_1 tap(); @inv_2 load(.A(clk)); endmodule",
}
FAULTS = {
    "a gate": ("@nand2_1", "@nor2_1", "NOT EQUIVALENT"),
    "an inverted clock": ("@clkbuf_4 tree(.A(clk), .X(n))", "@inv_4 tree(.A(clk), .Y(n))", "NOT EQUIVALENT"),
    "a macro's pins": ("{zero, carry}", "{carry, zero}", "NOT EQUIVALENT"),
    "a register's name": ("q_reg", "r_reg", "lane.q_reg is a sky130_fd_sc_hd__dfxtp in only one"),
    "a loose pin": (".D(sum), ", "", "lane.q_reg/D is connected in only one"),
    "a lost tie": ("@conb_1 tie(.LO(zero));", "", "a net has no driver"),
}


@pytest.fixture
def compare(sky130, tmp_path):
    def run(old="", new=""):
        routed = SYNTHESISED
        for before, after in [*LAID_OUT.items(), (old, new)]:
            assert before in routed
            routed = routed.replace(before, after)
        files = [tmp_path / name for name in ("synthesised.v", "routed.v")]
        for file, text in zip(files, (SYNTHESISED, routed), strict=True):
            file.write_text(text.replace("@", f"{library.NAME}__"))
        return differences("top", *files, MACROS, tmp_path)

    return run


def test_buffers_sizes_swapped_pins_diodes_and_taps_change_nothing(compare):
    assert compare() == []


@pytest.mark.parametrize(("old", "new", "finding"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_found(compare, old, new, finding):
    assert finding in compare(old, new)[0]
