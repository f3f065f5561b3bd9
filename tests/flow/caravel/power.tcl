# Prints a routed netlist's watts at the typical corner and 40 MHz, with the clock running and no other net switching.
read_lef $::env(TECHNOLOGY)
read_lef $::env(ABSTRACTS)
read_liberty $::env(LIBERTY)
if {$::env(TOP) eq "user_project_wrapper"} {
    read_lef lef/megamul_latch_bank.lef
    read_liberty lib/megamul_latch_bank.nom_tt_025C_1v80.lib
}
read_verilog verilog/gl/$::env(TOP).nl.v
link_design $::env(TOP)
create_clock -name clk -period 25 [get_ports $::env(CLOCK)]
set_propagated_clock clk
read_spef spef/multicorner/$::env(TOP).nom.spef
if {$::env(TOP) ne "user_project_wrapper"} { set_case_analysis 0 [get_pins writes_reg/GCLK] }
set_power_activity -global -activity 0
puts "watts [lindex [sta::design_power [sta::cmd_corner]] 3]"
