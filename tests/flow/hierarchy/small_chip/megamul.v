// Two tiles in a line, with a link of two registers between them.
module megamul(clk, rst, s_axis_data_tdata, m_axis_data_tdata, m_axis_data_tvalid, s_axil_rvalid);
  input clk;
  input rst;
  input [15:0] s_axis_data_tdata;
  output [7:0] m_axis_data_tdata;
  output m_axis_data_tvalid;
  output s_axil_rvalid;

  reg [15:0] beat;
  reg [7:0] m_axis_data_tdata;
  wire [7:0] result;
  assign m_axis_data_tvalid = m_axis_data_tdata[0] & !rst;
  assign s_axil_rvalid = m_axis_data_tdata[1] & !rst;
  megamul_routing routing(clk, rst, beat[15:8], beat[7:0], result);
  always @(posedge clk) begin
    beat <= s_axis_data_tdata;
    m_axis_data_tdata <= result;
  end
endmodule

module megamul_routing(input clk, rst, input [7:0] operation, from_port, output [7:0] result);
  wire [7:0] passed;
  reg [7:0] near, far;
  megamul_tile tile_0(.clk(clk), .rst(rst), .operation(operation), .from_port(from_port), .result(passed));
  megamul_tile tile_1(.clk(clk), .rst(rst), .operation(operation), .from_port(far), .result(result));
  always @(posedge clk) {far, near} <= {near, passed};
endmodule
