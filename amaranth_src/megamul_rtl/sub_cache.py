"""The memory that a tile holds two of. Its Verilog is a model, which the flow replaces with macros."""

from typing import Any

from amaranth.hdl import Module, Mux
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Member, Out

from .arithmetic.pipeline import delay
from .export import Block

MACRO_WORDS = 512
"""The most words that one macro holds."""

UNDEFINED = 0xDEAD_BEEF_DEAD_BEEF
"""What Amaranth's two-state simulator shows where the Verilog has X."""

_VERILOG = """\
// {depth} words that behave like an SRAM macro with one read port and one write port.
module {name}(
  input clk,
  input read_enable,
  input [{top_bit}:0] read_address,
  output reg [63:0] read_data,
  input write_enable,
  input [{top_bit}:0] write_address,
  input [63:0] write_data
);
  reg [63:0] words [0:{last}];

  wire collision = write_enable && write_address == read_address;

  always @(posedge clk) begin
    if (write_enable)
      words[write_address] <= write_data;
    read_data <= read_enable && !collision ? words[read_address] : 64'bx;
  end
endmodule
"""


def memory_ports(depth: int) -> dict[str, Member]:
    address_bits = max(1, (depth - 1).bit_length())
    return {
        "read_enable": In(1),
        "read_address": In(address_bits),
        "read_data": Out(64),
        "write_enable": In(1),
        "write_address": In(address_bits),
        "write_data": In(64),
    }


class SubCache(Block):
    """``depth`` 64-bit words, with one read and one write a cycle.

    ``read_data`` is valid in the cycle after ``read_enable``, and in no other. It is undefined for a word
    that was never written, and for one that is written in the cycle that reads it. Reset changes no word.
    """

    latency = 1

    def __init__(self, depth: int) -> None:
        self.depth = depth
        super().__init__(memory_ports(depth))
        self.address_bits = len(self.read_address)

    def verilog(self, name: str) -> str:
        return _VERILOG.format(
            name=name, depth=self.depth, last=self.depth - 1, top_bit=self.address_bits - 1
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.words = words = Memory(shape=64, depth=self.depth, init=[UNDEFINED] * self.depth)
        read, write = words.read_port(domain="comb"), words.write_port()
        m.d.comb += [
            read.addr.eq(self.read_address),
            write.en.eq(self.write_enable),
            write.addr.eq(self.write_address),
            write.data.eq(self.write_data),
        ]
        collision = self.write_enable & (self.write_address == self.read_address)
        m.d.sync += self.read_data.eq(Mux(self.read_enable & ~collision, read.data, UNDEFINED))
        return m


class DeepSubCache(Block):
    """A ``SubCache`` and the register after it, for a depth that takes several macros.

    The flow gives each macro a register of its own and joins their words afterwards, since neither the
    long wires nor the gates would fit in the half cycle that a read leaves.
    """

    latency = SubCache.latency + 1

    def __init__(self, depth: int) -> None:
        self._words = SubCache(depth)
        super().__init__(self._words.signature)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.macros = words = self._words
        for name, member in self.signature.members.items():
            if member.flow == In:
                m.d.comb += getattr(words, name).eq(getattr(self, name))
        m.d.comb += self.read_data.eq(delay(m, words.read_data, 1, name="stored"))
        return m
