# The fastest clock before routing, under the constraints of sign-off and with estimated wires.
source [file dirname [info script]]/shortest_period.tcl
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_current_odb
source $::env(SCRIPTS_DIR)/openroad/common/set_rc.tcl
estimate_parasitics -placement
write_shortest_period megamul__placed__period $::env(STEP_DIR)/pulses.rpt
