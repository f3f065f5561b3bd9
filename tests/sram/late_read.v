// Writes the last word, reads it once, and shows the read data just before each of the next four clock edges.
`timescale 1ns / 1ps
module late_read;
  parameter DEPTH = 16;

  reg clk = 0;
  always #5 clk = !clk;

  reg read_enable = 0, write_enable = 1;
  wire [$clog2(DEPTH)-1:0] read_address = DEPTH - 1, write_address = DEPTH - 1;
  wire [63:0] write_data = 64'h0123456789abcdef;
  wire [63:0] read_data;

  megamul_sub_cache macros(.*);

  initial begin
    @(posedge clk) {write_enable, read_enable} <= 2'b01;
    @(posedge clk) read_enable <= 0;
    repeat (4)
      @(clk) $display("%h", read_data);
    $finish(0);
  end
endmodule
