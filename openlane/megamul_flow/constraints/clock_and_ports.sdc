# One clock, of `period` ns, of which `input_share` and `output_share` lie outside the ports.
create_clock -name clk -period $period [get_ports clk]
set_clock_uncertainty -setup 0.25 clk
set_clock_uncertainty -hold 0.1 clk
set_timing_derate -early 0.95
set_timing_derate -late 1.05

# Port times count from the clock's pin, so they include a neighbour's clock tree as well as its logic.
set inputs [all_inputs -no_clocks]
set_input_delay -clock clk [expr {$input_share * $period}] $inputs
set_output_delay -clock clk [expr {$output_share * $period}] [all_outputs]
set_driving_cell -lib_cell sky130_fd_sc_hd__buf_2 -pin X $inputs
set_driving_cell -lib_cell sky130_fd_sc_hd__clkbuf_16 -pin X [get_ports clk]
set_load [expr {$::env(OUTPUT_CAP_LOAD) / 1000.0}] [all_outputs]

set_max_transition $::env(MAX_TRANSITION_CONSTRAINT) [current_design]
