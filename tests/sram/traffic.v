// Drives the same random traffic into the behavioural sub-cache and its `TWIN, which is made of macros.
`timescale 1ns / 1ps
module traffic;
  parameter DEPTH = 16;
  localparam BITS = $clog2(DEPTH);

  reg clk = 0;
  always #5 clk = !clk;

  reg read_enable = 0, write_enable = 0;
  reg [BITS-1:0] read_address, write_address;
  reg [63:0] write_data;
  wire [63:0] expected, actual;

  behavioural model(.*, .read_data(expected));
  `TWIN macros(.*, .read_data(actual));

  integer seed = 1, cycle, from, to;
  reg reading, writing;

  // Each line has the two words that a register would take at this edge.
  initial begin
    for (cycle = 0; cycle < 12 * DEPTH; cycle = cycle + 1) begin
      @(posedge clk);
      if (cycle > 2)
        $display("%h %h", expected, actual);
      from = {$random(seed)} % DEPTH;
      to = {$random(seed)} % DEPTH;
      reading = {$random(seed)} % 4 != 0;
      writing = {$random(seed)} % 4 != 0 && !(reading && from == to);
      read_enable <= reading;
      write_enable <= writing;
      // An idle port's other inputs come from registers with no reset, so they may be X.
      read_address <= reading || cycle[0] ? from : 'bx;
      write_address <= writing || cycle[0] ? to : 'bx;
      write_data <= {$random(seed), $random(seed)};
    end
    $finish(0);
  end
endmodule
