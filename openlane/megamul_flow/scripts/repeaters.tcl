# Buffers the ports, long wires and heavy loads. The clock tree's step puts the cells on their sites.
source $::env(SCRIPTS_DIR)/openroad/common/io.tcl
read_current_odb
unset_propagated_clock [all_clocks]
source $::env(SCRIPTS_DIR)/openroad/common/set_rc.tcl
estimate_parasitics -placement

buffer_ports
repair_design -verbose -max_wire_length $::env(DESIGN_REPAIR_MAX_WIRE_LENGTH) \
    -slew_margin $::env(DESIGN_REPAIR_MAX_SLEW_PCT)
foreach tie {SYNTH_TIEHI_CELL SYNTH_TIELO_CELL} { repair_tie_fanout $::env($tie) }

# OpenROAD takes the weakest repeater that keeps the slew, with which a signal needs twice as long.
set strong [$::db findMaster sky130_fd_sc_hd__buf_8]
foreach cell [$::block getInsts] {
    if {[regexp {^(wire|max_length|max_cap|load_slew)\d+$} [$cell getName]]} { $cell swapMaster $strong }
}
write_views
