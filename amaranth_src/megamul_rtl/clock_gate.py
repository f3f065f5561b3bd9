"""Stops the clock of a block that is idle."""

from typing import Any

from amaranth.hdl import Module
from amaranth.lib.wiring import In, Out

from megamul_rtl.export import Block

_VERILOG = """\
// Passes the next pulse of clk if enable is high before it. An ASIC flow puts the library's clock-gating cell
// here. It synthesises for an FPGA as it stands, but a clock buffer with an enable serves better there.
module {name}(
  input clk,
  input enable,
  output gated
);
  reg passes;

  always @(negedge clk)
    passes <= enable;

  assign gated = clk & passes;
endmodule
"""


class ClockGate(Block):
    """``gated`` has the edge that ends a cycle only if ``enable`` was high in it.

    ``enable`` must follow from registers alone, so that it has settled by the falling edge.
    """

    def __init__(self) -> None:
        super().__init__({"enable": In(1), "gated": Out(1)})

    def verilog(self, name: str) -> str:
        return _VERILOG.format(name=name)

    def elaborate(self, platform: Any) -> Module:
        raise NotImplementedError("a gated clock exists only in the exported Verilog")


def gate_clock(m: Module, name: str, enable: Any, *blocks: Block) -> None:
    """Clock ``blocks`` only while ``enable`` is high. They must have no reset."""
    m.submodules[f"{name}_gate"] = gate = ClockGate()
    m.d.comb += gate.enable.eq(enable)
    for block in blocks:
        block.gated_clock = gate.gated
