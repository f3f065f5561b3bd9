"""Proofs for all inputs, by Yosys's SAT solver on the exported Verilog."""

import pytest
from amaranth import Cat, Module
from amaranth.lib.wiring import In, Out

from megamul_pdk import tools
from megamul_rtl.arithmetic import reducer
from megamul_rtl.arithmetic.adder import Adder, Subtractor
from megamul_rtl.arithmetic.prefix import prefix_all
from megamul_rtl.arithmetic.reducer import Reducer, canonical
from megamul_rtl.export import Block, export_block
from megamul_rtl.solinas import P


class Canonical(Block):
    latency = 0

    def __init__(self):
        super().__init__({"value": In(64), "result": Out(64)})

    def elaborate(self, platform):
        m = Module()
        m.d.comb += self.result.eq(canonical(m, self.value))
        return m


# `total` is congruent to the right answer and less than p away from [0, p). Every input is free in every
# cycle and the registers start in any state, so the claim covers the pipeline as well as the arithmetic.
_CLAIM = """
module claim(input clk, input [127:0] free, output holds);
  localparam [66:0] P = 67'd{p};
  reg [{latency}*128+127:0] history;
  always @(posedge clk) history <= {{history, free}};
  wire [127:0] past = {{history, free}} >> {latency}*128;
  wire [63:0] a = past[63:0], b = past[127:64], result;
  wire [31:0] w0 = past[31:0], w1 = past[63:32], w2 = past[95:64], w3 = past[127:96];
  wire [66:0] total = {total};
  {top} unit({connections}, .result(result));
  wire [66:0] residue = total[66] ? total + P : total >= P ? total - P : total;
  assign holds = !({assumption}) || result == residue && result < P;
endmodule
"""
_TWO_WORDS = ".clk(clk), .a(free[63:0]), .b(free[127:64])"
_REDUCED = "a < P && b < P"
CLAIMS = {
    Adder: (_TWO_WORDS, _REDUCED, "a + b"),
    Subtractor: (_TWO_WORDS, _REDUCED, "a - b"),
    # 2^64 = 2^32 - 1 and 2^96 = -1
    Reducer: (".clk(clk), .value(free)", "1", "{w1, w0} + {w2, 32'd0} - w2 - w3"),
    Canonical: (".value(free[63:0])", "1", "a"),
}


def proved(unit, folder):
    design = export_block(unit())
    connections, assumption, total = CLAIMS[unit]
    claim = _CLAIM.format(
        p=P, latency=unit.latency, top=design.top, connections=connections, assumption=assumption, total=total
    )
    (folder / "claim.v").write_text(claim)
    design.write(folder)
    script = (
        "read_verilog *.v; hierarchy -check -top claim; proc -norom; flatten; opt -fast; "
        f"sat -seq {unit.latency + 1} -prove-skip {unit.latency} -prove holds 1"
    )
    log = tools.YOSYS.run("-p", script, cwd=folder)
    assert ("SUCCESS!" in log) != ("FAIL!" in log)
    return "SUCCESS!" in log


@pytest.mark.parametrize("unit", CLAIMS)
def test_unit_is_right_for_all_inputs(unit, tmp_path):
    assert proved(unit, tmp_path)


@pytest.mark.parametrize("unit", CLAIMS)
def test_proof_fails_on_a_fault_that_random_operands_would_miss(unit, tmp_path, monkeypatch):
    """The planted fault shows only when the 32 bits of a half word are all alike."""
    monkeypatch.setattr(reducer, "prefix_all", lambda m, bits: Cat(prefix_all(m, bits)[:-1], 0))
    assert not proved(unit, tmp_path)
