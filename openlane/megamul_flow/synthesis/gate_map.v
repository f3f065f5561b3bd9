// One column of a gate row as library cells, or as plain logic where a constant input makes that smaller.
// Until BIND is defined only the latter are mapped, so that constants can spread from row to row.

module full_adder_gate(input a, b, c, output sum, carry);
  parameter _TECHMAP_CONSTMSK_a_ = 0, _TECHMAP_CONSTMSK_b_ = 0, _TECHMAP_CONSTMSK_c_ = 0;
  if (_TECHMAP_CONSTMSK_a_ || _TECHMAP_CONSTMSK_b_ || _TECHMAP_CONSTMSK_c_) begin
    assign sum = a ^ b ^ c;
    assign carry = a & b | a & c | b & c;
  end else
`ifdef BIND
    sky130_fd_sc_hd__fa_1 _TECHMAP_REPLACE_(.A(a), .B(b), .CIN(c), .SUM(sum), .COUT(carry));
`else
    wire _TECHMAP_FAIL_ = 1;
`endif
endmodule

module select_gate(input a, b, c, input [2:0] select, output y);
  parameter _TECHMAP_CONSTMSK_a_ = 0, _TECHMAP_CONSTMSK_b_ = 0, _TECHMAP_CONSTMSK_c_ = 0;
  if (_TECHMAP_CONSTMSK_a_ || _TECHMAP_CONSTMSK_b_ || _TECHMAP_CONSTMSK_c_)
    assign y = ~|({c, b, a} & select);
  else begin
`ifdef BIND
    // Not one a222oi: five of its pins lie between the tracks, and routing takes several times as long.
    wire a_or_b;
    sky130_fd_sc_hd__a22o_1 first(.A1(a), .A2(select[0]), .B1(b), .B2(select[1]), .X(a_or_b));
    sky130_fd_sc_hd__a21oi_1 second(.A1(c), .A2(select[2]), .B1(a_or_b), .Y(y));
`else
    wire _TECHMAP_FAIL_ = 1;
`endif
  end
endmodule

// `dfflibmap` maps no latches.
module \$_DLATCH_P_ (input E, D, output Q);
  sky130_fd_sc_hd__dlxtp_1 _TECHMAP_REPLACE_(.GATE(E), .D(D), .Q(Q));
endmodule
