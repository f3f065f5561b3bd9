# Sizes and buffers the spine's slow paths, before there is a clock tree. With one, the timer slows to a standstill.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_current_odb
unset_propagated_clock [all_clocks]
source $::env(SCRIPTS_DIR)/openroad/common/set_rc.tcl
estimate_parasitics -placement

repair_timing -setup -verbose -skip_last_gasp -skip_gate_cloning -skip_pin_swap
report_checks -path_delay max -fields {fanout cap slew} -group_path_count 200 > $::env(STEP_DIR)/paths.rpt
write_views
