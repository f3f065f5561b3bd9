"""A synthesised counter against its RTL, and against RTL that differs in one way."""

import pytest

from megamul_flow.block import PhysicalBlock
from megamul_flow.synthesis import synthesise
from megamul_flow.verification.against_rtl import differences
from megamul_rtl.config import PRESETS
from megamul_rtl.export import Design

COUNTER = """
module counter(input clk, input rst, input [3:0] step, output odd);
  reg [3:0] total, total_2;  // with underscores for brackets, total[2] would take the other's name
  always @(posedge clk) begin
    total <= rst ? 4'd0 : total + step;
    total_2 <= total_2 ^ total;
  end
  assign odd = ^total_2;
endmodule
"""
CHANGES = {
    "the logic": ("total + step", "total - step"),
    "the reset": ("4'd0", "4'd8"),
    "the edge": ("posedge", "negedge"),
    "an output": ("^total", "|total"),
}


@pytest.fixture
def compare(sky130, tmp_path):
    netlist = synthesise(PhysicalBlock("counter", design(COUNTER), 100, None, PRESETS["mini"])).netlist
    return lambda rtl: differences(design(rtl), netlist, {}, tmp_path)


def design(rtl):
    return Design("counter", {"counter.v": rtl})


def test_a_netlist_equals_its_own_rtl(compare):
    assert compare(COUNTER) == []


@pytest.mark.parametrize(("old", "new"), CHANGES.values(), ids=CHANGES)
def test_other_rtl_is_told_apart(compare, old, new):
    assert compare(COUNTER.replace(old, new))
