"""What the design relies on, checked in every cycle of a simulation."""

from typing import Any

from amaranth.hdl import Module, ResetSignal
from amaranth.lib.wiring import In

from megamul_rtl.export import Block

_VERILOG = """\
// Stops a simulation, with a line on stderr, if `fault` is high. Before the first reset all is noise.
module {name}(
  input clk,
  input reset,
  input fault
);
`ifndef SYNTHESIS
  reg was_reset;

  initial was_reset = 1'b0;

  always @(posedge clk)
    if (reset)
      was_reset <= 1'b1;
    else if (was_reset && fault) begin
      $fdisplay(32'h8000_0002, "assertion failed: {fault} (%m)");
      $stop;
    end
`endif
endmodule
"""


class Assertion(Block):
    """Synthesises to nothing. ``fault`` says in words what must never happen."""

    def __init__(self, fault: str) -> None:
        self._fault = fault
        super().__init__({"reset": In(1), "fault": In(1)})

    def verilog(self, name: str) -> str:
        return _VERILOG.format(name=name, fault=self._fault)

    def elaborate(self, platform: Any) -> Module:
        raise NotImplementedError("an assertion exists only in the exported Verilog")


def never(m: Module, condition: Any, fault: str) -> None:
    assertion = Assertion(fault)
    m.submodules += assertion
    m.d.comb += [assertion.reset.eq(ResetSignal()), assertion.fault.eq(condition)]
