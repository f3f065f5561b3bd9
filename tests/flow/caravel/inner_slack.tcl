# Prints the worst slack between the flip-flops of a placed wrapper, at the slow corner with an ideal clock.
read_liberty $::env(LIBERTY)
read_db $::env(ODB)
create_clock -name clk -period 25 [get_ports wb_clk_i]
set_wire_rc -resistance 8.9e-4 -capacitance 2.3e-4
estimate_parasitics -placement
set from [all_registers -edge_triggered -clock_pins]
set paths [find_timing_paths -sort_by_slack -from $from -to [all_registers -edge_triggered -data_pins]]
puts "slack [get_property [lindex $paths 0] slack]"
