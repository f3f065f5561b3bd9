// Caravel's management core and its memory map, reduced to what firmware for the wrapper needs. See soc.py.
//
// Flash and RAM answer in the cycle after a request, which is far sooner than the real flash does.
`timescale 1ns / 1ps

module soc;
  localparam FLASH = 32'h1000_0000, FLASH_WORDS = 16384, RAM_BYTES = 1536;
  localparam USER_BUS_ENABLE = 32'hF000_3800, REPORT = 32'hF0FF_0000, EXIT = 32'hF0FF_0004;
  localparam BUS_PATIENCE = 1000000;

  reg clk = 0, user_bus_is_enabled = 0;
  reg [31:0] cycle = 0, most_cycles, waited = 0, lowest_stack = RAM_BYTES, static_bytes;
  reg [31:0] flash [0:FLASH_WORDS - 1];
  reg [31:0] ram [0:RAM_BYTES / 4 - 1];
  wire reset = cycle < 4;

  always #12.5 clk = !clk;

  initial begin
    if (!$value$plusargs("cycles=%d", most_cycles) || !$value$plusargs("static=%d", static_bytes))
      $finish;
    $readmemh("flash.hex", flash);
`ifndef VERILATOR
    if ($test$plusargs("waveform")) begin
      $dumpfile("wrapper.vcd");
      $dumpvars(1, wrapper);
    end
`endif
  end

  wire fetches, fetch_strobe, cyc, stb, we, user_ack;
  wire [29:0] fetched_word, word;
  wire [3:0] sel;
  wire [31:0] written, user_data;
  wire [31:0] address = {word, 2'b00};
  wire [2:0] irq;
  reg fetch_ack = 0, own_ack = 0;
  reg [31:0] instruction, own_data;

  VexRiscv core (
    .clk(clk), .reset(reset), .externalResetVector(FLASH),
    .timerInterrupt(1'b0), .softwareInterrupt(1'b0), .externalInterruptArray({27'b0, irq, 2'b0}),
    .iBusWishbone_CYC(fetches), .iBusWishbone_STB(fetch_strobe), .iBusWishbone_ADR(fetched_word),
    .iBusWishbone_ACK(fetch_ack), .iBusWishbone_DAT_MISO(instruction), .iBusWishbone_ERR(1'b0),
    .dBusWishbone_CYC(cyc), .dBusWishbone_STB(stb), .dBusWishbone_WE(we), .dBusWishbone_ADR(word),
    .dBusWishbone_SEL(sel), .dBusWishbone_DAT_MOSI(written), .dBusWishbone_ERR(1'b0),
    .dBusWishbone_ACK(own_ack | user_ack), .dBusWishbone_DAT_MISO(own_ack ? own_data : user_data)
  );

  // The core's registers power up unknown. Wires have no X, and a netlist would spread these.
  function [31:0] known(input [31:0] bits);
    known = ^bits === 1'bx ? 32'b0 : bits;
  endfunction

  wire accesses = !reset && cyc && stb;
  wire to_user = accesses && address[31:28] == 3 && user_bus_is_enabled;

  user_project_wrapper wrapper (
    .wb_clk_i(clk), .wb_rst_i(reset), .wbs_cyc_i(to_user), .wbs_stb_i(accesses), .wbs_we_i(accesses && we),
    .wbs_sel_i(accesses ? sel : 4'b0), .wbs_adr_i(known(address)), .wbs_dat_i(known(written)),
    .wbs_ack_o(user_ack), .wbs_dat_o(user_data), .user_irq(irq),
    .la_data_in(128'b0), .la_oenb(~128'b0), .io_in(38'b0), .user_clock2(1'b0)
  );

  task stop(input [8 * 40:1] cause);
    begin
      $display("fault %0s in cycle %0d, at %h", cause, cycle, address);
      $finish;
    end
  endtask

  integer lane;

  always @(posedge clk) begin
    cycle <= cycle + 1;
    fetch_ack <= !reset && fetches && fetch_strobe && !fetch_ack;
    instruction <= flash[fetched_word[13:0]];
    own_ack <= 0;
    waited <= accesses && !own_ack && !user_ack ? waited + 1 : 0;

    if (cycle == most_cycles) stop("no end");
    if (user_ack !== 1'b0 && !(to_user && user_ack === 1'b1)) stop("a stray acknowledge");
    if (user_ack && !we && ^user_data === 1'bx) stop("X on the bus");
    if (!reset && ^irq === 1'bx) stop("X on an interrupt");

    if (accesses && !own_ack && !(to_user && waited < BUS_PATIENCE)) begin
      own_ack <= 1;
      if (address < RAM_BYTES) begin
        own_data <= ram[word[8:0]];
        for (lane = 0; lane < 4; lane = lane + 1)
          if (we && sel[lane]) ram[word[8:0]][8 * lane +: 8] <= written[8 * lane +: 8];
        if (address >= static_bytes && address < lowest_stack) lowest_stack <= address;
      end else if (address[31:16] == FLASH[31:16] && !we)
        own_data <= flash[word[13:0]];
      else if (address[31:28] == 3)
        own_data <= ~32'b0;
      else if (address == USER_BUS_ENABLE && we)
        user_bus_is_enabled <= written[0];
      else if (address == REPORT && we)
        $display("report %0d %0d", cycle, written);
      else if (address == EXIT && we) begin
        $display("exit %0d %0d", written, RAM_BYTES - lowest_stack);
        $finish;
      end else
        stop("an access to nothing");
    end
  end
endmodule
