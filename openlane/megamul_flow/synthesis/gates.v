// The gates that synthesis must keep whole. gate_map.v says what each becomes.
module full_adder_gate(input a, b, c, output sum, carry); endmodule
module select_gate(input a, b, c, input [2:0] select, output y); endmodule
