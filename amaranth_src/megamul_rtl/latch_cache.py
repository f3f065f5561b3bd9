"""A sub-cache of standard cells: banks of latches, each word with a gated clock of its own."""

import math
from typing import Any

from amaranth.hdl import Module

from .export import Block
from .sub_cache import memory_ports

BANK_WORDS = 64
"""The most words in a bank. One gate then drives a word's latches, and one buffer a bit's."""

# `ClockGate` will not do for the words: its model waits for a falling edge, and their clock is gated already.
_VERILOG = """\
// {depth} words of latches. A word is open in the first half of the cycle after write_enable.
// read_data is zero unless read_enable was high, so the outputs of several banks can be ORed.
module {name}(
  input clk,
  input read_enable,
  input [{top_bit}:0] read_address,
  output reg [63:0] read_data,
  input write_enable,
  input [{top_bit}:0] write_address,
  input [63:0] write_data
);
  reg reading;
  reg [{top_bit}:0] read_word;

  always @(posedge clk) begin
    reading <= read_enable;
    read_word <= read_address;
  end

`ifdef VERILATOR
  // A cycle-based simulator opens a latch before the registers of the same edge have sampled.
  reg [63:0] words [0:{last}];

  always @(posedge clk)
    if (write_enable)
      words[write_address] <= write_data;

  always @*
    read_data = reading ? words[read_word] : 64'b0;
`else
  reg writes;
  reg [63:0] written;
  wire write_clock = clk & writes;

  always @*
    if (!clk)
      writes <= write_enable;

  always @(posedge write_clock)
    written <= write_data;

  genvar number;
  generate
    for (number = 0; number < {depth}; number = number + 1) begin : word
      reg opens;
      reg [63:0] bits;
      wire is_open = write_clock & opens;
      wire [63:0] offered = bits & {{64{{reading && read_word == number}}}};

      always @*
        if (!write_clock)
          opens <= write_address == number;

      always @*
        if (is_open)
          bits <= written;
    end
  endgenerate

  always @*
    read_data =
{offers};
`endif
endmodule
"""


def bank_words(depth: int) -> int:
    """Words in each bank of a sub-cache of this depth."""
    return math.gcd(depth, BANK_WORDS)


class LatchBank(Block):
    """A ``SubCache`` of 2^k words, whose ``read_data`` is zero in a cycle that follows no read.

    An idle bank clocks only its read address and one gate.
    """

    def __init__(self, depth: int) -> None:
        self.depth = depth
        super().__init__(memory_ports(depth))

    def verilog(self, name: str) -> str:
        return _VERILOG.format(
            name=name,
            depth=self.depth,
            last=self.depth - 1,
            top_bit=len(self.read_address) - 1,
            offers=" |\n".join(f"      word[{number}].offered" for number in range(self.depth)),
        )

    def elaborate(self, platform: Any) -> Module:
        raise NotImplementedError("a latch exists only in the exported Verilog")


class LatchSubCache(Block):
    """Keeps the contract of ``SubCache``. The upper bits of an address choose the bank."""

    latency = 1

    def __init__(self, depth: int) -> None:
        self.depth = depth
        super().__init__(memory_ports(depth))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        words = bank_words(self.depth)
        banks = [LatchBank(words) for _ in range(self.depth // words)]
        inner = words.bit_length() - 1
        for number, bank in enumerate(banks):
            m.submodules[f"bank_{number}"] = bank
            m.d.comb += [
                bank.read_enable.eq(self.read_enable & (self.read_address[inner:] == number)),
                bank.read_address.eq(self.read_address[:inner]),
                bank.write_enable.eq(self.write_enable & (self.write_address[inner:] == number)),
                bank.write_address.eq(self.write_address[:inner]),
                bank.write_data.eq(self.write_data),
            ]
        m.d.comb += self.read_data.eq(_any_of([bank.read_data for bank in banks]))
        return m


def _any_of(words: list[Any]) -> Any:
    """As a tree, since synthesis maps logic as it is written."""
    half = len(words) // 2
    return _any_of(words[:half]) | _any_of(words[half:]) if half else words[0]
