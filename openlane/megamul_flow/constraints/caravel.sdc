# Caravel's wrapper. Times count from the clock's edge at `wb_clk_i`.
set period $::env(CLOCK_PERIOD)
create_clock -name clk -period $period [get_ports wb_clk_i]
set_clock_uncertainty -setup 0.25 clk
set_clock_uncertainty -hold 0.1 clk
set_timing_derate -early 0.95
set_timing_derate -late 1.05
set_max_transition $::env(MAX_TRANSITION_CONSTRAINT) [current_design]

# Caravel gives its port delays in ns from a clock that reaches that pin between these times.
set earliest 4.65
set latest 5.57
set input_share 0
set output_share 0
set inputs [all_inputs -no_clocks]
set_input_delay -clock clk -min [expr {0.79 - $latest}] $inputs
set_input_delay -clock clk -max [expr {4.74 - $earliest}] $inputs
set_output_delay -clock clk -min $earliest [all_outputs]
set_output_delay -clock clk -max [expr {3.62 + $latest}] [all_outputs]
# Caravel allows CYC, STB and ACK two cycles. They are held to one.
set_output_delay -clock clk -max [expr {8.41 + $latest}] [get_ports wbs_ack_o]

# The pads serve only a tester, which changes them, and reads them, far from the clock's rising edge.
set_input_delay -clock clk 8 [get_ports {io_in[*]}]
set_output_delay -clock clk 0 [get_ports {io_out[*] io_oeb[*]}]

# The analogue pins lead nowhere.
set_logic_zero [get_ports {analog_io[*]}]

set_input_transition 0.61 [get_ports wb_clk_i]
set_input_transition -min 0.05 $inputs
set_input_transition -max 0.7 $inputs
set_load 0.19 [all_outputs]
