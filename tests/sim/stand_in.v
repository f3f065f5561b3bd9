// A chip with a 32-bit port that only echoes, and that misbehaves on request, for testing the host.
// A command's first beat is a Load's; its last says what to do with the one word that it takes.
module megamul(
  input clk, rst,
  input s_axis_cmd_tvalid, output s_axis_cmd_tready, input [31:0] s_axis_cmd_tdata,
  input s_axis_data_tvalid, output s_axis_data_tready, input [31:0] s_axis_data_tdata,
  output reg m_axis_data_tvalid, input m_axis_data_tready,
  output reg m_axis_data_tlast, output reg [31:0] m_axis_data_tdata,
  input s_axil_awvalid, output s_axil_awready, input [7:0] s_axil_awaddr,
  input s_axil_wvalid, output s_axil_wready, input [31:0] s_axil_wdata, input [3:0] s_axil_wstrb,
  output s_axil_bvalid, input s_axil_bready, output [1:0] s_axil_bresp,
  input s_axil_arvalid, output s_axil_arready, input [7:0] s_axil_araddr,
  output reg s_axil_rvalid, input s_axil_rready, output reg [31:0] s_axil_rdata, output [1:0] s_axil_rresp
);
  localparam ECHO = 0, HANG = 1, NO_LAST = 2, FICKLE = 3, UNRESET = 4, DEAF = 5, REFUSE = 6;

  reg [2:0] command_beats, mode;
  reg [1:0] owed;
  reg [31:0] cycles, never_reset;

  wire busy = command_beats != 0 || owed != 0 || m_axis_data_tvalid || mode == HANG;
  assign s_axis_cmd_tready = owed == 0;
  assign s_axis_data_tready = owed != 0 && !m_axis_data_tvalid;
  assign {s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_bresp} = 0;
  assign s_axil_arready = mode != DEAF;
  assign s_axil_rresp = mode == REFUSE ? 2 : 0;

  always @(posedge clk) begin
    if (s_axis_cmd_tvalid && s_axis_cmd_tready) begin
      command_beats <= command_beats == 6 ? 0 : command_beats + 1;
      if (command_beats == 6) begin
        mode <= s_axis_cmd_tdata[2:0];
        owed <= 2;
        $display("Models print, and this must not reach the host.");
      end
    end
    if (m_axis_data_tready)
      m_axis_data_tvalid <= 0;
    if (mode == FICKLE)
      m_axis_data_tdata <= ~m_axis_data_tdata;
    if (s_axis_data_tvalid && s_axis_data_tready) begin
      owed <= owed - 1;
      m_axis_data_tvalid <= 1;
      m_axis_data_tlast <= owed == 1 && mode != NO_LAST;
      m_axis_data_tdata <= mode == UNRESET ? never_reset : s_axis_data_tdata;
    end
    if (busy)
      cycles <= cycles + 32'h0100_0001;  // It wraps every 256 cycles.
    if (mode == 7)
      never_reset <= 0;
    s_axil_rvalid <= s_axil_arvalid && s_axil_arready || s_axil_rvalid && !s_axil_rready;
    if (!s_axil_rvalid)
      s_axil_rdata <= s_axil_araddr == 8'h10 ? {31'b0, busy} : s_axil_araddr == 8'h24 ? cycles : 0;
    if (rst)
      {command_beats, mode, owed, cycles, m_axis_data_tvalid, s_axil_rvalid} <= 0;
  end
endmodule
