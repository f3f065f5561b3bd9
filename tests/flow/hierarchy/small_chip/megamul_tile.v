// A tile with no arithmetic: registered ports, and two sub-caches of 96 words.
module megamul_tile(clk, rst, operation, from_port, result);
  input clk;
  input rst;
  input [7:0] operation;
  input [7:0] from_port;
  output [7:0] result;

  reg [7:0] result, word;
  reg [6:0] address;
  reg writes;
  wire [63:0] first, second;
  megamul_deep_sub_cache sub_cache_0(clk, !writes, address, first, writes, address, {8{word}});
  megamul_deep_sub_cache sub_cache_1(clk, !writes, address, second, writes, address, {8{~word}});

  wire [63:0] both = first & second;
  integer bit_number;
  always @(posedge clk) begin
    {writes, address} <= rst ? 8'd0 : operation;
    word <= from_port;
    for (bit_number = 0; bit_number < 8; bit_number = bit_number + 1)
      result[bit_number] <= |both[8 * bit_number +: 8];
  end
endmodule
